import { SearchX, Table2 } from "lucide-react";
import { type KeyboardEvent, Suspense, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { type TableRow, useOperation } from "@/api";
import type { DatabaseProps } from "@/app/feature";
import { useIsAdministrator } from "@/app/parts";
import { navigate, openTable, useRoute } from "@/app/route";
import { ProgressPanel } from "@/features/analysis/ProgressPanel";
import {
  Button,
  counted,
  createFilter,
  DataGrid,
  deferred,
  Empty,
  formatNumber,
  isComposing,
  Loaded,
  qualified,
  qualifier,
  SearchBox,
  Toolbar,
  tableKey,
} from "@/kit";
import { ActionCard } from "./ActionCard";
import { narrowColumns, wideColumns } from "./columns";
import { type Filter, inListOrder, isIn, isSignalled } from "./groups";
import { SelectionMenu, UnavailableControls } from "./listControls";
import { changeKey, RankedChanges } from "./RankedChanges";

const TablePane = deferred(() => import("@/features/table/TablePane"));

export function TablesTab({ connection }: DatabaseProps) {
  const tables = useOperation("tables", { connection: connection.name });
  return <Loaded query={tables}>{(tables) => <Tables connection={connection} tables={tables} />}</Loaded>;
}

function Tables({ connection, tables }: DatabaseProps & { tables: TableRow[] }) {
  const administrator = useIsAdministrator();
  const [typed, setTyped] = useState("");
  const [chosenGroup, setGroup] = useState<Filter>();
  const [chosenKey, setChosenKey] = useState<string>();
  const [tickedKeys, setTickedKeys] = useState<ReadonlySet<string>>(new Set());
  const list = useRef<HTMLDivElement>(null);
  const focusList = useCallback(() => list.current?.querySelector<HTMLElement>("[role=grid]")?.focus(), []);

  const signalled = useMemo(() => tables.filter(isSignalled).length, [tables]);
  const counts = { ...connection.counts, signalled };
  // A filter whose last table has been dealt with would leave an empty list behind.
  if (chosenGroup && counts[chosenGroup] === 0) setGroup(undefined);
  const changes = useOperation("ranked_changes", { connection: connection.name }).data;
  const change = chosenKey ? changes?.find((change) => changeKey(change) === chosenKey) : undefined;
  const changed = useMemo(() => change && new Set(change.tables.map(tableKey)), [change]);
  const ordered = useMemo(() => inListOrder(tables), [tables]);
  const filter = useMemo(
    () => createFilter(ordered, (table) => `${qualified(table)} ${table.change_summary ?? ""}`),
    [ordered],
  );
  const shown = useMemo(
    () =>
      filter(typed).filter(
        (table) => (!chosenGroup || isIn(chosenGroup, table)) && (!changed || changed.has(tableKey(table))),
      ),
    [filter, typed, chosenGroup, changed],
  );
  const ticked = useMemo(
    () => (tickedKeys.size === 0 ? [] : ordered.filter((table) => tickedKeys.has(tableKey(table)))),
    [ordered, tickedKeys],
  );
  const wide = useMemo(() => wideColumns(tables), [tables]);
  const untick = () => setTickedKeys(new Set());
  const wanted = useRoute().table;
  const open =
    wanted && tables.find((row) => row.table === wanted.table && tableKey(row) === tableKey(wanted));
  // A table opened from a link or from quick open answers to the arrow keys and Escape too.
  useEffect(() => {
    if (wanted) focusList();
  }, [wanted, focusList]);
  const oneSchema = useMemo(() => new Set(tables.map(qualifier)).size <= 1, [tables]);

  function clearFilters() {
    setTyped("");
    setChosenKey(undefined);
    setGroup(undefined);
  }

  function closeOnEscape(event: KeyboardEvent) {
    if (open && event.key === "Escape" && !event.defaultPrevented && !isComposing(event.nativeEvent))
      closePane();
  }

  function closePane() {
    navigate({ connection: connection.name });
    focusList();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the controls inside
    <div className="tables-tab" onKeyDown={closeOnEscape}>
      <div className="tables-list fill" data-one-schema={oneSchema || undefined} ref={list}>
        {administrator && tables.length > 0 && (
          <div className="tables-top stack">
            <ActionCard
              connection={connection}
              counts={counts}
              shown={shown}
              ticked={ticked}
              group={chosenGroup}
              onGroup={setGroup}
              onStarted={untick}
            />
            <ProgressPanel connection={connection} tables={tables} />
            <RankedChanges changes={changes ?? []} chosen={change} onChoose={setChosenKey} />
          </div>
        )}
        <Toolbar>
          <SearchBox label="Filter tables" value={typed} onChange={setTyped} />
          <span className="tables-count muted small number" role="status">
            {shown.length < tables.length && `${formatNumber(shown.length)} of `}
            {counted(tables.length, "table")}
          </span>
          {ticked.length > 0 ? (
            <SelectionMenu connection={connection} ticked={ticked} onDone={untick} />
          ) : (
            administrator && (
              <UnavailableControls
                connection={connection}
                tables={tables}
                group={chosenGroup}
                onGroup={setGroup}
              />
            )
          )}
        </Toolbar>
        {shown.length > 0 ? (
          <DataGrid
            label="Tables"
            rows={shown}
            rowKey={tableKey}
            columns={open ? narrowColumns : wide}
            openKey={open && tableKey(open)}
            onOpen={(table) => openTable(connection.name, table)}
            ticks={administrator ? { keys: tickedKeys, onChange: setTickedKeys, name: qualified } : undefined}
          />
        ) : tables.length > 0 ? (
          <Empty
            icon={SearchX}
            title="No table matches"
            actions={<Button onClick={clearFilters}>Show all tables</Button>}
          />
        ) : (
          <Empty icon={Table2} title="No tables yet">
            {administrator
              ? "Grant this account SELECT on some tables, then press Check now."
              : "Tables show here once your administrator has analyzed and published them."}
          </Empty>
        )}
      </div>
      {open && (
        <aside className="tables-pane" aria-label="Table">
          <Suspense>
            <TablePane connection={connection} row={open} onClose={closePane} />
          </Suspense>
        </aside>
      )}
    </div>
  );
}
