import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { startModelServer } from "./modelServer";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { openShop, openWindow, setModel, tablekeep } from "./window";

test("a candidate is edited and approved, and loads for a question", async () => {
  const database = await startPostgres();
  database.sql("CREATE TABLE orders AS SELECT n AS order_id, n * 7 AS amount FROM generate_series(1, 50) n");
  const quote = "Net revenue is sales less returns.";
  const found = { terms: [{ term: "net revenue", definition: "Sales less returns.", quote }] };
  const minutes = ["# Decisions\n\nWe agreed on **net revenue**."];
  const model = await startModelServer((request) =>
    request.response_format ? JSON.stringify(found) : (minutes.shift() ?? new Promise<string>(() => {})),
  );
  const [home, folder] = [temporaryFolder(), temporaryFolder()];
  writeFileSync(join(folder, "policy.md"), `# Finance\n\n${quote}\n`);
  writeFileSync(join(folder, "terms.csv"), "Word;Means\nchurn;Customers who left.\nempty;\n");
  writeFileSync(join(folder, "meeting.srt"), "1\n00:00:01,000 --> 00:00:02,000\nNet avenue is up.\n");
  await tablekeep(home, "connection", "add", "erp", database.url);
  await tablekeep(home, "analyze", "erp", "--all");
  await setModel(home, model.url);
  const window = await openWindow(home);

  await window.click("Glossary");
  await window.click("Find terms with AI");
  await window.type("Folder of documents", folder);
  await window.click("Find terms");
  await window.sees("Found 1 new candidate.");
  await window.review("find-terms");
  await window.click("Close dialog");
  await window.type("Try a question", "NET Revenue by month");
  await window.sees("No entry matches.");

  await window.click("Import");
  await window.type("File", join(folder, "terms.csv"));
  await window.sees("Choose the column above.");
  await window.choose("Term column", "Word");
  await window.choose("Definition column", "Means");
  await window.sees("2 rows: 1 to review, 1 left out.");
  await window.review("import");
  await window.click("Import file");
  await window.seesNo("Import file");

  await window.click("Review");
  await window.sees(quote, "blockquote");
  await window.type("Definition", "Sales less returns, before tax.");
  await window.type("Linked tables", "ord");
  await window.click("erp/public.orders");
  await window.type("Misheard forms", "net avenue");
  await window.type("Formula", "SUM(am");
  await window.sees("amount", ".completions");
  await window.review("review");
  await window.press(Key.TAB, ")");
  await window.press(Key.ESCAPE, "a");
  await window.sees("Approved net revenue.");
  await window.seesNo("net revenue", ".pick-list");
  await window.press("r");
  await window.sees("Rejected churn.");
  await window.sees("Nothing to review");
  await window.press("u");
  await window.sees("churn", ".pick-list");

  await window.click("Glossary");
  await window.type("Try a question", "NET Revenue by month");
  await window.sees("NET Revenue", "mark");
  await window.sees("before tax. Formula: SUM(amount) Linked tables: public.orders", "pre");
  database.sql("ALTER TABLE orders DROP COLUMN amount");
  await tablekeep(home, "check", "erp");
  await window.sees("formula column missing");
  await window.review("glossary");

  await window.click("Audit log");
  await window.sees("Added net revenue");
  await window.review("audit");

  await window.click("Minutes");
  await window.type("File", join(folder, "meeting.srt"));
  await window.sees("“net avenue” → net revenue");
  await window.click("Write minutes");
  await window.sees("net revenue", ".markdown strong");
  await window.review("minutes");
  await window.type("File", join(folder, "policy.md"));
  await window.seesNo("We agreed");
  await window.click("Write minutes");
  await window.click("Audit log");
  await window.click("Minutes");
  await window.sees("Stop", "main");
  await window.review("minutes-running");
  await window.click("Stop");
  await window.sees("Stopped.");

  await window.click("erp");
  await window.sees("1 glossary term needs attention.");
  await window.goTo("orders");
  await window.sees("Breaks 1 term. net revenue: It uses orders.amount, which is gone.");
  await window.review("terms-of-table");
  await window.click("Changes");
  await window.sees("Affects 1 glossary term: net revenue");
  await window.review("terms-of-change");
});

test("an entry is added, edited and deleted", async () => {
  const window = await openShop();
  await window.click("Glossary");
  await window.click("New term");
  await window.sees("New term", "h2");
  await window.press("takings", Key.TAB, "Orders that were paid.");
  await window.click("Save term");
  await window.sees("takings Orders that were paid.", ".pick-list");

  await window.click("New term");
  await window.sees("New term", "h2");
  await window.type("Term", "Takings");
  await window.type("Definition", "A second meaning.");
  await window.click("Save term");
  await window.sees("takings", "[role=alert]");
  await window.review("term-refused");
  await window.click("Discard changes");

  await window.click("takings");
  await window.type("Definition", "Orders that were not cancelled.");
  await window.type("Synonyms", "turnover\n");
  await tablekeep(window.home, "glossary", "edit", "takings", "--owner=Finance");
  await window.sees("This entry was changed while you were editing it. Owner: Finance");
  await window.review("term-conflict");
  await window.click("Put my edits on top");
  await window.click("Save term");
  await window.sees("not cancelled. Finance", ".pick-list");
  expect(await tablekeep(window.home, "glossary", "match", "our turnover")).toContain("not cancelled");

  await window.click("Delete");
  await window.review("term-delete");
  await window.click("Delete term");
  await window.sees("No terms yet");
  await window.click("Audit log");
  await window.sees("Deleted takings", ".audit-row");
  await window.sees("Edited takings", ".audit-row");
});

test("approving all leaves a clash, which is then merged", async () => {
  const window = await openShop();
  const file = join(temporaryFolder(), "terms.csv");
  const rows = [
    "term,definition,synonyms",
    "churn,Customers who left.,",
    "basket,One order.,",
    "turnover,Money in.,takings",
  ];
  writeFileSync(file, rows.join("\n"));
  await tablekeep(window.home, "glossary", "import", file);
  await tablekeep(window.home, "glossary", "add", "takings", "--definition=Orders that were paid.");
  await window.click("Review");
  await window.click("Approve all 3");
  await window.sees("Approved 2 candidates. 1 clash stays on the list.");
  await window.sees("already names the entry “takings”");
  await window.review("review-clash");
  await window.click("Merge as synonym");
  await window.sees("Nothing to review");
  expect(await tablekeep(window.home, "glossary", "match", "our turnover")).toContain(
    "Orders that were paid.",
  );

  await window.click("Glossary");
  await window.sees("3 terms");
  await window.pressWithControl("f");
  await window.press("s", Key.ARROW_DOWN, Key.ARROW_DOWN);
  await window.sees("churn", ".term-editor h2");
  await window.type("Filter terms", "churn");
  await window.goTo("basket");
  await window.sees("basket", ".pick-list [aria-selected=true]");

  await window.click("shop");
  await window.pressWithControl("k");
  await window.type("Go to a table, term, connection or screen", "turnover");
  await window.sees("takings Glossary", "[role=option][aria-selected=true]");
  await window.press(Key.ENTER);
  await window.sees("takings", ".term-editor h2");
});
