import { useState } from "react";
import { type QuestionDraft, type QuestionRow, type SavedQuestion, useAction, useOperation } from "@/api";
import { Findings, Grid } from "@/features/ask/Result";
import { Checkbox, counted, Dialog, Section, TextArea, TextField, toast } from "@/kit";

const draftOf = (from?: Partial<QuestionDraft>): QuestionDraft => ({
  question: from?.question ?? "",
  sql: from?.sql ?? "",
  pinned: from?.pinned ?? false,
});

/** Nothing is saved before its result and the review's findings have been shown. */
export function QuestionDialog(props: {
  connection: string;
  /** The question to edit or approve. */
  row?: QuestionRow;
  /** What a new question starts from. */
  start?: Partial<QuestionDraft>;
  onSaved?: (id: number) => void;
  onClose: () => void;
}) {
  const { connection, row, onClose } = props;
  const [draft, setDraft] = useState(draftOf(row ?? props.start));
  const [tried, setTried] = useState(draft.sql ? draft : undefined);
  const isTried = tried === draft;
  const trial = useOperation("try_question", isTried ? { connection, draft } : null, { once: true });
  const result = isTried && !trial.error ? trial.data : undefined;
  function onDone({ id, state, reason }: SavedQuestion) {
    props.onSaved?.(id);
    onClose();
    toast(reason ?? "The question is verified.", { tone: state === "verified" ? "good" : "warning" });
  }
  const add = useAction("add_question", { inlineError: true, stopsOnLeaving: true, onDone });
  const edit = useAction("edit_question", { inlineError: true, stopsOnLeaving: true, onDone });
  const saving = row ? edit : add;
  function change(part: Partial<QuestionDraft>) {
    setDraft({ ...draft, ...part });
    saving.reset();
  }
  function save() {
    if (row) edit.mutate({ connection, id: row.id, before: draftOf(row), draft });
    else add.mutate({ connection, draft });
  }
  const submit = result
    ? {
        label: result.warnings.length > 0 ? "Verify despite the warnings" : "Save as verified",
        run: save,
        busy: saving.isPending,
      }
    : { label: "Run", run: () => (isTried ? trial.refetch() : setTried(draft)), busy: trial.isFetching };
  return (
    <Dialog
      title={row ? "Verify this question" : "New verified question"}
      width={720}
      submit={submit}
      error={saving.error ?? (isTried ? trial.error : null)}
      onClose={onClose}
    >
      <TextField
        label="Question"
        hint="As people ask it, and complete by itself."
        required
        value={draft.question}
        onChange={(question) => change({ question })}
      />
      <TextArea
        label="SQL"
        required
        rows={5}
        spellCheck={false}
        style={{ fontFamily: "var(--mono)" }}
        value={draft.sql}
        onChange={(sql) => change({ sql })}
      />
      <Checkbox
        label="Pin the result"
        hint="For a closed period. A check tells you when it moves."
        value={draft.pinned}
        onChange={(pinned) => change({ pinned })}
      />
      {result && (
        <Section
          title="Result"
          aside={
            <span className="muted small">
              {result.truncated && "Cut at "}
              {counted(result.rows.length, "row")}
            </span>
          }
        >
          <Findings result={result} />
          <Grid result={result} />
        </Section>
      )}
    </Dialog>
  );
}
