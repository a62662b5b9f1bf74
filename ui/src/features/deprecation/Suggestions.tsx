import { Archive } from "lucide-react";
import { type LikelyCopy, useAction, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { Button, counted, Dialog, Notice, qualified, showDialog, tableKey } from "@/kit";

export function Suggestions({ connection: { name } }: DatabaseProps) {
  const copies = useOperation("deprecation_suggestions", { connection: name }).data ?? [];
  const count = copies.length;
  if (count === 0) return null;
  const show = () =>
    showDialog((close) => <AllSuggestions connection={name} listed={copies} onClose={close} />);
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

interface AllProps {
  connection: string;
  /** An answered one keeps its place, so that no other slides under the pointer. */
  listed: LikelyCopy[];
  onClose: () => void;
}

function AllSuggestions({ connection, listed, onClose }: AllProps) {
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
        A deprecated table stays usable, but ranks last in search, and a query on it gets a warning.
      </p>
      {listed.map((copy) => (
        <Suggestion key={tableKey(copy)} connection={connection} copy={copy} />
      ))}
    </Dialog>
  );
}

function Suggestion({ connection, copy }: { connection: string; copy: LikelyCopy }) {
  const answer = useAction("answer_deprecations");
  const outcome = answer.isSuccess && (answer.variables.accept ? "Deprecated" : "Dismissed");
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
        outcome ? (
          <Button disabled>{outcome}</Button>
        ) : (
          <>
            {button("Dismiss", false)}
            {button("Deprecate", true)}
          </>
        )
      }
    >
      {copy.reason}
    </Notice>
  );
}
