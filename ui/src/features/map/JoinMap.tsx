import { Network } from "lucide-react";
import { useMemo, useState } from "react";
import { type JoinRow, type TableRow, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import {
  type Column,
  createFilter,
  DataGrid,
  Empty,
  Loaded,
  qualified,
  qualifier,
  SearchBox,
  SelectField,
  TableLabel,
  Toolbar,
  tableKey,
} from "@/kit";
import { Canvas } from "./Canvas";
import { graphAround } from "./graph";
import { Neighbours } from "./Neighbours";
import "./map.css";

const columns: Column<TableRow>[] = [
  { title: "Table", width: "minmax(0, 1fr)", cell: (table) => <TableLabel name={table} /> },
];

export default function JoinMap({ connection: { name } }: DatabaseProps) {
  const tables = useOperation("tables", { connection: name });
  const joins = useOperation("connection_joins", { connection: name });
  return (
    <Loaded query={tables}>
      {(tables) => (
        <Loaded query={joins}>{(joins) => <Explorer connection={name} all={tables} joins={joins} />}</Loaded>
      )}
    </Loaded>
  );
}

function Explorer({ connection, all, joins }: { connection: string; all: TableRow[]; joins: JoinRow[] }) {
  const [typed, setTyped] = useState("");
  const [focusId, setFocus] = useState<number>();
  const [chosenSchema, setSchema] = useState<string>();
  const tables = useMemo(() => all.filter((table) => table.included && table.analyzed_at), [all]);
  const schemas = useMemo(() => [...new Set(tables.map(qualifier))], [tables]);
  const focus = tables.find((table) => table.id === focusId);
  const schema = focus ? qualifier(focus) : (schemas.find((name) => name === chosenSchema) ?? schemas[0]);
  const graph = useMemo(
    () =>
      graphAround(
        (table) => (focus ? table === focus : qualifier(table) === schema),
        tables,
        joins,
        (table) => (qualifier(table) === schema ? table.table : qualified(table)),
      ),
    [tables, joins, focus, schema],
  );
  const filter = useMemo(() => createFilter(tables, qualified), [tables]);
  const found = useMemo(
    () => filter(typed).filter((table) => typed || qualifier(table) === schema),
    [filter, typed, schema],
  );
  if (schema === undefined) {
    return (
      <Empty icon={Network} title="No table has a card yet">
        Analyze some tables, and their joins show here.
      </Empty>
    );
  }
  return (
    <div className="join-map">
      <div className="fill">
        <Canvas graph={graph} focus={focus?.id} onFocus={setFocus} />
        <p className="map-legend muted small">
          A dashed join is inferred. 1 and n mark its one and its many side. Tables with no join are in the
          list only.
        </p>
      </div>
      <aside className="map-side" aria-label="Tables on the map">
        {focus ? (
          <Neighbours
            connection={connection}
            table={focus}
            joins={graph.edges.flatMap(({ join }) => join ?? [])}
            onFocus={setFocus}
          />
        ) : (
          <>
            {schemas.length > 1 && (
              <SelectField
                label="Schema"
                value={schema}
                onChange={setSchema}
                choices={schemas.map((name) => [name, name.slice(0, -1)] as const)}
              />
            )}
            <Toolbar>
              <SearchBox label="Find a table" value={typed} onChange={setTyped} />
            </Toolbar>
            <DataGrid
              label="Tables"
              rows={found}
              rowKey={tableKey}
              columns={columns}
              onOpen={(table) => setFocus(table.id)}
            />
          </>
        )}
      </aside>
    </div>
  );
}
