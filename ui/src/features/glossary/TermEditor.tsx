import { Send, Trash2 } from "lucide-react";
import { useRef } from "react";
import { type GlossaryScope, type TermRow, useAction, useOperation } from "@/api";
import { useIsAdministrator } from "@/app/parts";
import { Button, Confirm, ErrorNotice, Form, Notice, Scroller, showDialog, toast } from "@/kit";
import { type Draft, drafts, keepDraft } from "./drafts";
import { EntryFields, EntryText } from "./EntryFields";
import { blankEntry, entryOf, entryTexts, missedLinks, noSuchColumns, openTerm } from "./entry";
import { Marks } from "./Marks";
import { rebased } from "./rebased";
import { Trial } from "./Trial";

/** Without a row it adds an entry. */
export function TermEditor({ scope, row }: { scope: GlossaryScope; row?: TermRow }) {
  const draft = drafts[scope].useValue()[row?.id ?? "new"];
  const keep = (next?: Draft) => keepDraft(scope, row?.id ?? "new", next);
  const stored = row ? entryOf(row) : blankEntry;
  const { before, entry } = draft ?? { before: stored, entry: stored };
  const readOnly = !useIsAdministrator() && scope === "organization";
  const form = useRef<HTMLFormElement>(null);
  // For when the button that had the focus goes away.
  const focusEditor = () => form.current?.closest<HTMLElement>(".term-editor")?.focus();
  function onDone(saved: TermRow) {
    // Someone who has left by now is not brought back.
    if (form.current) openTerm(saved);
    keep();
    toast(`Saved ${saved.term}.`);
  }
  const add = useAction("add_term", { onDone, inlineError: true });
  const edit = useAction("edit_term", { onDone, inlineError: true });
  const save = () => (row ? edit.mutate({ scope, id: row.id, before, entry }) : add.mutate({ scope, entry }));
  const theirs = Object.entries(entryTexts).filter(([, read]) => read(before) !== read(stored));
  function combine() {
    edit.reset();
    keep({ before: stored, entry: rebased(before, entry, stored) });
  }
  const inactive = row ? missedLinks(row) : [];
  return (
    <Scroller label="Entry" className="term-editor">
      <Form ref={form} onSubmit={save}>
        <div className="row wrap">
          <h2>{row?.term ?? "New term"}</h2>
          {row && <Marks row={row} />}
        </div>
        {theirs.length > 0 && !edit.isPending && (
          <Notice tone="warning" title="This entry was changed while you were editing it.">
            {theirs.map(([label, read]) => (
              <p key={label} className="prose">
                {label}: {read(stored) || "none"}
              </p>
            ))}
            <Button variant="link" onClick={combine}>
              Put my edits on top
            </Button>
          </Notice>
        )}
        {row && row.missing_columns.length > 0 && (
          <Notice tone="warning">
            {noSuchColumns(row.missing_columns, row.missing_only_from)} The model is told so.
          </Notice>
        )}
        {row?.problems.slice(row.missing_columns.length > 0 ? 1 : 0).map((problem) => (
          <Notice key={problem} tone="warning">
            {problem} The model is told so.
          </Notice>
        ))}
        {row && row.doubts.length > 0 && (
          <Doubts row={row} canConfirm={!readOnly && !draft} onConfirmed={focusEditor} />
        )}
        {row?.unchecked && <Notice>The formula does not read as SQL, so nothing of it is checked.</Notice>}
        {inactive.length > 0 && (
          <Notice tone="warning">
            Inactive until the table is back: {inactive.map((link) => link.table).join(", ")}. The model is
            told that a table is unavailable.
          </Notice>
        )}
        {row?.overridden_by && (
          <Notice>
            Questions load the organization's “{row.overridden_by}”. Your minutes use this entry.
          </Notice>
        )}
        {readOnly ? (
          <>
            <EntryText entry={entry} />
            <Trial entry={entry} />
          </>
        ) : (
          <EntryFields autoFocus={!row} value={entry} onChange={(entry) => keep({ before, entry })}>
            <Trial entry={entry} />
          </EntryFields>
        )}
        {readOnly ? (
          <p className="muted small">Only an administrator changes the organization's glossary.</p>
        ) : (
          <div className="term-actions stack tight">
            <ErrorNotice error={draft && (add.error ?? edit.error)} />
            <div className="row wrap">
              <Button
                type="submit"
                variant="primary"
                disabled={!draft}
                busy={add.isPending || edit.isPending}
              >
                Save term
              </Button>
              {draft && (
                <Button
                  onClick={() => {
                    keep();
                    focusEditor();
                  }}
                >
                  Discard changes
                </Button>
              )}
              {row && !draft && scope === "personal" && <Suggest term={row.term} />}
              <span className="grow" />
              {row && (
                <Button
                  icon={Trash2}
                  onClick={() =>
                    showDialog((close) => <Remove row={row} onRemoved={() => keep()} onClose={close} />)
                  }
                >
                  Delete
                </Button>
              )}
            </div>
          </div>
        )}
      </Form>
    </Scroller>
  );
}

/** It is the saved formula that is confirmed, so that is not offered beside an edit. */
function Doubts(props: { row: TermRow; canConfirm: boolean; onConfirmed: () => void }) {
  const { id, term, doubts } = props.row;
  const confirm = useAction("confirm_term", {
    onDone() {
      toast(`Confirmed ${term}.`);
      props.onConfirmed();
    },
  });
  return (
    <Notice tone="warning" title="This formula may be out of date.">
      {doubts.join(" ")}{" "}
      {props.canConfirm && (
        <>
          Correct it below, or{" "}
          <Button variant="link" busy={confirm.isPending} onClick={() => confirm.mutate({ id })}>
            confirm that it is still right
          </Button>
        </>
      )}
    </Notice>
  );
}

/** Only a publication in a database carries anything back to its administrator. */
function Suggest({ term }: { term: string }) {
  const copy = useOperation("following", {}).data;
  const suggest = useAction("suggest_to_organization", {
    onDone: () => toast(`Sent ${term} to your administrator for review.`),
  });
  if (!copy?.in_database) return null;
  return (
    <Button icon={Send} busy={suggest.isPending} onClick={() => suggest.mutate({ term })}>
      Suggest to organization
    </Button>
  );
}

function Remove(props: { row: TermRow; onRemoved: () => void; onClose: () => void }) {
  const {
    row: { scope, id, term },
    onRemoved,
    onClose,
  } = props;
  const remove = useAction("remove_term", {
    inlineError: true,
    onDone() {
      onRemoved();
      onClose();
      toast(`Deleted ${term}.`);
    },
  });
  return (
    <Confirm
      title={`Delete ${term}?`}
      label="Delete term"
      action={remove}
      onConfirm={() => remove.mutate({ scope, id })}
      onClose={onClose}
    >
      <p>
        Questions will no longer load “{term}” from the {scope} glossary.
      </p>
    </Confirm>
  );
}
