import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { test } from "vitest";
import { startModelServer } from "./modelServer";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { openWindow, tablekeep } from "./window";

test("a candidate is edited and approved, and loads for a question", async () => {
  const database = await startPostgres();
  database.sql("CREATE TABLE orders AS SELECT n AS order_id, n * 7 AS amount FROM generate_series(1, 50) n");
  const quote = "Net revenue is sales less returns.";
  const found = { terms: [{ term: "net revenue", definition: "Sales less returns.", quote }] };
  const model = await startModelServer((request) =>
    request.response_format ? JSON.stringify(found) : "We agreed on net revenue.",
  );
  const [home, folder] = [temporaryFolder(), temporaryFolder()];
  writeFileSync(join(folder, "policy.md"), `# Finance\n\n${quote}\n`);
  writeFileSync(join(folder, "terms.csv"), "Word;Means\nchurn;Customers who left.\nempty;\n");
  writeFileSync(join(folder, "meeting.srt"), "1\n00:00:01,000 --> 00:00:02,000\nNet avenue is up.\n");
  await tablekeep(home, "connection", "add", "erp", database.url);
  await tablekeep(home, "analyze", "erp", "--all");
  await tablekeep(
    home,
    "model",
    "set",
    "--provider",
    "openai",
    "--name",
    "scripted",
    "--base-url",
    model.url,
  );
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
  await window.sees("Rejected the candidate.");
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
  await window.sees("We agreed on net revenue.");
  await window.review("minutes");

  await window.click("erp");
  await window.sees("1 glossary term needs attention.");
  await window.click("public.orders");
  await window.sees("The change affects net revenue.");
  await window.review("terms-of-table");
});
