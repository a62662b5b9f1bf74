import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { query, type Reply, startModelServer } from "./modelServer";
import { temporaryFolder } from "./processes";
import { type AppWindow, openShop, setModel, tablekeep } from "./window";

const BY_CHANNEL =
  "SELECT CHNL_CD, round(sum(AMT), 2) AS revenue FROM ORDERS WHERE STATUS_CODE <> 'C' GROUP BY 1";
const BY_MONTH = "SELECT substr(ORD_DT, 1, 6) AS month, round(sum(AMT), 2) AS revenue FROM ORDERS GROUP BY 1";

/** Once the replies run out, the model keeps the question waiting. */
async function addModel(window: AppWindow, replies: Reply[]) {
  const model = await startModelServer(() => replies.shift() ?? new Promise<Reply>(() => {}));
  await setModel(window.home, model.url);
  return model;
}

async function ask(window: AppWindow, question: string) {
  await window.seesNo("Stop", ".composer");
  await window.type("Question", question);
  await window.press(Key.ENTER);
  await window.sees(question, ".turn-question");
}

test("questions are answered, followed up, stopped and deleted", async () => {
  const window = await openShop();
  const entry = ["takings", "--definition=Orders that were not cancelled.", "--formula=sum(AMT)"];
  await tablekeep(window.home, "glossary", "add", ...entry, "--link=shop/ORDERS");
  await window.click("Ask");
  await window.sees("No model is configured.");
  await window.review("ask-new");
  await ask(window, "Takings by channel?");
  await window.sees("Term: takings", "pre");
  await window.review("ask-no-model");

  const model = await addModel(window, [
    query(BY_CHANNEL),
    "The **web shop** leads, counted by *takings*.\n\n- <b>raw</b>\n- ![chart](chart.png) [more](more.html)",
    query(BY_MONTH),
    "Here is each month.",
    query("SELECT CUST_ID, EMAIL FROM CUST_MST ORDER BY 1 LIMIT 3"),
    "They are in the grid.",
    { tool: "list_tables", args: {}, says: "Let me look." },
  ]);
  await window.click("New conversation");
  await ask(window, "What are our takings by channel?");
  await window.sees("web shop", ".markdown strong");
  await window.sees("<b>raw</b> [image: chart] more (more.html)", ".markdown");
  expect(await window.text(".markdown :is(a, b, img)")).toBe("");
  await window.sees("Orders that were not cancelled.", ".definitions");
  await window.sees("revenue by CHNL_CD", ".chart");
  await window.sees("WEB", ".result-grid");
  await window.review("ask-answer");

  await window.type("Question", "And by month?");
  await window.click("Glossary");
  await window.click("Ask");
  await window.sees("web shop", ".markdown strong");
  await window.click("Send");
  await window.sees("Here is each month.");
  await window.sees("revenue by month", ".chart");
  await window.review("ask-follow-up");
  await ask(window, "Who are the first customers?");
  await window.sees("They are in the grid.");
  await window.sees("@", ".result-grid");
  const email = (await window.text(".result-grid")).match(/\S+@\S+/)?.[0] ?? "";
  expect(JSON.stringify(model.requests)).not.toContain(email);
  expect(window.filesHolding(email)).toEqual(["sample-shop.sqlite"]);

  await ask(window, "A hard one");
  await window.sees("Let me look.", ".turn:has([role=status]) .markdown");
  await window.click("Stop");
  await window.sees("Stopped.");
  await window.review("ask-stopped");
  await window.click("Delete What are our takings by channel?");
  await window.sees("Delete from history?");
  await window.review("ask-delete");
  await window.click("Delete");
  await window.sees("Ask about shop");
  expect(window.filesHolding("A hard one")).toEqual([]);
});

test("what someone states becomes a personal candidate or a note", async () => {
  const window = await openShop();
  await addModel(window, [
    { tool: "propose_term", args: { term: "big order", definition: "An order of 500 or more." } },
    { tool: "add_table_note", args: { table: "STORE_MST", text: "Store 108 is an outlet." } },
    "Noted.",
  ]);
  await window.click("Ask");
  await ask(window, "A big order is 500 or more, and store 108 is an outlet.");
  await window.sees("Added to your personal review list: big order");

  await window.click("Review it");
  await window.sees("A big order is 500 or more", "blockquote");
  await window.review("personal-review");
  expect(JSON.parse(await tablekeep(window.home, "review", "list", "--json"))).toEqual([]);
  expect(await tablekeep(window.home, "review", "list", "--personal")).toContain("big order");

  await window.click("Ask");
  await window.click("STORE_MST");
  await window.click("Edit note");
  await window.type("Note", "Store 107 is an outlet.");
  await window.review("edit-note");
  await window.click("Save");
  await window.seesNo("Edit note", "[role=dialog]");
  await window.sees("Store 107 is an outlet.");
  await window.review("notes");
  await window.click("Remove note");
  await window.review("remove-note");
  await window.click("Remove");
  await window.seesNo("is an outlet.");

  await window.click("Settings");
  await window.click("VS Code");
  await window.sees('"type": "stdio"', "pre");
  await window.review("mcp");
});

test("a result shows its own rows after a restore, a fitting chart and its warnings", async () => {
  const window = await openShop();
  await addModel(window, [
    query("SELECT CUST_ID, EMAIL FROM CUST_MST ORDER BY 1 LIMIT 3"),
    "They are in the grid.",
    { tool: "list_tables", args: {}, says: "Let me look." },
    query("SELECT CHNL_CD AS channel, 2026 AS year, round(sum(AMT), 2) AS revenue FROM ORDERS GROUP BY 1"),
    "Here is each channel.",
    query("SELECT count(*) FROM ORDERS WHERE STATUS_CODE = 'Cancelled'"),
    query("SELECT count(*) FROM ORDERS WHERE STATUS_CODE = 'Canceled'"),
    "There are none.",
  ]);
  const backup = join(temporaryFolder(), "backup.zip");
  await tablekeep(window.home, "backup", backup);
  await window.click("Ask");
  await ask(window, "Who are the first customers?");
  await window.sees("They are in the grid.");
  await window.sees("@", ".result-grid");
  await window.click("New conversation");
  await tablekeep(window.home, "restore", backup, "--yes");
  await window.seesNo("Who are the first customers?");

  await ask(window, "Revenue by channel?");
  await window.sees("Here is each channel.");
  await window.sees("revenue by channel", ".chart");
  await window.sees("WEB", ".result-grid");
  expect(await window.text(".result-grid")).not.toContain("@");

  await ask(window, "How many were cancelled?");
  await window.sees("There are none.");
  await window.sees("1 warning", ".turn summary");
  await window.sees("Canceled", ".turn .notice[data-tone=warning]");
  await window.review("ask-warning");
});
