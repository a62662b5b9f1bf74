import { Play } from "lucide-react";
import { type GlossaryEntry, useAction } from "@/api";
import { chartOf } from "@/features/ask/chartOf";
import { Button, Chart, CodeBlock, Disclosure, ErrorNotice, formatNumber, Notice } from "@/kit";

/** Runs the formula as it is typed. A result goes as soon as the formula or its tables change. */
export function Trial({ entry }: { entry: GlossaryEntry }) {
  const trial = useAction("try_formula", { inlineError: true, stopsOnLeaving: true });
  if (!entry.formula?.trim()) return null;
  const tried = trial.variables?.entry;
  const isCurrent =
    tried?.formula === entry.formula && JSON.stringify(tried.links) === JSON.stringify(entry.links);
  const result = isCurrent ? trial.data : undefined;
  const total = result?.total.rows[0]?.[0] ?? null;
  const chart = result?.by_month && chartOf(result.by_month);
  return (
    <div className="stack tight">
      <div className="row wrap">
        <Button
          icon={Play}
          busy={trial.isPending}
          onStop={trial.stop}
          onClick={() => trial.mutate({ entry })}
        >
          Run formula
        </Button>
        {result && (
          <span role="status">
            In total: <strong>{total === null ? "no value" : readable(total)}</strong>
          </span>
        )}
      </div>
      <ErrorNotice error={isCurrent ? trial.error : null} />
      {result?.total.warnings.map((text) => (
        <Notice key={text} tone="warning">
          {text}
        </Notice>
      ))}
      {chart && <Chart chart={chart} />}
      {result?.by_month && (
        <Disclosure title="By month">
          <table className="plain-table">
            <tbody>
              {result.by_month.rows.map(([month, value]) => (
                <tr key={String(month)}>
                  <th scope="row">{month ?? "No date"}</th>
                  <td data-number>{value === null || value === undefined ? "no value" : readable(value)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Disclosure>
      )}
      {result && (
        <Disclosure title={`Query on ${result.connection}`}>
          <CodeBlock text={result.sql} />
        </Disclosure>
      )}
    </div>
  );
}

/** A decimal comes as text, and keeps every digit. */
const readable = (value: string | number | boolean) =>
  typeof value === "number" ? formatNumber(value) : String(value);
