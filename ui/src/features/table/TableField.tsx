import { useId, useMemo } from "react";
import type { TableRow } from "@/api";
import { createFilter, qualified, TextField } from "@/kit";

const SUGGESTED = 50;

interface Props {
  label: string;
  hint: string;
  /** Those to suggest. */
  tables: TableRow[];
  value: string;
  onChange: (typed: string) => void;
}

export function TableField({ tables, ...field }: Props) {
  const suggestions = useId();
  const matching = useMemo(() => createFilter(tables, qualified), [tables])(field.value);
  return (
    <>
      <TextField list={suggestions} {...field} />
      <datalist id={suggestions}>
        {matching.slice(0, SUGGESTED).map((row) => (
          <option key={row.id} value={qualified(row)} />
        ))}
      </datalist>
    </>
  );
}
