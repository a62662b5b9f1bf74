import { ScanSearch } from "lucide-react";
import { type Run, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { Ago, Badge, type Column, DataGrid, Empty, formatDuration, formatNumber, Loaded } from "@/kit";
import { lookOf } from "./runs";

const runKey = (run: Run) => String(run.id);

function outcome({ done, total, failed, error }: Run) {
  const failures = failed > 0 ? `, ${formatNumber(failed)} failed` : "";
  const text = `${formatNumber(done)} of ${formatNumber(total)}${failures}${error ? `. ${error.message}` : ""}`;
  return <span title={text}>{text}</span>;
}

function took({ started_at, finished_at }: Run) {
  if (!started_at || !finished_at) return null;
  const seconds = (Date.parse(finished_at) - Date.parse(started_at)) / 1000;
  return seconds < 1 ? "<1 s" : formatDuration(seconds);
}

const columns: Column<Run>[] = [
  { title: "Requested", width: "110px", cell: (run) => <Ago at={run.requested_at} /> },
  {
    title: "Result",
    width: "110px",
    cell: (run) => <Badge tone={lookOf(run).tone}>{lookOf(run).label}</Badge>,
  },
  { title: "Tables analyzed", width: "minmax(0, 3fr)", cell: outcome },
  {
    title: "Model",
    width: "minmax(0, 2fr)",
    cell: (run) => run.model ?? <span className="muted">None</span>,
  },
  { title: "Tokens in", width: "90px", cell: (run) => run.model && formatNumber(run.input_tokens) },
  { title: "Tokens out", width: "90px", cell: (run) => run.model && formatNumber(run.output_tokens) },
  { title: "Took", width: "64px", cell: took },
];

export default function PastRuns({ connection }: DatabaseProps) {
  return (
    <Loaded query={useOperation("past_runs", { connection: connection.name })}>
      {(runs) =>
        runs.length > 0 ? (
          <DataGrid label="Analyses" rows={runs} rowKey={runKey} columns={columns} />
        ) : (
          <Empty icon={ScanSearch} title="No analyses yet">
            Start one from the Tables tab. Each is kept here with the tokens that it used.
          </Empty>
        )
      }
    </Loaded>
  );
}
