import { CheckCheck, ListChecks, SearchX, Undo2 } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { type Candidate, type GlossaryEntry, type GlossaryScope, useAction } from "@/api";
import { PickList } from "@/features/glossary/PickList";
import {
  Badge,
  Button,
  counted,
  createFilter,
  Empty,
  formatNumber,
  SearchBox,
  Toolbar,
  toast,
  useWindowKeys,
} from "@/kit";
import { CandidateForm } from "./CandidateForm";
import "./review.css";

const searched = ({ term, definition, sources }: Candidate) =>
  [term, definition, ...sources.map(({ name }) => name)].join(" ");

export function Queue({ scope, candidates }: { scope: GlossaryScope; candidates: Candidate[] }) {
  const [typed, setTyped] = useState("");
  const [chosenId, setChosenId] = useState(0);
  const [drafts, setDrafts] = useState<Record<number, GlossaryEntry>>({});
  const [decisions, setDecisions] = useState<number[][]>([]);
  const [decidedAt, setDecidedAt] = useState(0);
  const queue = useRef<HTMLDivElement>(null);
  const shown = useMemo(() => createFilter(candidates, searched), [candidates])(typed);
  // Ids rise down the list, so a decision moves on to the next candidate.
  const chosen = shown.find(({ id }) => id >= chosenId) ?? shown.at(-1);
  const focus = (selector: string) => queue.current?.querySelector<HTMLElement>(selector)?.focus();
  function decided(ids: number[], text: string) {
    if (ids.length > 0) setDecisions((earlier) => [...earlier, ids]);
    setDecidedAt(Date.now());
    toast(text);
    focus(".pick-list");
  }
  const approve = useAction("approve_candidate", {
    onDone: ({ term }, { id }) => decided([id], `Approved ${term}.`),
  });
  const merge = useAction("merge_candidate", {
    onDone: ({ term }, { id }) => decided([id], `Merged into ${term}.`),
  });
  const reject = useAction("reject_candidates", {
    onDone: (_, { ids }) => decided(ids, "Rejected the candidate."),
  });
  const approveAll = useAction("approve_candidates", {
    onDone: ({ approved, refused }) =>
      decided(
        approved,
        `Approved ${counted(approved.length, "candidate")}.${refused.length > 0 ? ` ${counted(refused.length, "clash stays", "clashes stay")} on the list.` : ""}`,
      ),
  });
  const undo = useAction("undo_review", { onDone: (_, { ids }) => setChosenId(ids[0] ?? 0) });
  const saveDraft = useAction("edit_candidate");
  // An action is still pending for a moment after it reports, and a key pressed then must not be lost.
  const busy = [approve, merge, reject, approveAll, undo, saveDraft].some(
    (action) => action.isPending && action.submittedAt > decidedAt,
  );
  /** Edits are saved first, so that a decision is on what the screen shows. */
  async function withDrafts(ids: number[], decide: () => void) {
    if (busy) return;
    for (const id of ids) {
      const entry = drafts[id];
      if (
        entry &&
        (await saveDraft.mutateAsync({ id, entry }).then(
          () => false,
          () => true,
        ))
      )
        return;
    }
    decide();
  }
  const actions = {
    approve: () => chosen && !busy && approve.mutate({ id: chosen.id, entry: drafts[chosen.id] ?? null }),
    reject: () => chosen && !busy && reject.mutate({ ids: [chosen.id] }),
    merge: () =>
      chosen?.clash &&
      withDrafts([chosen.id], () => merge.mutate({ id: chosen.id, into: chosen.clash?.term ?? null })),
  };
  function undoLast() {
    const ids = decisions.at(-1);
    if (!ids || busy) return;
    setDecisions(decisions.slice(0, -1));
    undo.mutate({ ids });
  }
  useWindowKeys((event, letter) => {
    if (event.defaultPrevented) return;
    if (event.key === "Escape") return focus(".pick-list");
    const isTyping = (event.target as Element).matches("input, textarea");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const keys = {
      a: actions.approve,
      r: actions.reject,
      m: actions.merge,
      u: undoLast,
      e: () => focus("[name=term]"),
    };
    const action = keys[letter as keyof typeof keys];
    if (!action) return;
    event.preventDefault();
    action();
  });
  const ids = shown.map(({ id }) => id);
  return (
    <div ref={queue} className="fill">
      <Toolbar>
        <SearchBox label="Filter by term or source" value={typed} onChange={setTyped} />
        <span className="grow muted small truncate">
          {chosen && "↑ ↓ move · E edit · A approve · R reject · M merge · U undo"}
        </span>
        <Button icon={Undo2} disabled={decisions.length === 0} onClick={undoLast}>
          Undo
        </Button>
        <Button
          icon={CheckCheck}
          disabled={!chosen}
          busy={approveAll.isPending}
          onClick={() => withDrafts(ids, () => approveAll.mutate({ ids }))}
        >
          Approve all{ids.length > 1 && ` ${formatNumber(ids.length)}`}
        </Button>
      </Toolbar>
      {chosen ? (
        <div className="term-panes review-panes">
          <PickList
            takesFocus={typed === ""}
            label="Candidates"
            items={shown}
            chosen={chosen}
            onChoose={({ id }) => setChosenId(id)}
            marks={({ clash }) => clash && <Badge tone="warning">clash</Badge>}
          />
          <CandidateForm
            key={chosen.id}
            candidate={chosen}
            draft={drafts[chosen.id]}
            onChange={(entry) => setDrafts({ ...drafts, [chosen.id]: entry })}
            actions={actions}
          />
        </div>
      ) : candidates.length > 0 ? (
        <Empty icon={SearchX} title="No candidate matches" />
      ) : (
        <Empty icon={ListChecks} title="Nothing to review">
          {scope === "personal"
            ? "Definitions that you state in a conversation wait here, for you alone."
            : "Import a glossary or find terms with AI, on the Glossary screen."}
        </Empty>
      )}
    </div>
  );
}
