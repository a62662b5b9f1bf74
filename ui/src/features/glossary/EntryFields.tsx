import { useQueries } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { call, type GlossaryEntry, type GlossaryLink, useOperation } from "@/api";
import { createFilter, FieldRow, fold, IconButton, qualified, Section, TextArea, TextField } from "@/kit";
import { useCompletions } from "./Completions";
import { entryTexts, isPicked, linkName } from "./entry";
import "./glossary.css";

interface Props<Value> {
  value: Value;
  onChange: (value: Value) => void;
}

/** The children go under the formula. */
export function EntryFields(props: Props<GlossaryEntry> & { autoFocus?: boolean; children?: ReactNode }) {
  const { value, onChange, autoFocus, children } = props;
  const set = (change: Partial<GlossaryEntry>) => onChange({ ...value, ...change });
  return (
    <>
      <TextField
        label="Term"
        name="term"
        required
        autoFocus={autoFocus}
        value={value.term}
        onChange={(term) => set({ term })}
      />
      <TextArea
        label="Definition"
        rows={rowsFor(value.definition)}
        value={value.definition}
        onChange={(definition) => set({ definition })}
      />
      <Links value={value.links} onChange={(links) => set({ links })} />
      <Formula
        links={value.links.filter(isPicked)}
        value={value.formula ?? ""}
        onChange={(text) => set({ formula: text || null })}
      />
      {children}
      <FieldRow>
        <TextArea
          label="Synonyms"
          hint="Other names, one a line."
          rows={2}
          value={value.synonyms.join("\n")}
          onChange={(text) => set({ synonyms: lines(text) })}
        />
        <TextArea
          label="Misheard forms"
          hint="For minutes, one a line."
          rows={2}
          value={value.misheard.join("\n")}
          onChange={(text) => set({ misheard: lines(text) })}
        />
      </FieldRow>
      <TextField
        label="Owner"
        hint="The person or team that alerts name when something breaks it."
        value={value.owner ?? ""}
        onChange={(text) => set({ owner: text || null })}
      />
    </>
  );
}

/** For someone who may not change the entry. */
export function EntryText({ entry }: { entry: GlossaryEntry }) {
  return Object.entries(entryTexts).map(
    ([label, read]) =>
      label !== "Term" &&
      read(entry) && (
        <Section key={label} title={label}>
          <p className={label === "Formula" ? "prose mono" : "prose"}>{read(entry)}</p>
        </Section>
      ),
  );
}

/** Roughly enough to read a definition without scrolling it. WebKit cannot size a field to its text. */
const rowsFor = (text: string) =>
  Math.min(Math.max(Math.ceil(text.length / 55) + lines(text).length - 1, 3), 12);
const lines = (text: string) => (text ? text.split("\n") : []);

function Links({ value: all, onChange }: Props<GlossaryLink[]>) {
  const value = all.filter(isPicked);
  const typed = all.find((link) => !isPicked(link))?.table ?? "";
  const set = (picked: GlossaryLink[], table: string) =>
    onChange(table.trim() ? [...picked, { connection: "", table }] : picked);
  const names = useOperation("connections", {}).data?.map(({ name }) => name) ?? [];
  const tables = useQueries({
    queries: names.map((connection) => ({
      queryKey: ["tables", { connection }],
      queryFn: () => call("tables", { connection }),
      enabled: typed !== "",
    })),
  }).flatMap(
    ({ data }, index) =>
      data?.map((table) => ({ connection: names[index] ?? "", table: qualified(table) })) ?? [],
  );
  const linked = new Set(value.map(linkName));
  const found = typed.trim()
    ? createFilter(tables, linkName)(typed).filter((link) => !linked.has(linkName(link)))
    : [];
  const { onKeyDown, list } = useCompletions(
    "Tables",
    found.map(linkName).sort((a, b) => a.length - b.length),
    (choice) => set([...value, ...found.filter((link) => linkName(link) === choice)], ""),
  );
  return (
    <div className="stack tight">
      <TextField
        label="Linked tables"
        placeholder="Type a table's name to link it"
        value={typed}
        onChange={(text) => set(value, text)}
        onKeyDown={onKeyDown}
      />
      {list || (typed.trim() && <p className="muted small">No other table has that name.</p>)}
      {value.length > 0 && (
        <ul className="row wrap">
          {value.map((link) => (
            <li key={linkName(link)} className="term-link row">
              <code>{linkName(link)}</code>
              <IconButton
                label={`Unlink ${linkName(link)}`}
                icon={X}
                onClick={() => onChange(all.filter((other) => other !== link))}
              />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

function Formula({ links, value, onChange }: Props<string> & { links: GlossaryLink[] }) {
  const columns = useOperation("linked_columns", { links }).data;
  const filter = useMemo(() => createFilter(columns ?? [], String), [columns]);
  const field = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  const word = /[\p{L}\p{N}_]+$/u.exec(value.slice(0, caret))?.[0] ?? "";
  const isWhole = columns?.includes(word);
  const found = word && !isWhole ? filter(word).filter((column) => fold(column).startsWith(fold(word))) : [];
  const { onKeyDown, list } = useCompletions("Columns", found, (column) => {
    field.current?.setRangeText(column, caret - word.length, caret, "end");
    onChange(field.current?.value ?? value);
    setCaret(0);
  });
  return (
    <div className="stack tight">
      <TextArea
        ref={field}
        label="Formula"
        className="input mono"
        rows={2}
        spellCheck={false}
        placeholder="SUM(amount) WHERE status <> 'C'"
        value={value}
        onChange={(text) => {
          onChange(text);
          setCaret(field.current?.selectionStart ?? 0);
        }}
        onKeyDown={onKeyDown}
        onKeyUp={(event) => event.currentTarget.selectionStart !== caret && setCaret(0)}
        onClick={() => setCaret(0)}
        onBlur={() => setCaret(0)}
      />
      {list}
    </div>
  );
}
