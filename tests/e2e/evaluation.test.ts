import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Reply, startModelServer } from "./modelServer";
import { temporaryFolder } from "./processes";
import { openShop, setModel, tablekeep } from "./window";

const BY_CHANNEL = "SELECT CHNL_CD AS channel, round(sum(AMT), 2) AS revenue FROM ORDERS";
const APPROVED: Record<string, string> = {
  "What is revenue by channel?": `${BY_CHANNEL} WHERE STATUS_CODE <> 'C' GROUP BY 1`,
  "How many stores are there?": "SELECT count(*) FROM STORE_MST",
  "How many <b>vendors</b> are there?": "SELECT count(*) FROM VENDOR_MST",
};

test("an evaluation shows its cost, outlasts leaving, is cancelled, and explains each miss", async () => {
  const window = await openShop();
  for (const [question, sql] of Object.entries(APPROVED))
    await tablekeep(window.home, "verified", "add", "shop", question, `--sql=${sql}`);
  async function open() {
    await window.click("shop");
    await window.click("Verified questions");
    await window.click("Evaluation");
  }
  await open();
  await window.sees("No model is configured.");

  let answers: Record<string, string> = {
    "How many stores are there?": "SELECT count(STORE_ID) FROM STORE_MST",
  };
  const model = await startModelServer(({ messages }) => {
    const last = messages.at(-1);
    if (last?.role === "tool") return "The figures are in the result.";
    const sql = answers[last?.content.split("\n").at(-1) ?? ""];
    return sql ? { tool: "run_sql", args: { sql } } : new Promise<Reply>(() => {});
  });
  await setModel(window.home, model.url);
  async function start() {
    await window.click("Evaluate");
    await window.sees("This puts 3 questions to scripted");
    await window.review("evaluation-cost");
    await window.click("Start evaluation");
  }
  await start();
  await window.sees("1 of 3 done: 1 passed");
  await window.click("Glossary");
  await open();
  await window.sees("1 of 3 done");
  await window.review("evaluation-running");
  await window.driver.executeScript(`const cancel = [...document.querySelectorAll("button")]
    .find((button) => button.innerText === "Cancel evaluation"); cancel.click(); cancel.click()`);
  await window.sees("It was cancelled, so the result is incomplete.");
  await window.sees("2 more could not be judged.");
  await window.review("evaluation-cancelled");

  answers = APPROVED;
  await start();
  await window.sees("3 of 3 questions answered correctly (100%).");
  answers = { ...APPROVED, "What is revenue by channel?": `${BY_CHANNEL} GROUP BY 1` };
  await start();
  await window.sees("2 of 3 questions answered correctly (66.6%).");
  await window.sees("Worse What is revenue by channel?");
  await window.sees("The results differ in 2 of 3 rows.");
  await window.sees("STATUS_CODE <> 'C'", ".evaluation-sides");
  await window.click("Answered correctly");
  await window.sees("How many <b>vendors</b> are there?");
  await window.review("evaluation-result");
  expect(JSON.parse(await tablekeep(window.home, "evaluate", "shop", "--history", "--json"))).toHaveLength(3);

  const file = join(temporaryFolder(), "evaluation.html");
  await window.click("Export report");
  await window.type("File", file);
  await window.click("Export");
  await window.sees("Exported the report.");
  expect(readFileSync(file, "utf8")).toContain("Wrong: What is revenue by channel?");
});
