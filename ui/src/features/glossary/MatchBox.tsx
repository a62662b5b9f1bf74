import { useState } from "react";
import { useOperation } from "@/api";
import { CodeBlock, counted, ErrorNotice, FieldRow, Notice, Scroller, SelectField, TextField } from "@/kit";

export function MatchBox() {
  const [question, setQuestion] = useState("");
  const [role, setRole] = useState<string | null>(null);
  const roles = useOperation("roles", {}).data ?? [];
  const { data, error } = useOperation("preview_match", question ? { question, role } : null, {
    keepPrevious: true,
  });
  const dropped = data?.loaded.dropped ?? 0;
  return (
    <Scroller label="What a question loads" className="match-box stack">
      <FieldRow columns={roles.length > 0 ? "3fr 1fr" : undefined}>
        <TextField
          label="Try a question"
          placeholder="See which entries it would load"
          value={question}
          onChange={setQuestion}
        />
        {roles.length > 0 && (
          <SelectField<string | null>
            label="Asked as"
            value={role}
            onChange={setRole}
            choices={[[null, "No role"], ...roles.map(({ name }) => [name, name] as const)]}
          />
        )}
      </FieldRow>
      <ErrorNotice error={error} />
      {question && data && (
        <>
          <p className="prose">
            {data.segments.map(({ text, term }, index) =>
              term === null ? (
                text
              ) : (
                <mark key={index} title={term}>
                  {text}
                </mark>
              ),
            )}
          </p>
          {dropped > 0 && (
            <Notice tone="warning">
              {counted(dropped, "more entry", "more entries")} matched than one question can load.
            </Notice>
          )}
          {data.loaded.block ? (
            <CodeBlock text={data.loaded.block} />
          ) : (
            <p className="muted">No entry matches.</p>
          )}
        </>
      )}
    </Scroller>
  );
}
