import { expect, test } from "vitest";
import type { SqlResult } from "@/api";
import { chartOf } from "./chartOf";

function chart(rows: SqlResult["rows"], rest: Partial<SqlResult> = {}) {
  const plain = { truncated: false, masked: false, warnings: [], personal: [] };
  return chartOf({ columns: ["label", "total"], numeric: [false, true], rows, ...plain, ...rest });
}
const counting = (...labels: string[]) => labels.map((label, place) => [label, `${place}.50`]);

test("dates make a line in their order, and other labels make bars", () => {
  const line = chart(counting("202603", "202601", "202602"));
  expect(line?.kind).toBe("line");
  expect(line?.points.map(({ value }) => value)).toEqual([1.5, 2.5, 0.5]);
  expect(chart(counting("Web", "App"))?.kind).toBe("bars");
});

test("a chart that would mislead is left out", () => {
  expect(chart(counting("Web"))).toBeNull();
  expect(chart(counting("Web", "Web"))).toBeNull();
  expect(chart([...counting("Web"), ["App", null]])).toBeNull();
  expect(chart(counting("Web", "App"), { truncated: true })).toBeNull();
  expect(chart(counting("Web", "App"), { columns: ["label", "store_id"] })).toBeNull();
});
