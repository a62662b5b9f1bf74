import { Fragment } from "react";
import type { FilterKind, KeyEvidence, StatedFilter } from "@/api";
import type { TableProps } from "@/app/feature";
import { CodeBlock, Section } from "@/kit";

const evidence: Record<KeyEvidence, string> = {
  declared: "The database declares this key.",
  all_rows: "No key is declared. This held for all rows at the analysis.",
  sample: "No key is declared. This was seen in a sample, and is not proved.",
};

const rowsKept: Record<FilterKind, string> = {
  soft_delete: "Deleted rows stay in the table. Live rows have",
  in_use: "Rows in use have",
  current_version: "The current one has",
};

function Names({ names }: { names: string[] }) {
  return names.map((name, place) => (
    <Fragment key={name}>
      {place > 0 && (place === names.length - 1 ? " and " : ", ")}
      <code>{name}</code>
    </Fragment>
  ));
}

function Filter({ filter }: { filter: StatedFilter }) {
  return (
    <p className="prose">
      {filter.versions_of.length > 0 && (
        <>
          Rows are versions of <Names names={filter.versions_of} />.{" "}
        </>
      )}
      {rowsKept[filter.kind]} <code>{filter.sql}</code>.
    </p>
  );
}

export default function Rows({ detail }: TableProps) {
  if (!detail.view) return null;
  const { row_key, filters, snapshot, view_sql } = detail.view.facts;
  if (!row_key && filters.length === 0 && !snapshot && !view_sql) return null;
  return (
    <Section title="Rows">
      {row_key && (
        <p className="prose">
          One row per <Names names={row_key.columns} />.{" "}
          <span className="muted">{evidence[row_key.evidence]}</span>
        </p>
      )}
      {filters.map((filter) => (
        <Filter key={filter.column} filter={filter} />
      ))}
      {snapshot && (
        <p className="prose">
          A snapshot for each <code>{snapshot.date}</code>.{" "}
          {snapshot.balances.length > 0 ? (
            <>
              Sum <Names names={snapshot.balances} />
            </>
          ) : (
            "Count its rows"
          )}{" "}
          within one date only.
        </p>
      )}
      {view_sql && <CodeBlock text={view_sql} />}
    </Section>
  );
}
