import { Archive } from "lucide-react";
import { type LikelyCopy, useAction, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { Button, counted, Dialog, Notice, qualified, showDialog, tableKey } from "@/kit";

export function Suggestions({ connection: { name } }: DatabaseProps) {
  const count = useOperation("deprecation_suggestions", { connection: name }).data?.length ?? 0;
  if (count === 0) return null;
  const show = () => showDialog((close) => <AllSuggestions connection={name} onClose={close} />);
  return (
    <Notice
      icon={Archive}
      title={`${counted(count, "table")} may be ${count === 1 ? "an unused copy" : "unused copies"}.`}
      actions={<Button onClick={show}>Review copies…</Button>}
    >
      A model can take a copy for the live table.
    </Notice>
  );
}

function AllSuggestions({ connection, onClose }: { connection: string; onClose: () => void }) {
  const copies = useOperation("deprecation_suggestions", { connection }).data ?? [];
  const all = useAction("answer_deprecations", { inlineError: true, onDone: onClose });
  const run = () => all.mutate({ connection, tables: copies.map(qualified), accept: true });
  return (
    <Dialog
      title="Possibly unused copies"
      width={720}
      onClose={onClose}
      error={all.error}
      submit={copies.length > 1 ? { label: "Deprecate all", busy: all.isPending, run } : undefined}
    >
      <p className="muted">
        {copies.length > 0
          ? "A deprecated table stays usable, but ranks last in search, and a query on it gets a warning."
          : "All are answered."}
      </p>
      {copies.map((copy) => (
        <Suggestion key={tableKey(copy)} connection={connection} copy={copy} />
      ))}
    </Dialog>
  );
}

function Suggestion({ connection, copy }: { connection: string; copy: LikelyCopy }) {
  const answer = useAction("answer_deprecations");
  const button = (label: string, accept: boolean) => (
    <Button
      busy={answer.isPending && answer.variables.accept === accept}
      onClick={() => answer.mutate({ connection, tables: [qualified(copy)], accept })}
    >
      {label}
    </Button>
  );
  return (
    <Notice
      icon={Archive}
      title={`${qualified(copy)} looks like a copy of ${qualified(copy.use_instead)}.`}
      actions={
        <>
          {button("Dismiss", false)}
          {button("Deprecate", true)}
        </>
      }
    >
      {copy.reason}
    </Notice>
  );
}
