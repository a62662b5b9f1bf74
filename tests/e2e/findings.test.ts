import { Key } from "selenium-webdriver";
import { test } from "vitest";
import { query, startModelServer } from "./modelServer";
import { openShop, setModel, tablekeep } from "./window";

test("a wrong number is caught and corrected, and a formula is run in its editor", async () => {
  const window = await openShop();
  const define = (term: string, formula: string) =>
    tablekeep(
      window.home,
      "glossary",
      "add",
      term,
      "--definition=As counted.",
      `--formula=${formula}`,
      "--link=shop/ORDERS",
    );
  await define("takings", "SUM(AMT) WHERE STATUS_CODE <> 'C'");
  await define("refunds", "SUM(AMT) WHERE STATUS_CODE = 'REFUND'");
  const replies = [
    query("SELECT sum(AMT) FROM ORDERS"),
    "That is the total.",
    query("SELECT TERM('takings') FROM ORDERS"),
    "That is it without cancelled orders.",
  ];
  const model = await startModelServer(() => replies.shift() ?? "");
  await setModel(window.home, model.url);

  await window.click("Ask");
  await window.type("Question", "What are our takings?");
  await window.press(Key.ENTER);
  await window.sees("leaves out the filter ORDERS.STATUS_CODE <> 'C'");
  await window.review("ask-not-followed");
  await window.seesNo("Stop", ".composer");
  await window.type("Question", "Count takings by the definition.");
  await window.press(Key.ENTER);
  await window.sees("Follows takings", ".badge");
  await window.review("ask-followed");

  await window.click("Glossary");
  await window.sees("formula problem");
  await window.goTo("refunds");
  await window.sees("No row has 'REFUND' in ORDERS.STATUS_CODE.", ".term-editor");
  await window.goTo("takings");
  await window.seesNo("No row has", ".term-editor");
  await window.click("Run formula");
  await window.sees("In total:", ".term-editor");
  await window.sees("month of ORD_DT", ".chart");
  await window.review("formula-trial");
});
