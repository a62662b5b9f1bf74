import type { EvaluationRun } from "@/api";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const isRunning = (run: EvaluationRun) => run.status === "running" || run.status === "cancelling";

export function runTitle({ model, started_at, score, status }: EvaluationRun): string {
  const outcome = status !== "finished" ? status : score === null ? "not judged" : `${score}%`;
  return `${model} · ${when.format(new Date(started_at))} · ${outcome}`;
}
