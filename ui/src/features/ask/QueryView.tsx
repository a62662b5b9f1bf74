import { save } from "@tauri-apps/plugin-dialog";
import { Download, RotateCw } from "lucide-react";
import { type ConversationRow, type QueryRun, type SqlResult, type Turn, useAction } from "@/api";
import { MatchBadge, MatchNotice, Offer } from "@/features/verified/InAnswer";
import { Badge, Button, Chart, CodeBlock, counted, Disclosure, ErrorNotice, Section, toast } from "@/kit";
import { chartOf } from "./chartOf";
import { Findings, Grid } from "./Result";

interface QueryProps {
  query: QueryRun;
  asker: ConversationRow;
  question: string;
  /** The name behind each stand-in of the turn's SQL. */
  standIns: Turn["stand_ins"];
  /** The change summaries that the turn shows already. */
  shownChanges: string[];
}

const newWarnings = (result: SqlResult, shownChanges: string[]) =>
  result.warnings.filter((warning) => !shownChanges.some((summary) => warning.endsWith(`: ${summary}.`)));

/** The queries on the way to the last one start folded. */
export function QueryView({ isLast, ...props }: QueryProps & { isLast: boolean }) {
  const { result } = props.query;
  const warnings = result ? newWarnings(result, props.shownChanges).length : 0;
  const status = (
    <>
      {props.query.verified && <MatchBadge kind={props.query.verified.kind} />}{" "}
      {warnings > 0 && <Badge tone="warning">{counted(warnings, "warning")}</Badge>}{" "}
      {result ? counted(result.rows.length, "row") : "Failed"}
    </>
  );
  return isLast ? (
    <Section title="Query">
      <Query {...props} />
    </Section>
  ) : (
    <Disclosure title="Earlier query" status={status}>
      <Query {...props} />
    </Disclosure>
  );
}

function Query({ query, asker, question, standIns, shownChanges }: QueryProps) {
  const again = useAction("run_again", { stopsOnLeaving: true });
  const exporting = useAction("export_result", { onDone: (_, { path }) => toast(`Saved ${path}.`) });
  const result = again.data ?? query.result;
  async function exportCsv(shown: SqlResult) {
    const path = await save({ defaultPath: "result.csv", filters: [{ name: "CSV", extensions: ["csv"] }] });
    if (path) exporting.mutate({ result: shown, path });
  }
  // A query with a stand-in works only in this conversation, so it is not offered for saving.
  const named = Object.entries(standIns).filter(([standIn]) =>
    query.sql.toLowerCase().includes(standIn.toLowerCase()),
  );
  const chart = result && chartOf(result);
  return (
    <>
      <CodeBlock text={query.sql} />
      {query.verified && <MatchNotice match={query.verified} />}
      {named.map(([standIn, name]) => (
        <p key={standIn} className="muted small">
          <code>{standIn}</code> stands for {name}
        </p>
      ))}
      <ErrorNotice error={result ? null : query.error} />
      {result && (
        <>
          <Findings result={{ ...result, warnings: newWarnings(result, shownChanges) }} />
          {chart && <Chart chart={chart} />}
          <Grid result={result} />
          <div className="row wrap">
            <span className="grow muted small">
              {result.truncated && "Cut at "}
              {counted(result.rows.length, "row")}
              {again.data && ", run again just now"}
              {result.masked && ". Personal values are not kept in history."}
            </span>
            {query.verified?.kind !== "verified" && named.length === 0 && (
              <Offer connection={asker.connection} draft={{ question, sql: query.sql, pinned: false }} />
            )}
            <Button
              variant="quiet"
              icon={RotateCw}
              busy={again.isPending}
              onStop={again.stop}
              onClick={() => again.mutate({ conversation: asker.id, sql: query.sql, question })}
            >
              {result.masked ? "Show real values" : result.truncated ? "Load more rows" : "Run again"}
            </Button>
            <Button
              variant="quiet"
              icon={Download}
              busy={exporting.isPending}
              onClick={() => exportCsv(result)}
            >
              {result.truncated ? "Export these rows" : "Export CSV"}
            </Button>
          </div>
        </>
      )}
    </>
  );
}
