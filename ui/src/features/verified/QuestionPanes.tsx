import { BadgeCheck, CircleAlert, Pencil, Pin, PinOff, SearchX, Trash2, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import { type PinRow, type QuestionRow, type QuestionState, useAction, useLastingAction } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import { openTable } from "@/app/route";
import { Grid } from "@/features/ask/Result";
import { PickList } from "@/features/glossary/PickList";
import {
  Ago,
  Badge,
  Button,
  CodeBlock,
  Confirm,
  Empty,
  ErrorNotice,
  type Look,
  Notice,
  qualified,
  Scroller,
  Section,
  showDialog,
  tableKey,
  toast,
} from "@/kit";
import { QuestionDialog } from "./QuestionDialog";

const states: Record<QuestionState, Look> = {
  verified: { label: "Verified", icon: BadgeCheck, tone: "good" },
  needs_review: { label: "Needs review", icon: TriangleAlert, tone: "warning" },
  broken: { label: "Broken", icon: CircleAlert, tone: "danger" },
};

function Marks({ row: { state, pinned } }: { row: QuestionRow }) {
  const { label, icon, tone } = states[state];
  return (
    <>
      {pinned && <Pin role="img" aria-label="Pinned" />}
      <Badge tone={tone} icon={icon}>
        {label}
      </Badge>
    </>
  );
}

/** A list of questions beside the chosen one. */
export function QuestionPanes(props: {
  rows: readonly QuestionRow[];
  chosen: number | undefined;
  onChoose: (id: number) => void;
}) {
  const items = useMemo(
    () =>
      props.rows.map((row) => ({
        ...row,
        term: row.question,
        definition: row.reason ?? row.sql,
        owner: null,
      })),
    [props.rows],
  );
  const chosen = items.find(({ id }) => id === props.chosen) ?? items[0];
  if (!chosen) return <Empty icon={SearchX} title="No question matches" />;
  return (
    <div className="term-panes">
      <PickList
        label="Questions"
        items={items}
        chosen={chosen}
        onChoose={({ id }) => props.onChoose(id)}
        marks={(row) => <Marks row={row} />}
      />
      <Question key={chosen.id} row={chosen} />
    </div>
  );
}

function Question({ row }: { row: QuestionRow }) {
  const { connection, approved_by, approved_at, offered_by, pin } = row;
  const { label, tone } = states[row.state];
  return (
    <Scroller label="Question" className="term-editor stack">
      <h2 className="prose">{row.question}</h2>
      {approved_at && (
        <p className="muted small">
          Approved by {approved_by}, <Ago at={approved_at} />.{offered_by && ` Offered by ${offered_by}.`}
        </p>
      )}
      {row.reason && (
        <Notice tone={tone} title={`${label}.`}>
          {row.reason}
        </Notice>
      )}
      {row.withheld && <Notice title="No model gets it.">{row.withheld}</Notice>}
      <CodeBlock text={row.sql} />
      <div className="row wrap">
        <span className="muted small">{approved_at ? "Reads" : `Reads in ${connection}`}</span>
        {row.tables.map((table) => (
          <Button key={tableKey(table)} variant="link" onClick={() => openTable(connection, table)}>
            {qualified(table)}
          </Button>
        ))}
      </div>
      {pin && <Figures title="Pinned result" at={pin.pinned_at} columns={pin.columns} rows={pin.rows} />}
      {pin?.moved_to && <Figures title="Result now" columns={pin.columns} rows={pin.moved_to} />}
      {useIsAdministrator() && <Actions row={row} />}
    </Scroller>
  );
}

function Figures({
  title,
  at,
  columns,
  rows,
}: { title: string; at?: string } & Pick<PinRow, "columns" | "rows">) {
  const numeric = columns.map((_, place) => rows.every((row) => !Number.isNaN(Number(row[place]))));
  return (
    <Section
      title={title}
      aside={
        at && (
          <span className="muted small">
            <Ago at={at} />
          </span>
        )
      }
    >
      <Grid result={{ columns, rows, numeric, personal: [] }} />
    </Section>
  );
}

function Actions({ row }: { row: QuestionRow }) {
  const { connection, id, question, sql, pinned } = row;
  const before = { question, sql, pinned };
  const isOffer = !row.approved_at;
  const subject = `${id} ${row.state} ${sql}`;
  const approve = useLastingAction("approve_question", subject, {
    inlineError: true,
    onDone({ state, warnings }) {
      if (state !== "verified") toast("Its result is not the one that was shown.", { tone: "warning" });
      else toast(["Approved.", ...warnings].join(" "), { tone: warnings.length > 0 ? "warning" : "good" });
    },
  });
  const pinning = useLastingAction("edit_question", subject, { inlineError: true });
  const edit = () =>
    showDialog((close) => <QuestionDialog connection={connection} row={row} onClose={close} />);
  return (
    <div className="term-actions stack tight">
      <ErrorNotice error={approve.error ?? pinning.error} />
      <div className="row wrap">
        {row.state !== "verified" && !isOffer && (
          <Button
            variant={row.state === "broken" ? undefined : "primary"}
            icon={BadgeCheck}
            busy={approve.isPending}
            onStop={approve.stop}
            onClick={() => {
              pinning.reset();
              approve.mutate({ connection, id });
            }}
          >
            {row.pin?.moved_to ? "Accept new result" : "Approve as it is"}
          </Button>
        )}
        <Button
          variant={isOffer || row.state === "broken" ? "primary" : undefined}
          icon={isOffer ? BadgeCheck : Pencil}
          onClick={edit}
        >
          {isOffer ? "Run and approve" : "Edit"}
        </Button>
        {(pinned || row.state === "verified") && (
          <Button
            icon={pinned ? PinOff : Pin}
            busy={pinning.isPending}
            onStop={pinning.stop}
            onClick={() => {
              approve.reset();
              pinning.mutate({ connection, id, before, draft: { ...before, pinned: !pinned } });
            }}
          >
            {pinned ? "Unpin" : "Pin result"}
          </Button>
        )}
        <span className="grow" />
        <Button icon={Trash2} onClick={() => showDialog((close) => <Remove row={row} onClose={close} />)}>
          {isOffer ? "Turn down" : "Delete"}
        </Button>
      </div>
    </div>
  );
}

function Remove({ row, onClose }: { row: QuestionRow; onClose: () => void }) {
  const remove = useAction("remove_questions", { inlineError: true, onDone: onClose });
  return (
    <Confirm
      title="Delete this question?"
      label="Delete question"
      action={remove}
      onConfirm={() => remove.mutate({ connection: row.connection, ids: [row.id] })}
      onClose={onClose}
    >
      <p>
        “{row.question}” and its SQL will be deleted{row.pinned && ", with its pinned result"}.
      </p>
    </Confirm>
  );
}
