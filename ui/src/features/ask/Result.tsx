import { BadgeCheck, EyeOff } from "lucide-react";
import { useState } from "react";
import type { SqlResult } from "@/api";
import { Badge, Button, formatNumber, Notice } from "@/kit";
import "./ask.css";

const PAGE = 100;

/** What the review says of a result: its warnings, its notes, and the terms that it follows. */
export function Findings({ result: { warnings, findings, definitions } }: { result: SqlResult }) {
  const followed = definitions.filter((term) => term.followed);
  return (
    <>
      {warnings.map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
      {findings
        .filter(({ severity }) => severity === "note")
        .map(({ message }) => (
          <Notice key={message}>{message}</Notice>
        ))}
      {followed.length > 0 && (
        <div className="row wrap">
          {followed.map(({ term }) => (
            <Badge key={term} tone="good" icon={BadgeCheck}>
              Follows {term}
            </Badge>
          ))}
        </div>
      )}
    </>
  );
}

/** A real table, unlike the kit's grid, so that cells can be selected and any number of columns scrolls. */
export function Grid(props: { result: Pick<SqlResult, "columns" | "rows" | "numeric" | "personal"> }) {
  const { columns, rows, numeric, personal } = props.result;
  const [shown, setShown] = useState(PAGE);
  const places = [...columns.keys()];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: WebKit scrolls by keyboard only what has the focus
    <div className="result-grid" tabIndex={0}>
      <table className="plain-table">
        <thead>
          <tr>
            {places.map((place) => (
              <th key={place} data-number={numeric[place] || undefined}>
                {columns[place]} {personal[place] && <EyeOff role="img" aria-label="Masked for the model" />}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.slice(0, shown).entries()].map(([number, row]) => (
            <tr key={number}>
              {places.map((place) => (
                <td key={place} data-number={numeric[place] || undefined}>
                  {row[place]?.toString() ?? <i className="muted">null</i>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {shown < rows.length && (
        <Button variant="quiet" onClick={() => setShown(shown * 2)}>
          Show {formatNumber(Math.min(shown, rows.length - shown))} more
        </Button>
      )}
    </div>
  );
}
