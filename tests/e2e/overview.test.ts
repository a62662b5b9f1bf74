import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { By, Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { type Reply, startModelServer } from "./modelServer";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { setModel, startWindow, tablekeep } from "./window";

const LINES = "ol.overview-lines";
const MARKUP = "</script><b>odd";

async function company() {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  database.sql(`
    CREATE TABLE sales (id int PRIMARY KEY, sold_on date, amount numeric(8,2));
    INSERT INTO sales SELECT n, current_date - 199 + (n - 1) / 20, 10 + n % 90 FROM generate_series(1, 4000) n;
    CREATE TABLE payroll (id int, salary int); CREATE TABLE items (id int, weight int);
    CREATE TABLE stores AS SELECT n AS id, n * 10 AS area FROM generate_series(1, 9) n; ANALYZE;`);
  await tablekeep(home, "connection", "add", "erp", database.url);
  await tablekeep(home, "analyze", "erp", "--all");
  const define = (term: string, formula: string, table: string) =>
    tablekeep(
      home,
      "glossary",
      "add",
      term,
      "--definition=A sum.",
      `--formula=${formula}`,
      `--link=erp/${table}`,
    );
  await define("revenue", "SUM(amount)", "sales");
  await define("wages", "SUM(salary)", "payroll");
  const verify = (...words: string[]) => tablekeep(home, "verified", "add", "erp", ...words);
  await verify("How heavy is the stock?", "--sql=SELECT sum(weight) FROM items");
  await verify("How much floor space?", "--sql=SELECT sum(area) AS area FROM stores", "--pin");
  await tablekeep(home, "check", "erp");
  const release = () =>
    database.sql(`ALTER TABLE payroll DROP salary; ALTER TABLE items DROP weight; UPDATE stores SET area = 11 WHERE id = 1;
      DELETE FROM sales WHERE id % 2 = 0; CREATE TABLE "${MARKUP}" (id int)`);
  return { database, home, release };
}

test("an administrator sees what is wrong in order, each a click from its remedy", async () => {
  const { database, home, release } = await company();
  const window = await startWindow(home);
  await window.sees("Nothing is wrong. Last checked");
  await window.review("overview-calm");

  release();
  await window.click("Check now");
  await window.sees("Broken term", LINES);
  await window.sees("Result moved", LINES);
  await window.seesNo("Nothing is wrong");
  expect(await window.text(LINES)).toMatch(
    /^Broken term wages.*Broken question How heavy.*Result moved How much.*450 and is now 451.*Data signal public.sales.*Affects “revenue”.*Schema changed.*Breaks “wages”.*Not analyzed/,
  );
  await tablekeep(home, "demo");
  await window.sees("shop", ".overview");
  await window.review("overview");
  await window.resize(900, 600);
  await window.review("overview-small");

  await window.driver.executeScript(`document.querySelector(".overview").focus()`);
  await window.press(Key.TAB);
  await window.seesFocusOn("Fix term");
  await window.press(Key.ENTER);
  await window.sees("wages", "[role=option][aria-selected=true]");
  expect(await window.driver.executeScript(`return document.activeElement.closest("main") !== null`)).toBe(
    true,
  );
  for (const [button, text, where] of [
    ["Compare", "How much floor space?", "[role=option][aria-selected=true]"],
    ["See signal", "The table shrank", "aside"],
    ["Go to analyze", MARKUP, "aside"],
  ] as const) {
    await window.click("Overview");
    await window.click(button);
    await window.sees(text, where);
  }

  await window.goTo("Overview");
  await database.stop();
  await window.click("Check now");
  await window.sees("Not verified erp", LINES);
  await window.close();

  // This time the lines come inside the page, where a name must stay text.
  const again = await startWindow(home);
  await again.sees(MARKUP, LINES);
  expect(await again.driver.findElements(By.id("first-screen"))).toHaveLength(1);
  expect(await again.text("b")).toBe("");
  await tablekeep(home, "connection", "disable", "erp");
  await again.seesNo("Broken term");
  await again.sees("off, and not checked");
});

test("a term that a new code reaches stays listed after the analysis, and its edit is not lost", async () => {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  database.sql(`CREATE TABLE orders AS SELECT n AS id, n AS amount,
    CASE n % 4 WHEN 0 THEN 'cancelled' ELSE 'paid' END AS status FROM generate_series(1, 400) n`);
  await tablekeep(home, "connection", "add", "erp", database.url);
  await tablekeep(home, "analyze", "erp", "--all");
  const formula = "--formula=SUM(amount) WHERE status <> 'cancelled'";
  for (const term of ["bookings", "revenue"])
    await tablekeep(home, "glossary", "add", term, "--definition=A sum.", formula, "--link=erp/orders");
  database.sql("UPDATE orders SET status = 'refunded' WHERE id % 25 = 1");
  await tablekeep(home, "check", "erp");
  await tablekeep(home, "analyze", "erp", "--needing-action");
  const window = await startWindow(home);
  await window.resize(900, 600);
  await window.sees("Needs review revenue", LINES);
  await window.review("overview-doubt");
  await window.click("Review term");
  await window.sees("does not account for a new code");
  await window.review("term-doubt");
  await window.click("confirm that it is still right");
  await window.sees("Confirmed bookings.");

  await window.click("Overview");
  await window.seesNo("bookings", LINES);
  await window.click("Review term");
  await window.type("Formula", "SUM(amount) WHERE status = 'paid'");
  await window.click("Overview");
  await window.click("Glossary");
  await window.sees("revenue unsaved", "[role=option][aria-selected=true]");
  await window.click("Run formula");
  await window.sees("In total");
  await window.review("term-unsaved");
  await window.click("Save term");
  await window.click("Overview");
  await window.sees("Nothing is wrong.");

  await window.click("Add connection");
  await window.type("Name in Tablekeep", "half done");
  await window.press(Key.ESCAPE);
  await window.sees("Press Escape again", "[role=dialog]");
  await window.review("dialog-escape");
  await window.press(Key.ESCAPE);
  await window.seesNo("Add a connection");
});

test("many changes of one kind leave room for the next, and the most used table leads", async () => {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  const each = (sql: string) =>
    database.sql(`SELECT format('${sql}', n) FROM generate_series(1, 8) n \\gexec`);
  each("CREATE TABLE t%s (id int)");
  await tablekeep(home, "connection", "add", "erp", database.url);
  const window = await startWindow(home);
  await window.sees("No table has a card yet.");
  await window.review("overview-new");
  await window.close();

  await tablekeep(home, "analyze", "erp", "--all");
  const replies: Reply[] = [{ tool: "get_table_card", args: { table: "t7" } }];
  await setModel(home, (await startModelServer(() => replies.shift() ?? "It is empty.")).url);
  await tablekeep(home, "ask", "erp", "What is in t7?");
  each("ALTER TABLE t%1$s ADD c%1$s int");
  await tablekeep(home, "check", "erp");
  const again = await startWindow(home);
  await again.sees("3 more tables", LINES);
  expect(await again.text(LINES)).toMatch(/^Schema changed public.t7/);
  await again.click("Show all");
  await again.sees("Tables needing action");

  const file = join(temporaryFolder(), "terms.csv");
  writeFileSync(file, "term,definition\nchurn,Customers who left.\n");
  await tablekeep(home, "glossary", "import", file);
  await again.click("Overview");
  await again.sees("To review 1 proposed term", LINES);
  await again.click("Start review");
  await again.sees("churn", "main");
});

test("a follower is warned, and offered only what they can do", async () => {
  const { home, release } = await company();
  const [file, own] = [join(temporaryFolder(), "all.tablekeep"), temporaryFolder()];
  release();
  await tablekeep(home, "check", "erp");
  await tablekeep(home, "role", "add", "all", "--allow", "erp/*");
  await tablekeep(home, "publish", "--role", "all", "--to", file);
  await tablekeep(own, "follow", file);
  const window = await startWindow(own);
  await window.sees("Schema changed public.payroll", LINES);
  await window.sees("Your administrator puts");
  await window.sees("This copy was published");
  for (const words of ["Check now", "Fix term", "Not analyzed", "Not verified"]) await window.seesNo(words);
  await window.review("overview-follower");
  rmSync(file);
  await window.click("Sync now");
  await window.sees("Copy not synced", LINES);
  await window.click("View");
  await window.seesNo("Last checks");
});
