import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { test } from "vitest";
import { query, startModelServer } from "./modelServer";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { openShop, openWindow, setModel, tablekeep } from "./window";

const WEB = "SELECT count(*) AS orders FROM ORDERS WHERE CHNL_CD = 'WEB'";
const TOTAL = "SELECT round(sum(AMT), 2) AS revenue FROM ORDERS";

test("a question is run before it is saved, pinned, doubted and approved again", async () => {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  database.sql(`
    CREATE TABLE orders (id int PRIMARY KEY, chnl_cd varchar(3), amt numeric(8,2));
    INSERT INTO orders SELECT n, (ARRAY['WEB', 'APP'])[1 + n % 2], n FROM generate_series(1, 400) n; ANALYZE;`);
  await tablekeep(home, "connection", "add", "erp", database.url);
  await tablekeep(home, "analyze", "erp", "--all");
  const window = await openWindow(home);
  await window.click("Verified questions");
  await window.sees("No verified questions yet");
  await window.click("New question");
  await window.type("Question", "How many orders came through the web shop?");
  await window.type("SQL", "DELETE FROM ORDERS");
  await window.click("Run");
  await window.sees("DELETE", ".dialog [role=alert]");
  await window.type("SQL", WEB.replace("'WEB'", "'WWW'"));
  await window.click("Run");
  await window.sees("Verify despite the warnings");
  await window.review("verified-warning");
  await window.type("SQL", WEB);
  await window.click("Run");
  await window.click("Save as verified");
  await window.click("Pin result");
  await window.sees("Unpin");

  const file = join(temporaryFolder(), "questions.csv");
  const lines = [
    "question,sql",
    "What is the largest order?,SELECT max(AMT) FROM ORDERS",
    "Who?,SELECT x FROM y",
  ];
  writeFileSync(file, lines.join("\n"));
  await window.click("Import");
  await window.type("File", file);
  await window.click("Run the questions");
  await window.sees("1 new, 1 left out");
  await window.review("verified-import");
  await window.click("Import as verified");
  await window.sees("What is the largest order?", ".pick-list");

  database.sql("DELETE FROM orders WHERE id = 2; ALTER TABLE orders RENAME COLUMN amt TO net");
  await window.click("Check now");
  await window.sees("Broken", ".pick-list");
  await window.sees("Its pinned result moved: orders was 200 and is now 199.", ".term-editor");
  await window.review("verified-doubts");
  await window.click("Accept new result");
  await window.seesNo("Needs review", ".term-panes");
});

test("an answer is called verified or adapted, and an offer waits in Review", async () => {
  const window = await openShop();
  await tablekeep(window.home, "verified", "add", "shop", "How many web orders are there?", "--sql", WEB);
  const replies = [WEB, WEB.replace("'WEB'", "'APP'"), TOTAL].flatMap((sql) => [query(sql), "Here it is."]);
  await setModel(window.home, (await startModelServer(() => replies.shift() ?? "")).url);
  await window.click("Ask");
  async function ask(question: string, expected: string) {
    await window.seesNo("Stop", ".composer");
    await window.type("Question", question);
    await window.press(Key.ENTER);
    await window.sees(question, ".turn:last-of-type .turn-question");
    await window.sees(expected, ".turn:last-of-type");
  }
  await ask("How many web orders?", "This is the SQL of “How many web orders are there?”");
  await window.sees("Verified", ".turn .badge");
  await window.review("verified-answer");
  await ask("And in the app?", "'APP' in place of 'WEB'");
  await window.review("verified-adapted");
  await ask("What is our revenue?", "Save as verified…");
  await window.seesNo("Stop", ".composer");

  await tablekeep(window.home, "verified", "offer", "1");
  await window.click("Review");
  await window.click("Questions");
  await window.sees("waits for approval", ".term-editor");
  await window.review("verified-review");
  await window.click("Run and approve");
  await window.click("Save as verified");
  await window.sees("No question is waiting");
});
