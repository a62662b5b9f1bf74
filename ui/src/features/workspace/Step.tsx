import type { PlanAction, PlanOutcome, PlanStep } from "@/api";
import { Badge, Notice, type Tone } from "@/kit";

const actions: Record<PlanAction, { label: string; tone: Tone; doneHere: string }> = {
  add: { label: "Add", tone: "good", doneHere: "Deleted" },
  update: { label: "Update", tone: "accent", doneHere: "Edited" },
  delete: { label: "Delete", tone: "danger", doneHere: "Added or edited" },
};

const outcomes: Partial<Record<PlanOutcome, { label: string; tone: Tone }>> = {
  conflict: { label: "Conflict", tone: "danger" },
  overwrite: { label: "Overwrite", tone: "warning" },
  keep: { label: "Skip", tone: "neutral" },
  leave: { label: "Leave", tone: "neutral" },
};

export function Step({
  step: { action, outcome, kind, subject, place, fields, caution },
}: {
  step: PlanStep;
}) {
  const { label, tone } = outcomes[outcome] ?? actions[action];
  const why =
    outcome === "leave" ? "Not in the files" : outcome !== "apply" && `${actions[action].doneHere} here`;
  return (
    <div className="plan-step stack tight">
      <div className="row">
        <Badge tone={tone}>{label}</Badge>
        <span className="grow">
          <span className="muted">{kind}</span> <strong>{subject}</strong>
        </span>
        <span className="muted small">{[why, place].filter(Boolean).join(" · ")}</span>
      </div>
      {caution && <Notice tone="warning" title={caution} />}
      {outcome !== "leave" && (
        <dl>
          {fields.map(({ name, before, after }) => (
            <div key={name}>
              <dt className="muted small">{name}</dt>
              <dd className="prose">
                {before && <del>{before}</del>}
                {after && <ins>{after}</ins>}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </div>
  );
}
