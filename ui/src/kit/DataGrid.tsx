// biome-ignore-all lint/a11y: the grid holds the focus and handles the keys, and points at a row by aria-activedescendant
import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, memo, type ReactNode, useEffect, useId, useMemo, useRef, useState } from "react";
import { useReveal } from "./useReveal";
import "./DataGrid.css";

const ROW_HEIGHT = 32;

export interface Column<Row> {
  title: string;
  /** A CSS grid track, as in "120px" or "minmax(0, 1fr)". */
  width: string;
  cell: (row: Row) => ReactNode;
}

interface Ticks<Row> {
  keys: ReadonlySet<string>;
  onChange: (keys: Set<string>) => void;
  /** Names a row's checkbox for screen readers. */
  name: (row: Row) => string;
}

interface DataGridProps<Row> {
  label: string;
  rows: readonly Row[];
  /** Must be the same function from one render to the next. */
  rowKey: (row: Row) => string;
  columns: Column<Row>[];
  /** The row that is open beside the grid. While there is one, it follows the arrow keys. */
  openKey?: string;
  onOpen?: (row: Row) => void;
  /** Adds checkboxes: Space ticks a row, Shift-click a range and Ctrl/Cmd-A every row. */
  ticks?: Ticks<Row>;
}

function RowCells<Row>({ row, columns }: { row: Row; columns: Column<Row>[] }): ReactNode {
  return columns.map((column) => (
    <div key={column.title} role="gridcell" className="truncate">
      {column.cell(row)}
    </div>
  ));
}

/** Scrolling renders only the rows that come into sight. */
const Cells = memo(RowCells) as typeof RowCells;

/** A list of any length, of which only the rows in sight are rendered. */
export function DataGrid<Row>({ label, rows, rowKey, columns, openKey, onOpen, ticks }: DataGridProps<Row>) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const keys = useMemo(() => rows.map(rowKey), [rows, rowKey]);
  const [movedTo, setMovedTo] = useState<string>();
  const cursor = Math.max(keys.indexOf(openKey ?? movedTo ?? ""), 0);
  const tickedKeys = ticks?.keys;
  const ticked = useMemo(
    () => (tickedKeys?.size ? keys.filter((key) => tickedKeys.has(key)).length : 0),
    [keys, tickedKeys],
  );
  const lastTicked = useRef<string>(undefined);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
  });

  useReveal(virtual, openKey === undefined ? -1 : keys.indexOf(openKey));

  function tick(range: string[], on: boolean) {
    const next = new Set(ticks?.keys);
    for (const key of range) on ? next.add(key) : next.delete(key);
    ticks?.onChange(next);
  }

  function toggle(index: number, extend: boolean) {
    const key = keys[index] ?? "";
    const anchor = extend ? keys.indexOf(lastTicked.current ?? key) : -1;
    const from = anchor < 0 ? index : anchor;
    tick(keys.slice(Math.min(from, index), Math.max(from, index) + 1), !ticks?.keys.has(key));
    lastTicked.current = key;
  }

  function moveTo(wanted: number, open: boolean) {
    const index = Math.min(Math.max(wanted, 0), rows.length - 1);
    const row = rows[index];
    if (row === undefined) return;
    setMovedTo(keys[index]);
    virtual.scrollToIndex(index);
    if (open) onOpen?.(row);
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    if (event.target !== event.currentTarget) return;
    const page = Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 1;
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: rows.length,
      Home: -rows.length,
    };
    const step = steps[event.key];
    if (step !== undefined) moveTo(cursor + step, openKey !== undefined);
    else if (event.key === "Enter") moveTo(cursor, true);
    else if (ticks && event.key === " ") toggle(cursor, event.shiftKey);
    else if (ticks && event.key === "a" && (event.ctrlKey || event.metaKey)) tick(keys, ticked < keys.length);
    else return;
    event.preventDefault();
  }

  const inSight = virtual.getVirtualItems();
  const hasRows = inSight.length > 0;
  // The window's benchmark reads this mark.
  useEffect(() => {
    if (hasRows) requestAnimationFrame(() => setTimeout(() => performance.mark(`${label} painted`)));
  }, [hasRows, label]);
  const gridTemplateColumns = `${ticks ? "28px " : ""}${columns.map((column) => column.width).join(" ")}`;
  return (
    <div
      ref={scroller}
      className="data-grid scroll"
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={inSight.some(({ index }) => index === cursor) ? `${id}-${cursor}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div role="rowgroup" style={{ height: virtual.getTotalSize() }}>
        <div
          role="row"
          aria-rowindex={1}
          className="data-grid-head"
          style={{ gridTemplateColumns, height: ROW_HEIGHT }}
        >
          {ticks && (
            <div role="columnheader" className="data-grid-tick">
              <span className="unseen">Selected</span>
              <input
                type="checkbox"
                tabIndex={-1}
                aria-label="Select all"
                checked={ticked > 0 && ticked === keys.length}
                ref={(box) => {
                  if (box) box.indeterminate = ticked > 0 && ticked < keys.length;
                }}
                onChange={() => tick(keys, ticked < keys.length)}
              />
            </div>
          )}
          {columns.map((column) => (
            <div key={column.title} role="columnheader" className="truncate">
              {column.title}
            </div>
          ))}
        </div>
        {inSight.map(({ index, start }) => {
          const row = rows[index] as Row;
          const key = keys[index] as string;
          return (
            <div
              key={key}
              id={`${id}-${index}`}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={ticks ? ticks.keys.has(key) : key === openKey}
              data-open={key === openKey || undefined}
              data-cursor={index === cursor || undefined}
              className="data-grid-row"
              style={{ gridTemplateColumns, height: ROW_HEIGHT, top: start }}
              onClick={() => moveTo(index, true)}
            >
              {ticks && (
                <div
                  role="gridcell"
                  className="data-grid-tick"
                  onClick={(event) => {
                    event.stopPropagation();
                    toggle(index, event.shiftKey);
                    setMovedTo(key);
                    scroller.current?.focus();
                  }}
                >
                  <input
                    type="checkbox"
                    tabIndex={-1}
                    aria-label={`Select ${ticks.name(row)}`}
                    checked={ticks.keys.has(key)}
                    readOnly
                  />
                </div>
              )}
              <Cells row={row} columns={columns} />
            </div>
          );
        })}
      </div>
    </div>
  );
}
