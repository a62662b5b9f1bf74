import { expect, test } from "vitest";
import { lookOf } from "./runs";

test("a finished run is green only if no table failed", () => {
  const finished = (done: number, failed: number) => lookOf({ status: "finished", done, failed });
  expect(finished(3, 0)).toMatchObject({ label: "Finished", tone: "good" });
  expect(finished(2, 1)).toMatchObject({ label: "Some failed", tone: "warning" });
  expect(finished(0, 3)).toMatchObject({ label: "Failed", tone: "danger" });
  expect(lookOf({ status: "cancelled", done: 0, failed: 1 }).label).toBe("Cancelled");
});
