import { useState } from "react";
import { type QuestionOutcome, type ReadQuestion, useAction } from "@/api";
import { EncodingField } from "@/features/glossary/EncodingField";
import { Badge, Checkbox, Dialog, FieldRow, FileField, Notice, type Tone, toast, VirtualList } from "@/kit";

const outcomes: Record<QuestionOutcome, { label: string; tone: Tone }> = {
  added: { label: "new", tone: "good" },
  updated: { label: "updated", tone: "accent" },
  unchanged: { label: "there already", tone: "neutral" },
  elsewhere: { label: "for another connection", tone: "neutral" },
  problem: { label: "left out", tone: "danger" },
};

const account = (rows: ReadQuestion[]) =>
  Object.entries(outcomes)
    .map(([outcome, { label }]) => [rows.filter((row) => row.outcome === outcome).length, label])
    .filter(([count]) => count)
    .map((part) => part.join(" "))
    .join(", ");

export function ImportQuestions({ connection, onClose }: { connection: string; onClose: () => void }) {
  const [request, setRequest] = useState({
    connection,
    path: "",
    encoding: null as string | null,
    update: false,
  });
  const preview = useAction("import_questions", { inlineError: true, stopsOnLeaving: true });
  const importing = useAction("import_questions", {
    inlineError: true,
    stopsOnLeaving: true,
    onDone(rows) {
      onClose();
      toast(`Imported: ${account(rows)}.`);
    },
  });
  function change(part: Partial<typeof request>) {
    setRequest({ ...request, ...part });
    preview.stop();
    preview.reset();
    importing.reset();
  }
  const rows = preview.data;
  const step = rows ? importing : preview;
  return (
    <Dialog
      title="Import verified questions"
      width={720}
      submit={{
        label: rows ? "Import as verified" : "Run the questions",
        run: () => step.mutate({ request: { ...request, dry_run: !rows } }),
        busy: step.isPending,
        disabled: rows?.every(({ outcome }) => outcome !== "added" && outcome !== "updated"),
      }}
      error={step.error}
      status={rows && <Notice>{account(rows)}. Nothing is saved yet.</Notice>}
      onClose={onClose}
    >
      <FieldRow columns="2fr 1fr">
        <FileField
          label="File"
          hint="CSV, xlsx, JSON or YAML, with a question and its sql in each row."
          required
          value={request.path}
          onChange={(path) => change({ path })}
        />
        <EncodingField value={request.encoding} onChange={(encoding) => change({ encoding })} />
      </FieldRow>
      <Checkbox
        label="Replace the SQL of questions that are there already"
        value={request.update}
        onChange={(update) => change({ update })}
      />
      {rows && (
        <VirtualList framed label="Rows" items={rows} itemHeight={46}>
          {({ number, question, outcome, problem, warnings }) => (
            <div>
              <div className="row">
                <span className="muted number">{number}</span>
                <span className="grow truncate">{question}</span>
                {warnings.length > 0 && <Badge tone="warning">warning</Badge>}
                <Badge tone={outcomes[outcome].tone}>{outcomes[outcome].label}</Badge>
              </div>
              <p className="muted small prose">{problem?.message ?? warnings.join(" ")}</p>
            </div>
          )}
        </VirtualList>
      )}
    </Dialog>
  );
}
