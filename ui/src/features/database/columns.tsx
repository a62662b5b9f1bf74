import { EyeOff } from "lucide-react";
import type { TableKind, TableRow } from "@/api";
import { Ago, Badge, type Column, StateBadge, TableLabel } from "@/kit";

export const kindNames: Record<TableKind, string> = {
  table: "Table",
  partitioned: "Partitioned table",
  view: "View",
  materialized_view: "Materialized view",
  foreign: "Foreign table",
};

export function TableBadge({ table }: { table: TableRow }) {
  return table.included ? <StateBadge state={table.state} /> : <Badge icon={EyeOff}>Left out</Badge>;
}

function remarks(table: TableRow): string {
  const unchecked = table.values_not_checked && "Values not checked";
  return [table.failure, table.change_summary, unchecked].filter(Boolean).join(" · ");
}

const name: Column<TableRow> = {
  title: "Table",
  width: "minmax(0, 3fr)",
  cell: (table) => (
    <>
      <TableLabel name={table} />{" "}
      {table.kind !== "table" && <span className="table-kind muted small">{kindNames[table.kind]}</span>}
    </>
  ),
};

export const narrowColumns: Column<TableRow>[] = [
  name,
  { title: "State", width: "146px", cell: (table) => <TableBadge table={table} /> },
];

const details: Column<TableRow> = {
  title: "Details",
  width: "minmax(0, 4fr)",
  cell: (table) => <span title={remarks(table)}>{remarks(table)}</span>,
};

const analyzed: Column<TableRow> = {
  title: "Analyzed",
  width: "96px",
  cell: ({ analyzed_at }) => (
    <span className="muted">{analyzed_at ? <Ago at={analyzed_at} /> : "Never"}</span>
  ),
};

/** While no table has details, long names get their room. */
export function wideColumns(tables: TableRow[]): Column<TableRow>[] {
  return [...narrowColumns, ...(tables.some(remarks) ? [details] : []), analyzed];
}
