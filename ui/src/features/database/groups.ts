import type { TableRow } from "@/api";

export const ACTION_GROUPS = ["schema_changed", "not_analyzed", "failed"] as const;

/** A state that has a count of its own, and by which the list can be filtered. */
type Group = (typeof ACTION_GROUPS)[number] | "unavailable";

export function groupOf({ included, state }: TableRow): Group | undefined {
  return !included || state === "analyzed" || state === "queued" || state === "analyzing" ? undefined : state;
}

/** Signals are about the rows, so a table can have them in any state. */
export type Filter = Group | "signalled";

export const isSignalled = (table: TableRow) => table.included && table.signals.length > 0;

export const isIn = (filter: Filter, table: TableRow) =>
  filter === "signalled" ? isSignalled(table) : groupOf(table) === filter;

export const needsAction = (table: TableRow) => ACTION_GROUPS.some((group) => group === groupOf(table));

export const canAnalyze = (table: TableRow) => table.included && table.state !== "unavailable";

/** What people used most comes first, then what breaks a term, what affects one, and what went wrong or changed. */
export function inListOrder(tables: readonly TableRow[]): TableRow[] {
  const rank = (table: TableRow) => {
    if (!table.included) return 3;
    if (table.impacts.length > 0) return table.impacts.some(({ broken }) => broken) ? -2 : -1;
    if (table.state === "unavailable") return 1;
    return table.change_summary || isSignalled(table) || table.failure || table.coverage === "unread" ? 0 : 2;
  };
  const uses = (table: TableRow) => (rank(table) <= 0 && table.uses) || 0;
  return tables.toSorted((a, b) => uses(b) - uses(a) || rank(a) - rank(b));
}
