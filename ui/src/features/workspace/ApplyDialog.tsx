import { useState } from "react";
import { type Plan, type PlanOutcome, useAction, useOperation } from "@/api";
import {
  Button,
  Checkbox,
  counted,
  Dialog,
  FileField,
  Loading,
  Notice,
  Remedy,
  toast,
  VirtualList,
} from "@/kit";
import { useLastFolder } from "./lastFolder";
import { Step } from "./Step";
import "./plan.css";

const count = (plan: Plan | undefined, ...outcomes: PlanOutcome[]) =>
  plan?.steps.filter((step) => outcomes.includes(step.outcome)).length ?? 0;

export function ApplyDialog({ onClose }: { onClose: () => void }) {
  const [folder, setFolder] = useLastFolder();
  const [prune, setPrune] = useState(false);
  const [overwrite, setOverwrite] = useState(false);
  const request = { folder, prune, overwrite, dry_run: true, seen: null };
  const preview = useOperation("apply_files", folder ? { request } : null, { once: true });
  const plan = preview.error ? undefined : preview.data;
  const applying = useAction("apply_files", {
    inlineError: true,
    onDone: (done) => {
      toast(`Applied ${counted(count(done, "apply", "overwrite"), "change")}.`);
      // Running the questions can find what the plan could not.
      if (done.warnings.every((warning) => plan?.warnings.includes(warning))) onClose();
    },
  });
  function readAgain() {
    applying.reset();
    preview.refetch();
  }
  if (applying.data) {
    return (
      <Dialog title="Applied, with warnings" width={800} onClose={onClose}>
        <Warnings plan={applying.data} />
      </Dialog>
    );
  }
  const taken = count(plan, "apply", "overwrite");
  const conflicts = count(plan, "conflict");
  const cautions = plan?.steps.filter((step) => step.caution).length ?? 0;
  return (
    <Dialog
      title="Apply files"
      width={800}
      onClose={onClose}
      error={applying.error}
      status={plan && <Status plan={plan} />}
      secondary={
        <Button disabled={!folder} onClick={readAgain}>
          Read again
        </Button>
      }
      submit={{
        label: "Apply",
        run: () => plan && applying.mutate({ request: { ...request, dry_run: false, seen: plan.digest } }),
        busy: applying.isPending || preview.isFetching,
        disabled: taken === 0 || conflicts > 0,
        danger: cautions > 0 || count(plan, "overwrite") > 0,
      }}
    >
      <FileField
        folder
        label="Folder"
        value={folder}
        onChange={(next) => {
          setFolder(next);
          setOverwrite(false);
          applying.reset();
        }}
      />
      <div className="row plan-options">
        <Checkbox label="Delete what the files lack" value={prune} onChange={setPrune} />
        {(overwrite || count(plan, "conflict", "keep") > 0) && (
          <Checkbox label="Overwrite edits made here" value={overwrite} onChange={setOverwrite} />
        )}
      </div>
      {preview.isLoading && <Loading>Reading the files…</Loading>}
      {preview.error && (
        <Notice tone="danger">
          <p className="prose">{preview.error.message}</p>
          <p className="muted">
            <Remedy text={preview.error.remedy} />
          </p>
        </Notice>
      )}
      {plan && plan.steps.length > 0 && (
        <div className="plan">
          <VirtualList framed label="Plan" items={plan.steps} itemHeight={60}>
            {(step) => <Step step={step} />}
          </VirtualList>
        </div>
      )}
      {plan && <Warnings plan={plan} />}
    </Dialog>
  );
}

function Warnings({ plan: { warnings } }: { plan: Plan }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning">
      <p className="prose">{warnings.join("\n")}</p>
    </Notice>
  );
}

function Status({ plan }: { plan: Plan }) {
  const conflicts = count(plan, "conflict");
  if (conflicts > 0) {
    return (
      <Notice tone="warning" title={`The files would overwrite ${counted(conflicts, "edit")} made here.`}>
        Make the two sides agree, or tick Overwrite edits made here.
      </Notice>
    );
  }
  const kept = count(plan, "keep");
  return (
    <p role="status">
      {counted(count(plan, "apply", "overwrite"), "change")} to apply, {plan.unchanged} unchanged.
      {kept > 0 && ` The files lack ${counted(kept, "edit")} made here. Export to bring them up to date.`}
    </p>
  );
}
