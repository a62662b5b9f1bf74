import { expect, test } from "vitest";
import { diffRows } from "./diff";

test("values added to and removed from one column share a row", () => {
  const rows = diffRows(
    [
      { kind: "values_added", column: "STATUS", values: ["R", ""] },
      { kind: "values_removed", column: "STATUS", values: ["C"] },
    ],
    () => ["A", "B", "C"],
  );
  expect(rows).toEqual([
    {
      column: "STATUS",
      what: "values",
      before: { same: "A, B", differs: "C" },
      after: { same: "A, B", differs: "R, ''" },
    },
  ]);
});

test("each group of a code table has its own row", () => {
  const rows = diffRows(
    [
      { kind: "values_added", column: "CD", values: ["R"], group: "ORD" },
      { kind: "values_added", column: "CD", values: ["X"], group: "PAY" },
    ],
    (_, group) => (group === "ORD" ? ["A"] : ["K"]),
  );
  expect(rows.map(({ what, after }) => [what, after.same, after.differs])).toEqual([
    ["values in ORD", "A", "R"],
    ["values in PAY", "K", "X"],
  ]);
});
