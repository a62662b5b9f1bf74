import { useMemo, useState } from "react";
import { type Candidate, type GlossaryScope, useOperation } from "@/api";
import { PickList } from "@/features/glossary/PickList";
import { createFilter, Dialog, Loaded, TextField } from "@/kit";

/** Chooses the entry that a candidate repeats under another name. */
export function MergeDialog(props: {
  scope: GlossaryScope;
  candidate: Candidate;
  onMerge: (into: string) => void;
  onClose: () => void;
}) {
  const { scope, candidate, onMerge, onClose } = props;
  const [typed, setTyped] = useState("");
  const [chosenId, choose] = useState<number>();
  const query = useOperation("glossary", { scope });
  const shown = useMemo(
    () => createFilter(query.data ?? [], (row) => [row.term, row.definition, ...row.synonyms].join(" ")),
    [query.data],
  )(typed);
  const chosen = shown.find(({ id }) => id === chosenId) ?? shown[0];
  function run() {
    onClose();
    if (chosen) onMerge(chosen.term);
  }
  return (
    <Dialog
      title={`Merge “${candidate.term}” into an entry`}
      submit={{ label: "Merge", run, disabled: !chosen }}
      onClose={onClose}
    >
      <TextField
        label="Entry"
        hint="It keeps its meaning, and gains the candidate's names as synonyms."
        value={typed}
        onChange={setTyped}
      />
      <div className="merge-targets">
        <Loaded query={query}>
          {(rows) =>
            chosen ? (
              <PickList
                label="Entries"
                items={shown}
                chosen={chosen}
                onChoose={({ id }) => choose(id)}
                marks={() => null}
              />
            ) : (
              <p className="muted">
                {rows.length > 0 ? "No entry matches." : "This glossary has no entries yet."}
              </p>
            )
          }
        </Loaded>
      </div>
    </Dialog>
  );
}
