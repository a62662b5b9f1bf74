import { Clock, X } from "lucide-react";
import { type Run, type RunDetail, type RunTableStatus, type TableRow, useAction, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { canAnalyze } from "@/features/database/groups";
import {
  Button,
  counted,
  formatDuration,
  formatNumber,
  IconButton,
  Notice,
  Panel,
  ProgressBar,
  qualified,
  Remedy,
  Scroller,
  TableLabel,
  tableKey,
  useRemembered,
} from "@/kit";
import { lookOf, tokensUsed } from "./runs";
import { useAnalyze } from "./useAnalyze";
import "./analysis.css";

const MOST_NAMED = 12;
const MOST_FAILURES = 50;

const openedAt = Math.floor(Date.now() / 1000) * 1000;

type RunProps = DatabaseProps & { run: RunDetail; tables: TableRow[] };

export function ProgressPanel({ connection, tables }: DatabaseProps & { tables: TableRow[] }) {
  const progress = useOperation("analysis_progress", { connection: connection.name }).data;
  if (!progress) return null;
  const { current, waiting, last } = progress;
  const own = current?.connection === connection.name;
  const queue = current && !own ? [current, ...waiting] : waiting;
  const isNews = last && (last.status === "interrupted" || Date.parse(last.finished_at ?? "") >= openedAt);
  return (
    <>
      {current && own && <Running connection={connection} run={current} tables={tables} />}
      {!own && isNews && <Ended key={connection.name} connection={connection} run={last} tables={tables} />}
      {queue.map((run) => (
        <QueuedRequest key={run.id} run={run} />
      ))}
    </>
  );
}

function Running({ connection, run, tables }: RunProps) {
  const cancel = useAction("cancel_analysis");
  const cancelling = run.status === "cancelling";
  const ended = run.done + run.failed;
  const facts = [
    `${formatNumber(ended)} of ${counted(run.total, "table")}`,
    !cancelling && run.seconds_left !== null && `about ${formatDuration(Math.max(run.seconds_left, 1))} left`,
    tokensUsed(run),
  ];
  return (
    <Panel
      title={lookOf(run).heading}
      actions={
        <Button busy={cancelling || cancel.isPending} onClick={() => cancel.mutate({ run: run.id })}>
          Cancel analysis
        </Button>
      }
    >
      <ProgressBar label="Analysis" done={ended} total={run.total} />
      <p className="muted small number">
        {facts.filter(Boolean).join(" · ")}
        {cancelling && ". Tables that the model is answering run to the end, and the rest stay as they were."}
      </p>
      <dl className="run-tables small">
        <Names run={run} status="running" label="Running" />
        <Names run={run} status="waiting" label="Waiting" />
        <Names run={run} status="done" label="Done" />
      </dl>
      <Failures connection={connection} run={run} tables={tables} />
    </Panel>
  );
}

function Names({ run, status, label }: { run: RunDetail; status: RunTableStatus; label: string }) {
  const tables = run.tables.filter((table) => table.status === status);
  if (tables.length === 0) return null;
  const names = (status === "done" ? tables.slice(-MOST_NAMED).reverse() : tables.slice(0, MOST_NAMED)).map(
    qualified,
  );
  return (
    <>
      <dt className="muted number">
        {label} ({formatNumber(tables.length)})
      </dt>
      <dd className="truncate">
        {names.join(", ")}
        {tables.length > MOST_NAMED && ", …"}
      </dd>
    </>
  );
}

function Failures({ connection, run, tables }: RunProps) {
  const { analyze, busy } = useAnalyze(connection);
  const failed = run.tables.filter((table) => table.status === "failed");
  if (failed.length === 0) return null;
  const keys = new Set(failed.map(tableKey));
  const again = tables.filter(
    (table) => table.state === "failed" && canAnalyze(table) && keys.has(tableKey(table)),
  );
  return (
    <div className="run-failures row">
      <Scroller label="Failures" className="small">
        {failed.slice(0, MOST_FAILURES).map((table) => (
          <p key={tableKey(table)}>
            <TableLabel name={table} /> failed. {table.failure}
          </p>
        ))}
        {failed.length > MOST_FAILURES && <p>The Failed count above lists the rest.</p>}
      </Scroller>
      <Button busy={busy} disabled={again.length === 0} onClick={() => analyze(again)}>
        Retry
      </Button>
    </div>
  );
}

function Ended({ connection, run, tables }: RunProps) {
  const { heading, tone } = lookOf(run);
  const [dismissed, setDismissed] = useRemembered(`dismissed-run-${connection.id}`);
  // Another workspace, or this one after a restore, can have the same ids.
  const identity = `${run.id} ${run.requested_at}`;
  if (dismissed === identity) return null;
  const dismiss = <IconButton label="Dismiss result" icon={X} onClick={() => setDismissed(identity)} />;
  const done = run.done < run.total ? `${formatNumber(run.done)} of ` : "";
  return (
    <div className="stack tight">
      <Notice tone={tone} title={`${heading}.`} actions={dismiss}>
        {done}
        {counted(run.total, "table")} analyzed{run.model && `, using ${tokensUsed(run)}`}.{" "}
        {run.error?.message} <Remedy text={run.error?.remedy} />
      </Notice>
      <Failures connection={connection} run={run} tables={tables} />
    </div>
  );
}

function QueuedRequest({ run }: { run: Run }) {
  const cancel = useAction("cancel_analysis");
  const waiting = run.status === "waiting";
  const action = waiting && (
    <Button busy={cancel.isPending} onClick={() => cancel.mutate({ run: run.id })}>
      Withdraw
    </Button>
  );
  return (
    <Notice icon={Clock} title={waiting ? "Waiting its turn:" : `${lookOf(run).heading}:`} actions={action}>
      {counted(run.total, "table")} of {run.connection}
    </Notice>
  );
}
