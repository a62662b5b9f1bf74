import type { Run, RunStatus } from "@/api";
import { counted, type Tone } from "@/kit";

export const runStatuses: Record<RunStatus, { label: string; heading: string; tone: Tone }> = {
  waiting: { label: "Waiting", heading: "Starting analysis", tone: "accent" },
  running: { label: "Running", heading: "Analyzing", tone: "accent" },
  cancelling: { label: "Cancelling", heading: "Cancelling analysis", tone: "warning" },
  finished: { label: "Finished", heading: "Analysis finished", tone: "good" },
  cancelled: { label: "Cancelled", heading: "Analysis cancelled", tone: "neutral" },
  stopped: { label: "Stopped", heading: "Analysis stopped", tone: "danger" },
  interrupted: { label: "Interrupted", heading: "Analysis interrupted", tone: "warning" },
};

export const tokensUsed = (run: Run) => run.model && counted(run.input_tokens + run.output_tokens, "token");
