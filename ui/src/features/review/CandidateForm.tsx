import type { Candidate, CandidateSourceKind, GlossaryEntry } from "@/api";
import { EntryFields } from "@/features/glossary/EntryFields";
import { bare, noSuchColumns } from "@/features/glossary/entry";
import { Ago, Button, Form, Notice, Scroller, Section } from "@/kit";

const kinds: Record<CandidateSourceKind, string> = {
  document: "Found in a document",
  card: "Found in a card",
  import: "Imported",
  conversation: "From your conversation",
  suggestion: "Suggested by",
};

export function CandidateForm(props: {
  candidate: Candidate;
  draft: GlossaryEntry | undefined;
  onChange: (entry: GlossaryEntry) => void;
  actions: Record<"approve" | "reject" | "merge", () => void>;
}) {
  const { candidate, draft, onChange, actions } = props;
  const { clash, missing_columns, missing_only_from, sources } = candidate;
  const entry = draft ?? bare(candidate);
  return (
    <Scroller label="Candidate" className="term-editor candidate">
      <Form onSubmit={actions.approve}>
        {clash && (
          <Notice tone="warning" title={`“${clash.spelling}” already names the entry “${clash.term}”.`}>
            {clash.definition}
          </Notice>
        )}
        {missing_columns.length > 0 && (
          <Notice tone="warning">{noSuchColumns(missing_columns, missing_only_from)}</Notice>
        )}
        {entry.formula && entry.links.length === 0 && !/\bterm\s*\(/i.test(entry.formula) && (
          <Notice tone="warning">
            No table is linked, so its formula is not checked. Link the tables that it reads.
          </Notice>
        )}
        <EntryFields value={entry} onChange={onChange} />
        <div className="term-actions row wrap">
          <Button type="submit" variant="primary">
            Approve
          </Button>
          <Button onClick={actions.reject}>Reject</Button>
          <Button onClick={actions.merge}>{clash ? "Merge as synonym" : "Merge…"}</Button>
        </div>
      </Form>
      <div className="stack">
        <h2>Source</h2>
        {sources.map(({ kind, name, passage }) => (
          <Section key={`${kind}/${name}`} title={kinds[kind]}>
            <p className="prose small">{name}</p>
            {passage && <blockquote className="prose">{passage}</blockquote>}
          </Section>
        ))}
        <p className="muted small">
          Proposed <Ago at={candidate.at} />
        </p>
      </div>
    </Scroller>
  );
}
