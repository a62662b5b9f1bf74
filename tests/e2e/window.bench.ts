// The window's rows of docs/performance.md: `scripts/bench window`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { expect, test, vi } from "vitest";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { type AppWindow, built, startWindow, tablekeep } from "./window";

const STARTS = 7;
const AT_REST_MS = 2000;
const TYPED = [..."orders_0999", ...Array<string>(11).fill(Key.BACK_SPACE)];

/** When the page made that mark, in milliseconds of the wall clock. */
const READ_MARK = `
  const [mark] = performance.getEntriesByName(arguments[0]);
  return mark && Math.round(performance.timeOrigin + mark.startTime);`;

const CLICK_CONNECTION = `
  const now = Math.round(performance.timeOrigin + performance.now());
  document.querySelector(".sidebar-connections button").click();
  return now;`;

/** A task queued from an animation frame runs once that frame is painted. */
const TIME_KEYS = `
  window.keyTimes = [];
  addEventListener("keydown", () => {
    const pressed = performance.now();
    addEventListener("input", () =>
      requestAnimationFrame(() => setTimeout(() => keyTimes.push(Math.round(performance.now() - pressed)))), { once: true });
  }, true);`;

const timeFrames = (step: string) => `
  const [done, times] = [arguments[0], []];
  requestAnimationFrame(function frame() {
    ${step};
    if (times.push(performance.now()) <= 200) requestAnimationFrame(frame);
    else done(times.slice(1).map((time, index) => Math.round(time - times[index])));
  });`;

const ZOOM_MAP = `document.querySelector(".map-canvas canvas").dispatchEvent(new WheelEvent("wheel",
  { deltaY: times.length < 100 ? -25 : 25, clientX: 600, clientY: 400, bubbles: true, view: window }))`;

const TABLEKEEP = { binary: built("tablekeep-desktop"), mark: "Overview painted" };
const EMPTY = { binary: built("examples/empty-window"), mark: "Page painted" };

const markOf = ({ driver }: AppWindow, mark: string) =>
  vi.waitUntil(() => driver.executeScript<number | null>(READ_MARK, mark), {
    timeout: 60_000,
    interval: 500,
  });

/** Starts a window through a shell that notes the time just before it becomes the program. */
async function start(home: string, { binary, mark }: typeof TABLEKEEP, variables = "") {
  const note = join(temporaryFolder(), "started");
  const args = ["-c", `date +%s%3N > "$0"; ${variables} exec "$1"`, note, binary];
  const window = await startWindow(home, { binary: "/bin/sh", args });
  return { window, time: (await markOf(window, mark)) - Number(readFileSync(note, "utf8")) };
}

async function timeStart(home: string, program: typeof TABLEKEEP): Promise<number> {
  const { window, time } = await start(home, program);
  await window.close();
  return time;
}

/** From a click on the connection, once the window is at rest, to its painted list. */
async function timeList(home: string): Promise<number> {
  const { window } = await start(home, TABLEKEEP);
  await window.driver.sleep(AT_REST_MS);
  const clicked = await window.driver.executeScript<number>(CLICK_CONNECTION);
  const time = (await markOf(window, "Tables painted")) - clicked;
  await window.close();
  return time;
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

async function rowsOfUse(home: string, drawing: string, variables: string): Promise<string[]> {
  const { window } = await start(home, TABLEKEEP, variables);
  await window.openFirstConnection();
  await window.sees("10,000 tables", ".tables-count");
  await window.driver.manage().setTimeouts({ script: 120_000 });
  const frames = (pixels: number) =>
    window.driver.executeAsyncScript<number[]>(
      timeFrames(`document.querySelector("[role=grid]").scrollTop += ${pixels}`),
    );
  const [still, keys] = [await frames(0), await timeKeys(window)];
  const [slow, fast] = [await frames(64), await frames(1000)];
  await window.close();
  const spread = (work: string, times: number[], reference: string, goal = "") =>
    row(
      `Window, ${drawing}: ${work}, 95%`,
      ms(percentile(times, 0.95)),
      reference,
      `median ${ms(percentile(times, 0.5))}`,
      goal,
    );
  const atRest = `at rest: ${ms(percentile(still, 0.95))}`;
  return [
    spread(
      "key in the filter to the painted list",
      keys,
      "",
      target("≤ 50 ms", percentile(keys, 0.95) <= 50),
    ),
    spread("frame while scrolling 2 rows a frame", slow, atRest),
    spread("frame while scrolling a screen a frame", fast, atRest),
  ];
}

test("the window with 10,000 tables", async () => {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  database.sql(`SELECT format('CREATE TABLE orders_%s (id int, amount int)', to_char(n, 'FM00000'))
    FROM generate_series(1, 10000) n \\gexec`);
  await tablekeep(home, "connection", "add", "big", database.url);

  // These come first, and fill the system's caches.
  const inUse = [
    ...(await rowsOfUse(home, "emulated GPU", "")),
    ...(await rowsOfUse(home, "no GPU", "WEBKIT_DISABLE_COMPOSITING_MODE=1")),
  ];
  const [ours, theirs, lists] = [[] as number[], [] as number[], [] as number[]];
  while (ours.length < STARTS) {
    ours.push(await timeStart(home, TABLEKEEP));
    theirs.push(await timeStart(home, EMPTY));
    lists.push(await timeList(home));
  }
  const [usable, empty] = [percentile(ours, 0.5), percentile(theirs, 0.5)];
  const starting = row(
    "Window: start to the painted overview of 10,000 tables",
    ms(usable),
    `an empty Tauri window: ${ms(empty)}`,
    `${(usable / empty).toFixed(2)}×`,
    target("≤ 1.5×", usable <= 1.5 * empty),
  );
  const listing = row(
    "Window: click on the connection to its painted list of 10,000 tables",
    ms(percentile(lists, 0.5)),
    "",
    "",
    "",
  );
  process.stdout.write(`\n${[starting, listing, ...inUse].join("\n")}\n\n`);
});

test("the join map with 2,000 tables", async () => {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  database.sql(`CREATE TABLE t1 (id int PRIMARY KEY);
    SELECT format('CREATE TABLE t%s (id int PRIMARY KEY, a int REFERENCES t%s, b int REFERENCES t%s)', n, n / 2, n - 1)
    FROM generate_series(2, 2000) n \\gexec`);
  await tablekeep(home, "connection", "add", "big", database.url);
  await tablekeep(home, "analyze", "big", "--all");
  const { window } = await start(home, TABLEKEEP, "WEBKIT_DISABLE_COMPOSITING_MODE=1");
  await window.driver.manage().setTimeouts({ script: 120_000 });
  await window.openFirstConnection();
  await window.click("Join map");
  await window.sees("A dashed join is inferred.");
  const frames = (step: string) => window.driver.executeAsyncScript<number[]>(timeFrames(step));
  const phases = { settles: await frames(""), "is zoomed": await frames(ZOOM_MAP) };
  await window.screenshot("join-map-large");
  const rows = Object.entries(phases).map(([phase, times]) => {
    const work = `Window, no GPU: frame while a map of 2,000 tables and 4,000 joins ${phase}, 95%`;
    return row(work, ms(percentile(times, 0.95)), "", `median ${ms(percentile(times, 0.5))}`, "");
  });
  process.stdout.write(`\n${rows.join("\n")}\n\n`);
});
