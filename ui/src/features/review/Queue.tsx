import { CheckCheck, ListChecks, SearchX, Undo2 } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { type Candidate, type GlossaryScope, useAction } from "@/api";
import { PickList } from "@/features/glossary/PickList";
import {
  Badge,
  Button,
  counted,
  createFilter,
  Empty,
  formatNumber,
  SearchBox,
  showDialog,
  Toolbar,
  toast,
  toastError,
  useWindowKeys,
} from "@/kit";
import { CandidateForm } from "./CandidateForm";
import { drafts, dropDraft, storeDraft } from "./drafts";
import { MergeDialog } from "./MergeDialog";
import { undoable } from "./undoable";
import "./review.css";

const searched = ({ term, definition, sources }: Candidate) =>
  [term, definition, ...sources.map(({ name }) => name)].join(" ");

async function leave(id: number) {
  const error = await storeDraft(id);
  if (error)
    toastError({ ...error, message: `Your edits to a candidate are not saved yet. ${error.message}` });
}

export function Queue({ scope, candidates }: { scope: GlossaryScope; candidates: Candidate[] }) {
  const [typed, setTyped] = useState("");
  const [chosenId, setChosenId] = useState(0);
  const decisions = undoable[scope].useValue();
  const working = useRef(false);
  const queue = useRef<HTMLDivElement>(null);
  const shown = useMemo(() => createFilter(candidates, searched), [candidates])(typed);
  // Ids rise down the list, so a decision moves on to the next candidate.
  const chosen = shown.find(({ id }) => id >= chosenId) ?? shown.at(-1);
  const shownId = chosen?.id;
  const draft = drafts.useValue()[shownId ?? 0];
  useEffect(() => () => void (shownId && leave(shownId)), [shownId]);
  const focus = (selector: string) => queue.current?.querySelector<HTMLElement>(selector)?.focus();
  function decided(ids: number[], text: string) {
    if (ids.length > 0) undoable[scope].set([...undoable[scope].get(), ids]);
    toast(text);
    focus(".pick-list");
  }
  const approve = useAction("approve_candidate", {
    onDone: ({ term }, { id }) => decided([id], `Approved ${term}.`),
  });
  const merge = useAction("merge_candidate", {
    onDone: ({ term }, { id }) => decided([id], `Merged into ${term}.`),
  });
  const reject = useAction("reject_candidates");
  const approveAll = useAction("approve_candidates", {
    onDone: ({ approved, refused }) =>
      decided(
        approved,
        `Approved ${counted(approved.length, "candidate")}.${refused.length > 0 ? ` ${counted(refused.length, "clash stays", "clashes stay")} on the list.` : ""}`,
      ),
  });
  const undo = useAction("undo_review", {
    onDone: (_, { ids }) => {
      setChosenId(ids[0] ?? 0);
      toast(`Put ${counted(ids.length, "candidate")} back on the list.`);
    },
  });
  async function oneAtATime(work: () => Promise<unknown>) {
    if (working.current) return;
    working.current = true;
    // Each action shows its own error.
    await work().catch(() => {});
    working.current = false;
  }
  /** Edits are stored first, so that a decision is on what the screen shows. */
  const withDrafts = (ids: number[], decide: () => Promise<unknown>) =>
    oneAtATime(async () => {
      for (const id of ids) {
        const error = await storeDraft(id);
        if (error) return toastError(error);
      }
      await decide();
    });
  const actions = {
    approve: () =>
      chosen && withDrafts([chosen.id], () => approve.mutateAsync({ id: chosen.id, entry: null })),
    reject: () =>
      chosen &&
      oneAtATime(async () => {
        if (await storeDraft(chosen.id)) dropDraft(chosen.id);
        await reject.mutateAsync({ ids: [chosen.id] });
        decided([chosen.id], `Rejected ${chosen.term}.`);
      }),
    merge() {
      if (!chosen) return;
      const mergeInto = (into: string) =>
        withDrafts([chosen.id], () => merge.mutateAsync({ id: chosen.id, into }));
      if (chosen.clash) mergeInto(chosen.clash.term);
      else
        showDialog((close) => (
          <MergeDialog scope={scope} candidate={chosen} onMerge={mergeInto} onClose={close} />
        ));
    },
  };
  const undoLast = () =>
    oneAtATime(async () => {
      const ids = undoable[scope].get().at(-1);
      if (!ids) return;
      undoable[scope].set(undoable[scope].get().slice(0, -1));
      await undo.mutateAsync({ ids });
    });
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
          onClick={() => withDrafts(ids, () => approveAll.mutateAsync({ ids }))}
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
            draft={draft}
            onChange={(entry) => drafts.set({ ...drafts.get(), [chosen.id]: entry })}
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
