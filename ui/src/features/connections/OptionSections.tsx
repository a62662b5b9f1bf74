import { useState } from "react";
import type { ConnectionOptions, EngineForm } from "@/api";
import {
  Checkbox,
  counted,
  Disclosure,
  FieldRow,
  formatNumber,
  NumberField,
  SelectField,
  TextArea,
  TextField,
} from "@/kit";

const INTERVALS = [60, 300, 900, 3600, 6 * 3600, 86_400, 7 * 86_400];
const GIGABYTE = 1e9;
const UNITS = [
  [86_400, "day"],
  [3600, "hour"],
  [60, "minute"],
] as const;

function every(seconds: number): string {
  const [size, unit] = UNITS.find(([size]) => seconds % size === 0) ?? [1, "second"];
  return `Every ${seconds === size ? unit : counted(seconds / size, unit)}`;
}

export function OptionSections(props: {
  engine: EngineForm;
  options: ConnectionOptions;
  onChange: (options: ConnectionOptions) => void;
}) {
  const { engine, options } = props;
  const update = (change: Partial<ConnectionOptions>) => props.onChange({ ...options, ...change });
  // The command can set any interval, and the form has to be able to keep it.
  const [intervals] = useState(() =>
    [...new Set([...INTERVALS, options.interval_seconds, options.values_interval_seconds])].sort(
      (a, b) => a - b,
    ),
  );
  const isBilled = engine.sections.includes("billing");
  return (
    <>
      <Disclosure title="Checks and tables" status={every(options.interval_seconds)}>
        <SelectField
          label="Check for changes"
          choices={intervals.map((seconds) => [seconds, every(seconds)])}
          value={options.interval_seconds}
          onChange={(interval_seconds) => update({ interval_seconds })}
        />
        {isBilled && (
          <SelectField
            label="Read the tables' values"
            hint="Scans are billed. In between, a check reads only the catalog."
            choices={intervals.map((seconds) => [seconds, every(seconds)])}
            value={options.values_interval_seconds}
            onChange={(values_interval_seconds) => update({ values_interval_seconds })}
          />
        )}
        <FieldRow>
          <Lines
            label="Include"
            hint="A pattern a line, as in sales.* or ORD_*. Empty means every table."
            value={options.include}
            onChange={(include) => update({ include })}
          />
          <Lines
            label="Leave out"
            hint="These tables keep their cards, but a model cannot use them."
            value={options.exclude}
            onChange={(exclude) => update({ exclude })}
          />
        </FieldRow>
      </Disclosure>
      <Disclosure
        title="Queries and limits"
        status={`Scans up to ${formatNumber(options.scan_budget || 0)} rows a table`}
      >
        <FieldRow>
          <NumberField
            label="Scan budget (rows)"
            min={0}
            value={options.scan_budget}
            onChange={(scan_budget) => update({ scan_budget })}
          />
          {isBilled && (
            <NumberField
              label="Scan budget (GB)"
              min={0}
              step="any"
              value={options.scan_bytes / GIGABYTE}
              onChange={(size) => update({ scan_bytes: Math.round(size * GIGABYTE) })}
            />
          )}
          <NumberField
            label="Connections at once"
            max={32}
            value={options.max_connections}
            onChange={(max_connections) => update({ max_connections })}
          />
        </FieldRow>
        <FieldRow>
          <NumberField
            label="Statement timeout (s)"
            value={options.statement_timeout_seconds}
            onChange={(statement_timeout_seconds) => update({ statement_timeout_seconds })}
          />
          <NumberField
            label="Connect timeout (s)"
            value={options.connect_timeout_seconds}
            onChange={(connect_timeout_seconds) => update({ connect_timeout_seconds })}
          />
        </FieldRow>
        {engine.sections.includes("time_zone") && (
          <TextField
            label="Time zone"
            placeholder="The server's own"
            hint="Queries run in it, and the model is told. For example Asia/Seoul."
            value={options.time_zone ?? ""}
            onChange={(zone) => update({ time_zone: zone || null })}
          />
        )}
        <Lines
          label="Extra functions that a model's SQL may call"
          hint="A name a line. Add only functions that change nothing."
          value={options.allowed_functions}
          onChange={(allowed_functions) => update({ allowed_functions })}
        />
        <Checkbox
          label="Show people's names over MCP"
          hint="The host's model gets them. Secrets, id numbers, emails and phones stay masked."
          value={options.show_names}
          onChange={(show_names) => update({ show_names })}
        />
      </Disclosure>
    </>
  );
}

function Lines(props: { label: string; hint: string; value: string[]; onChange: (lines: string[]) => void }) {
  const [text, setText] = useState(props.value.join("\n"));
  function change(typed: string) {
    setText(typed);
    props.onChange(
      typed
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    );
  }
  return (
    <TextArea
      label={props.label}
      hint={props.hint}
      rows={2}
      spellCheck={false}
      value={text}
      onChange={change}
    />
  );
}
