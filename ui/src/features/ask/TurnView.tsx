import { BookOpen, Loader, RotateCw } from "lucide-react";
import { useEffect, useState } from "react";
import {
  type ConversationRow,
  followTurn,
  refresh,
  type TableName,
  type Turn,
  type TurnProgress,
} from "@/api";
import { navigate, openTable } from "@/app/route";
import { tableNames } from "@/features/glossary/entry";
import { NoModel } from "@/features/model/NoModel";
import { useIsShared } from "@/features/notes/Notes";
import { MatchBadge } from "@/features/verified/InAnswer";
import { Badge, Button, CodeBlock, counted, ErrorNotice, Notice, qualified, Section, tableKey } from "@/kit";
import { Markdown } from "@/kit/Markdown";
import { QueryView } from "./QueryView";

interface TurnProps {
  turn: Turn;
  asker: ConversationRow;
  onRetry?: () => void;
}

export function TurnView({ turn, asker, onRetry }: TurnProps) {
  const note = useIsShared() ? "a shared note" : "a note, on this machine only,";
  const retry = onRetry && (
    <Button icon={RotateCw} onClick={onRetry}>
      Ask again
    </Button>
  );
  const link = (table: TableName) => (
    <Button key={tableKey(table)} variant="link" onClick={() => openTable(asker.connection, table)}>
      {qualified(table)}
    </Button>
  );
  return (
    <article className="turn stack">
      <h2 className="turn-question prose">{turn.question}</h2>
      {turn.verified && (
        <div>
          <MatchBadge kind={turn.verified} />
        </div>
      )}
      {turn.status === "running" ? <Streaming turn={turn} /> : turn.answer && <Markdown text={turn.answer} />}
      {turn.status === "failed" && <ErrorNotice error={turn.error} actions={retry} />}
      {turn.status === "stopped" && <Notice title="Stopped." actions={retry} />}
      {turn.names_lost && turn.status === "answered" && (
        <Notice title="Names in this answer are no longer held." actions={retry}>
          They are never stored, so they go when Tablekeep closes or their table is withdrawn or analyzed
          again.
        </Notice>
      )}
      {turn.status === "hidden" && (
        <Notice title="This answer is hidden for now.">
          It drew on data that your administrator's workspace cannot use at the moment, and returns with it.
        </Notice>
      )}
      {turn.status === "erased" && (
        <Notice title="This answer was erased." actions={retry}>
          It drew on a table whose values have since been removed from Tablekeep.
        </Notice>
      )}
      {turn.stale.map((card) => (
        <Notice key={tableKey(card)} tone="warning" title="Stale card:" actions={link(card)}>
          {card.change_summary}
        </Notice>
      ))}
      {turn.proposed.length > 0 && (
        <Notice
          tone="accent"
          icon={BookOpen}
          actions={
            <Button onClick={() => navigate({ screen: "review", item: "personal" })}>Review it</Button>
          }
        >
          Added to your personal review list: {turn.proposed.join(", ")}
        </Notice>
      )}
      {turn.noted.length > 0 && (
        <Notice tone="accent">
          Added {note} to {turn.noted.map(link)}
        </Notice>
      )}
      {turn.status === "no_model" ? (
        <>
          <NoAnswers />
          <Section title="Glossary block">
            {turn.block ? <CodeBlock text={turn.block} /> : <p className="muted">No term matched.</p>}
          </Section>
          <Section title="Tables found">
            <div className="row wrap">{turn.tables.length ? turn.tables.map(link) : "No table matched."}</div>
          </Section>
        </>
      ) : (
        <Definitions turn={turn} />
      )}
      {turn.queries.map((query, place) => (
        <QueryView
          key={place}
          query={query}
          asker={asker}
          question={turn.question}
          standIns={turn.stand_ins}
          shownChanges={turn.stale.map((card) => card.change_summary)}
          isLast={place === turn.queries.length - 1}
        />
      ))}
    </article>
  );
}

export function NoAnswers() {
  return <NoModel>Until you add one, a question shows its glossary block and the tables found.</NoModel>;
}

function Streaming({ turn }: { turn: Turn }) {
  const [progress, setProgress] = useState<TurnProgress>();
  useEffect(() => void followTurn(turn.id, setProgress).finally(refresh), [turn.id]);
  return (
    <>
      {progress?.answer && <Markdown text={progress.answer} />}
      <div className="row muted" role="status">
        <Loader className="spin" />
        {progress?.activity || "Thinking"}…
      </div>
    </>
  );
}

function Definitions({ turn: { definitions, dropped } }: { turn: Turn }) {
  if (definitions.length === 0) return null;
  return (
    <Section title="Definitions loaded">
      <ul className="definitions stack">
        {definitions.map(
          ({ term, scope, definition, formula, missing_columns, missing_only_from, table_unavailable }) => (
            <li key={term} className="stack tight">
              <div className="row wrap">
                <strong>{term}</strong>
                {scope === "personal" && <Badge>Personal</Badge>}
                {missing_columns.length > 0 && (
                  <Badge tone="warning">
                    Formula column missing
                    {missing_only_from.length > 0 && ` from ${tableNames(missing_only_from)}`}:{" "}
                    {missing_columns.join(", ")}
                  </Badge>
                )}
                {table_unavailable && <Badge tone="warning">Linked table unavailable</Badge>}
              </div>
              <p className="prose">{definition}</p>
              {formula && <code className="prose muted">{formula}</code>}
            </li>
          ),
        )}
      </ul>
      {dropped > 0 && (
        <p className="muted small">{counted(dropped, "more term")} matched and did not load.</p>
      )}
    </Section>
  );
}
