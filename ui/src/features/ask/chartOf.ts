import type { SqlResult } from "@/api";

const MOST_BARS = 20;
const MOST_POINTS = 400;
const DATE = /^(19|20)\d\d([-/]?\d\d){0,2}([ T].*)?$/;
const KEY = /(^|_)(id|no|cd|code)$/i;

export interface ChartData {
  kind: "bars" | "line";
  title: string;
  /** `text` is the value exactly as the database gave it. */
  points: { label: string; value: number; text: string }[];
}

/** A chart fits where the first column names each row once, and a later one measures it. */
export function chartOf({ columns, rows, numeric, truncated, masked }: SqlResult): ChartData | null {
  const measure = columns.findIndex((name, place) => place > 0 && numeric[place] && !KEY.test(name));
  if (measure < 0 || truncated || masked || rows.length < 2 || rows.length > MOST_POINTS) return null;
  const named = numeric.findIndex((isNumber, place) => !isNumber && place < measure);
  const label = KEY.test(columns[0] ?? "") && named > 0 ? named : 0;
  const points = rows.map((row) => ({
    label: String(row[label]),
    value: Number(row[measure] ?? Number.NaN),
    text: String(row[measure]),
  }));
  const labels = new Set(points.map((point) => point.label));
  if (labels.size < points.length || points.some(({ value }) => !Number.isFinite(value))) return null;
  const title = `${columns[measure]} by ${columns[label]}`;
  if (points.length > 2 && !KEY.test(columns[label] ?? "") && points.every((point) => DATE.test(point.label)))
    return { kind: "line", title, points: points.sort((a, b) => (a.label < b.label ? -1 : 1)) };
  return points.length <= MOST_BARS ? { kind: "bars", title, points } : null;
}
