import { CircleHelp, EyeOff } from "lucide-react";
import type { Coverage, TableKind, TableRow } from "@/api";
import {
  Ago,
  Badge,
  type Column,
  counted,
  dataSignal,
  type Look,
  qualified,
  StateBadge,
  TableLabel,
  tableStates,
} from "@/kit";
import { byGravity } from "./impacts";

export const kindNames: Record<TableKind, string> = {
  table: "Table",
  partitioned: "Partitioned table",
  view: "View",
  materialized_view: "Materialized view",
  foreign: "Foreign table",
};

/** The one thing to say of a table's condition. */
export function tableLook({ included, state, signals, coverage }: TableRow): Look {
  if (!included) return { label: "Left out", icon: EyeOff, tone: "neutral" };
  if (state !== "analyzed") return tableStates[state];
  if (signals.length > 0) return dataSignal;
  if (coverage === "whole") return tableStates.analyzed;
  return coverage === "unread"
    ? { label: "Not checked", icon: CircleHelp, tone: "warning" }
    : { label: "Partly checked", icon: CircleHelp, tone: "neutral" };
}

export function TableBadge({ table }: { table: TableRow }) {
  const look = tableLook(table);
  if (look === tableStates[table.state]) return <StateBadge state={table.state} />;
  return (
    <Badge icon={look.icon} tone={look.tone}>
      {look.label}
    </Badge>
  );
}

const doubts: Record<Coverage, string> = {
  whole: "",
  partial: "Too large to scan: rare new codes may be missed",
  unread: "Values not checked",
};

function remarks(table: TableRow): string {
  const unchecked = table.included && table.coverage && doubts[table.coverage];
  const signals = table.signals.map((signal) => signal.message);
  const impacts = byGravity(table.impacts).map(
    ({ verb, own }) => `${verb} ${own.map(({ name }) => name).join(", ")}`,
  );
  const instead = table.use_instead && `Use ${qualified(table.use_instead)} instead`;
  const uses = table.included && table.uses && counted(table.uses, "recent use");
  return [uses, instead, ...impacts, table.failure, table.change_summary, ...signals, unchecked]
    .filter(Boolean)
    .join(" · ");
}

const name: Column<TableRow> = {
  title: "Table",
  width: "minmax(0, 3fr)",
  cell: (table) => (
    <>
      <TableLabel name={table} />{" "}
      {table.deprecated && <span className="table-kind muted small">Deprecated </span>}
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
