import type { Cardinality, JoinRow, TableRow } from "@/api";

export interface MapNode {
  /** A table's id, or a term's name. */
  id: number | string;
  label: string;
  /** Absent for a term. */
  table?: TableRow;
}

export interface MapEdge {
  from: MapNode["id"];
  to: MapNode["id"];
  /** Absent for the line from a changed table to a term that the change reaches. */
  join?: JoinRow;
}

export interface Graph {
  nodes: MapNode[];
  edges: MapEdge[];
}

/** What stands at the two ends of a join's line. */
export const ends: Record<Cardinality, [string, string]> = {
  one_to_one: ["1", "1"],
  many_to_one: ["n", "1"],
  one_to_many: ["1", "n"],
  many_to_many: ["n", "n"],
};

/**
 * The chosen tables, those that they join to, and the terms that a change of any of them reaches. Beside joined
 * tables, those with no line are left out: they would drift outwards, and shrink the rest to dots.
 */
export function graphAround(
  isChosen: (table: TableRow) => boolean,
  tables: readonly TableRow[],
  joins: readonly JoinRow[],
  label: (table: TableRow) => string,
): Graph {
  const chosen = new Set(tables.filter(isChosen).map((table) => table.id));
  const listed = new Set(tables.map((table) => table.id));
  const edges: MapEdge[] = joins
    .filter((join) => listed.has(join.table_id) && listed.has(join.target_id))
    .filter((join) => chosen.has(join.table_id) || chosen.has(join.target_id))
    .map((join) => ({ from: join.table_id, to: join.target_id, join }));
  const joined = new Set(edges.flatMap(({ from, to }) => [from, to]));
  const standsAlone = (table: TableRow) => joined.size === 0 || table.affected_terms.length > 0;
  const shown = tables.filter(
    (table) => joined.has(table.id) || (chosen.has(table.id) && standsAlone(table)),
  );
  const reached = shown.flatMap((table) =>
    table.affected_terms.map((term) => ({ from: table.id, to: term })),
  );
  const terms = [...new Set(reached.map(({ to }) => to))];
  return {
    nodes: [
      ...shown.map((table) => ({ id: table.id, label: label(table), table })),
      ...terms.map((term) => ({ id: term, label: term })),
    ],
    edges: [...edges, ...reached],
  };
}
