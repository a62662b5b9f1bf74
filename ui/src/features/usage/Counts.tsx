import { type ReactNode, useState } from "react";
import { Button, formatNumber, Panel } from "@/kit";

const FIRST_ROWS = 8;
const MORE_ROWS = 100;

/** The top of a list, or nothing for an empty one. From its first column of numbers on, it is set to the right. */
export function Counts<Row>(props: {
  title: string;
  rows: readonly Row[];
  rowKey: (row: Row) => string;
  columns: Record<string, (row: Row) => ReactNode>;
}) {
  const { title, rows, rowKey } = props;
  const [shown, setShown] = useState(FIRST_ROWS);
  const [first] = rows;
  if (first === undefined) return null;
  const figuresFrom = Object.values(props.columns).findIndex((cell) => typeof cell(first) === "number");
  const columns = Object.entries(props.columns).map(([name, cell], place) => ({
    name,
    cell,
    className: place >= figuresFrom ? "number usage-figure" : undefined,
  }));
  const more = rows.length > shown && (
    <Button variant="quiet" onClick={() => setShown(shown + MORE_ROWS)}>
      Show more of {formatNumber(rows.length)}
    </Button>
  );
  return (
    <Panel title={title} actions={more}>
      <table className="plain-table">
        <thead>
          <tr>
            {columns.map(({ name, className }) => (
              <th key={name} className={className}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row) => (
            <tr key={rowKey(row)}>
              {columns.map(({ name, cell, className }) => {
                const value = cell(row);
                return (
                  <td key={name} className={className}>
                    {typeof value === "number" ? formatNumber(value) : value}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
