// The window's rows of docs/performance.md: `scripts/bench window`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { expect, test, vi } from "vitest";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { type AppWindow, built, openWindow, tablekeep } from "./window";

const STARTS = 7;
const TYPED = [..."orders_0999", ...Array<string>(11).fill(Key.BACK_SPACE)];

/** From the page's performance entries, as milliseconds of the wall clock. */
const READ_START = `
  const [list] = performance.getEntriesByName("Tables painted");
  const [page] = performance.getEntriesByType("navigation");
  return list && [page.domInteractive, list.startTime].map((time) => performance.timeOrigin + time);`;

/** A task queued from an animation frame runs once that frame is painted. */
const TIME_KEYS = `
  window.keyTimes = [];
  addEventListener("keydown", () => {
    const pressed = performance.now();
    addEventListener("input", () =>
      requestAnimationFrame(() => setTimeout(() => keyTimes.push(performance.now() - pressed))), { once: true });
  }, true);`;

const TIME_FRAMES = `
  const [pixels, done] = arguments;
  const [grid, times] = [document.querySelector("[role=grid]"), []];
  requestAnimationFrame(function frame() {
    grid.scrollTop += pixels;
    if (times.push(performance.now()) <= 200) requestAnimationFrame(frame);
    else done(times.slice(1).map((time, index) => time - times[index]));
  });`;

/** Starts the window through a shell that notes the time just before it becomes the program. */
async function start(home: string) {
  const note = join(temporaryFolder(), "started");
  const args = ["-c", 'date +%s%3N > "$0"; exec "$1"', note, built("tablekeep-desktop")];
  const window = await openWindow(home, { binary: "/bin/sh", args });
  const times = await vi.waitUntil(() => window.driver.executeScript<[number, number] | null>(READ_START), {
    timeout: 60_000,
    interval: 500,
  });
  const started = Number(readFileSync(note, "utf8"));
  return { window, page: times[0] - started, list: times[1] - started };
}

async function timeKeys({ driver }: AppWindow): Promise<number[]> {
  const times = () => driver.executeScript<number[]>("return keyTimes");
  await driver.executeScript(`document.querySelector(".toolbar input").focus(); ${TIME_KEYS}`);
  for (const [index, key] of TYPED.entries()) {
    await driver.actions().sendKeys(key).perform();
    await expect.poll(times).toHaveLength(index + 1);
  }
  return times();
}

function percentile(times: number[], share: number): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1] ?? Number.NaN;
}

const ms = (time: number) => `${time.toFixed(0)} ms`;
const target = (words: string, isMet: boolean) => (isMet ? words : `${words}, **missed**`);
const row = (...cells: string[]) => `| ${cells.join(" | ")} |  |`;

test("the window with 10,000 tables", async () => {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  database.sql(`SELECT format('CREATE TABLE orders_%s (id int, amount int)', to_char(n, 'FM00000'))
    FROM generate_series(1, 10000) n \\gexec`);
  await tablekeep(home, "connection", "add", "big", database.url);

  // The first start fills the system's caches, and serves for the measures that need an open window.
  const { window } = await start(home);
  await window.sees("10,000 tables");
  const keys = await timeKeys(window);
  const frames = (pixels: number) => window.driver.executeAsyncScript<number[]>(TIME_FRAMES, pixels);
  await window.driver.manage().setTimeouts({ script: 120_000 });
  const [still, slow, fast] = [await frames(0), await frames(64), await frames(1000)];
  await window.close();

  const starts = [];
  while (starts.length < STARTS) {
    const started = await start(home);
    await started.window.close();
    starts.push(started);
  }
  const [page, list] = [starts.map(({ page }) => page), starts.map(({ list }) => list)];
  const [empty, usable, key] = [percentile(page, 0.5), percentile(list, 0.5), percentile(keys, 0.95)];
  const scrolling = (pace: string, times: number[]) =>
    row(
      `Window: frame while scrolling ${pace}, 95%`,
      ms(percentile(times, 0.95)),
      `at rest: ${ms(percentile(still, 0.95))}`,
      `median ${ms(percentile(times, 0.5))}`,
      "",
    );
  const rows = [
    row(
      "Window: start to the painted list of 10,000 tables",
      ms(usable),
      `to its empty page: ${ms(empty)}`,
      `${(usable / empty).toFixed(2)}×`,
      target("≤ 1.5×", usable <= 1.5 * empty),
    ),
    row(
      "Window: key in the filter to the painted list, 95%",
      ms(key),
      "",
      `median ${ms(percentile(keys, 0.5))}`,
      target("≤ 50 ms", key <= 50),
    ),
    scrolling("2 rows a frame", slow),
    scrolling("a screen a frame", fast),
  ];
  process.stdout.write(`\n${rows.join("\n")}\n\n`);
});
