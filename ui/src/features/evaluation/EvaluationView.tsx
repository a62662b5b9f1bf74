import { FileDown, Gauge, Play } from "lucide-react";
import { useState } from "react";
import { type EvaluationRun, useAction, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { NoModel } from "@/features/model/NoModel";
import { Button, Empty, Loaded, Panel, ProgressBar, Scroller, SelectField, showDialog } from "@/kit";
import { ConfirmEvaluation, ExportEvaluation } from "./dialogs";
import { Results } from "./Results";
import { isRunning, runTitle } from "./runs";
import "./evaluation.css";

export default function EvaluationView({ connection: { name: connection } }: DatabaseProps) {
  return (
    <Loaded query={useOperation("evaluations", { connection })}>
      {(runs) => <Runs key={connection} connection={connection} runs={runs} />}
    </Loaded>
  );
}

function Runs({ connection, runs }: { connection: string; runs: EvaluationRun[] }) {
  const [chosen, choose] = useState<number>();
  const model = useOperation("model_settings", {}).data;
  const running = runs.find(isRunning);
  const ended = runs.filter((run) => !isRunning(run));
  const shown = ended.find((run) => run.id === chosen) ?? ended[0];
  const confirm = () =>
    showDialog((close) => (
      <ConfirmEvaluation connection={connection} onStarted={() => choose(undefined)} onClose={close} />
    ));
  const start = (
    <Button variant="primary" icon={Play} disabled={!model} onClick={confirm}>
      Evaluate
    </Button>
  );
  return (
    <Scroller label="Evaluation" className="page stack evaluation">
      {model === null && <NoModel>An evaluation puts the verified questions to one.</NoModel>}
      {running && <Progress connection={connection} run={running} />}
      {!running && !shown && (
        <Empty icon={Gauge} title="Not evaluated yet" actions={start}>
          See how many of the verified questions the model gets right when it is not shown their SQL. You see
          the cost first.
        </Empty>
      )}
      {!running && shown && (
        <>
          <div className="row evaluation-actions">
            <div className="grow">
              <SelectField
                label="Run"
                choices={ended.map((run) => [run.id, runTitle(run)])}
                value={shown.id}
                onChange={choose}
              />
            </div>
            <Button
              icon={FileDown}
              onClick={() =>
                showDialog((close) => (
                  <ExportEvaluation connection={connection} run={shown.id} onClose={close} />
                ))
              }
            >
              Export report
            </Button>
            {start}
          </div>
          <Results key={shown.id} connection={connection} run={shown.id} />
        </>
      )}
    </Scroller>
  );
}

function Progress({ connection, run }: { connection: string; run: EvaluationRun }) {
  const cancel = useAction("cancel_evaluation");
  const isCancelling = run.status === "cancelling";
  return (
    <Panel
      title={isCancelling ? "Cancelling the evaluation" : `Evaluating ${run.model}`}
      actions={
        <Button busy={isCancelling || cancel.isPending} onClick={() => cancel.mutate({ connection })}>
          Cancel evaluation
        </Button>
      }
    >
      <ProgressBar label="Questions done" done={run.done} total={run.total} />
      <p className="muted" role="status">
        {run.done} of {run.total} done: {run.passed} passed, {run.failed} failed. It goes on if you leave this
        screen.
      </p>
    </Panel>
  );
}
