import type { Run, RunStatus } from "@/api";
import type { Tone } from "@/kit";
import { counted } from "@/kit/format";

interface Look {
  label: string;
  heading: string;
  tone: Tone;
}

const runStatuses: Record<RunStatus, Look> = {
  waiting: { label: "Waiting", heading: "Starting analysis", tone: "accent" },
  running: { label: "Running", heading: "Analyzing", tone: "accent" },
  cancelling: { label: "Cancelling", heading: "Cancelling analysis", tone: "warning" },
  finished: { label: "Finished", heading: "Analysis finished", tone: "good" },
  cancelled: { label: "Cancelled", heading: "Analysis cancelled", tone: "neutral" },
  stopped: { label: "Stopped", heading: "Analysis stopped", tone: "danger" },
  interrupted: { label: "Interrupted", heading: "Analysis interrupted", tone: "warning" },
};

/** A run that reached its end went only as well as its tables did. */
export function lookOf({ status, done, failed }: Pick<Run, "status" | "done" | "failed">): Look {
  if (status !== "finished" || failed === 0) return runStatuses[status];
  return done === 0
    ? { label: "Failed", heading: "Analysis failed", tone: "danger" }
    : { ...runStatuses.finished, label: "Some failed", tone: "warning" };
}

export const tokensUsed = (run: Run) => run.model && counted(run.input_tokens + run.output_tokens, "token");
