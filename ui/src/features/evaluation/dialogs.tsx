import { useState } from "react";
import { useAction, useOperation } from "@/api";
import { ReportFileField } from "@/features/report/ReportFileField";
import { counted, Dialog, formatNumber, Notice, TextField, toast, useReplacing } from "@/kit";

export function ConfirmEvaluation(props: { connection: string; onStarted: () => void; onClose: () => void }) {
  const { connection, onStarted, onClose } = props;
  const [model, setModel] = useState("");
  const request = { connection, model: model.trim() || null };
  const { data: estimate, error } = useOperation("estimate_evaluation", { request }, { keepPrevious: true });
  const start = useAction("start_evaluation", {
    inlineError: true,
    onDone: () => {
      onClose();
      onStarted();
    },
  });
  return (
    <Dialog
      title="Evaluate the model?"
      width={520}
      onClose={onClose}
      error={start.error ?? error}
      submit={{
        label: "Start evaluation",
        busy: start.isPending,
        disabled: !estimate?.questions,
        run: () => start.mutate({ request }),
      }}
    >
      {estimate && (
        <p>
          This puts {counted(estimate.questions, "question")} to <strong>{estimate.model}</strong>. It sends
          about <strong>{formatNumber(estimate.tokens.input)} tokens</strong> and gets about{" "}
          {formatNumber(estimate.tokens.output)} back,{" "}
          {estimate.measured ? "going by its last run" : "as a rough guess until it has run once"}.
        </p>
      )}
      {!!estimate?.in_doubt && (
        <Notice tone="warning">
          {counted(estimate.in_doubt, "question is", "questions are")} broken or in need of review, and will
          not be judged.
        </Notice>
      )}
      <TextField
        label="Another model"
        hint="The name of one on the same server, for this run only. Empty for the configured one."
        value={model}
        onChange={setModel}
      />
    </Dialog>
  );
}

export function ExportEvaluation(props: { connection: string; run: number; onClose: () => void }) {
  const { connection, run, onClose } = props;
  const [to, setTo] = useState("");
  const write = useAction("write_evaluation_report", {
    inlineError: true,
    onDone: () => {
      onClose();
      toast("Exported the report.");
    },
  });
  const { replace, agree, error, choice } = useReplacing(to, write.error);
  return (
    <Dialog
      title="Export an evaluation report"
      submit={{
        label: "Export",
        busy: write.isPending,
        run: () =>
          write.mutate({ request: { connection, run, to, replace: replace ? "anything" : "nothing" } }),
      }}
      error={error}
      onClose={onClose}
    >
      <p className="muted">
        It shows the figures of each wrong answer. Personal values in results are masked.
      </p>
      <ReportFileField
        value={to}
        onChange={setTo}
        saveAs={`${connection}-evaluation.html`}
        onPicked={agree}
      />
      {choice}
    </Dialog>
  );
}
