import { expect, test } from "vitest";
import { coalesce } from "./coalesce";

test("a burst of calls during a run is answered by one more run", async () => {
  const endings: (() => void)[] = [];
  const run = coalesce(() => new Promise((end) => endings.push(end)));
  const first = run();
  await expect.poll(() => endings.length).toBe(1);

  const burst = Promise.all([run(), run(), run()]);
  endings[0]?.();
  await first;
  await expect.poll(() => endings.length).toBe(2);
  endings[1]?.();
  await burst;
  expect(endings).toHaveLength(2);
});

test("a failed run does not stop the next", async () => {
  let runs = 0;
  const run = coalesce(async () => {
    if (++runs === 1) throw new Error("first");
  });
  await expect(run()).rejects.toThrow("first");
  await run();
  expect(runs).toBe(2);
});
