import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { temporaryFolder } from "./processes";
import { type AppWindow, openShop, tablekeep } from "./window";

async function listed(window: AppWindow, ...command: string[]) {
  return JSON.parse(await tablekeep(window.home, ...command, "--json")) as {
    term: string;
    definition: string;
    links: { table: string }[];
  }[];
}

async function reviewing(...terms: string[]) {
  const window = await openShop();
  const file = join(temporaryFolder(), "terms.csv");
  writeFileSync(file, ["term,definition", ...terms.map((term) => `${term},What ${term} is.`)].join("\n"));
  await tablekeep(window.home, "glossary", "import", file);
  await window.click("Review");
  await window.sees(terms[0] ?? "", ".pick-list [aria-selected=true]");
  return window;
}

test("edits, undo and rejected candidates outlast leaving the review list", async () => {
  const window = await reviewing("alpha", "beta", "gamma");
  await window.click("Reject");
  await window.seesNo("alpha", ".pick-list");
  await window.sees("Rejected alpha.");
  await window.click("Reject");
  await window.seesNo("beta", ".pick-list");
  await window.type("Definition", "Edited.");
  await window.click("Glossary");
  await expect.poll(() => listed(window, "review", "list")).toMatchObject([{ definition: "Edited." }]);

  await window.click("Review");
  await window.sees("gamma Edited.", ".pick-list");
  await window.click("Undo");
  await window.sees("beta", ".pick-list");
  await window.click("Show rejected");
  await window.sees("What alpha is.", "[role=dialog]");
  await window.review("rejected");
  await window.click("Put back alpha");
  await window.sees("Nothing on this list is rejected.");
  await window.sees("alpha", ".pick-list");
});

test("a double click decides one candidate", async () => {
  const window = await reviewing("alpha", "beta", "gamma", "delta");
  // The second click is made up, so that it comes after the next candidate shows however busy the machine is.
  const secondClick = `[...document.querySelectorAll(".candidate button")].find(({ innerText }) => innerText === arguments[0])
    .dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 2 }))`;
  for (const [button, news, next] of [
    ["Approve", "Approved alpha.", "beta"],
    ["Reject", "Rejected beta.", "gamma"],
  ] as const) {
    await window.click(button);
    await window.sees(news);
    await window.sees(next, ".pick-list [aria-selected=true]");
    await window.driver.executeScript(secondClick, button);
  }
  await window.press("a");
  await window.sees("Approved gamma.");
  expect(await listed(window, "glossary", "list")).toMatchObject([{ term: "alpha" }, { term: "gamma" }]);
  expect(await listed(window, "review", "list")).toMatchObject([{ term: "delta" }]);

  await window.press("m");
  await window.type("Entry", "gam");
  await window.review("merge");
  await window.press(Key.ENTER);
  await window.sees("Merged into gamma.");
});

test("a table that is typed but not picked is linked, or stops the save", async () => {
  const window = await reviewing("alpha");
  await window.type("Linked tables", "ORDRS");
  await window.press(Key.ENTER);
  await window.sees('There is no table named "ORDRS".');
  await window.click("Dismiss");
  await window.type("Linked tables", "orders");
  await window.click("Approve");
  await window.sees("Approved alpha.");

  await window.click("Glossary");
  await window.sees("shop/ORDERS", ".term-link");
  await window.type("Linked tables", "shop/PAYMEN");
  await window.click("Save term");
  await window.sees("PAYMEN", "[role=alert]");
  await window.review("link-refused");
  await window.type("Linked tables", "shop/PAYMENT");
  await window.click("Save term");
  await window.sees("Saved alpha.");
  expect(await listed(window, "glossary", "list")).toMatchObject([
    { links: [{ table: "ORDERS" }, { table: "PAYMENT" }] },
  ]);
});

test("a file that changed since its preview is shown again before it is imported", async () => {
  const window = await openShop();
  const file = join(temporaryFolder(), "fix.csv");
  writeFileSync(file, "term,definition\nchurn,Old words.");
  await window.click("Glossary");
  await window.click("Import");
  await window.type("File", file);
  await window.sees("Old words.");
  writeFileSync(file, "term,definition\nchurn,New words.");
  await window.click("Import file");
  await window.sees("The preview has changed.");
  await window.sees("New words.");
  expect(await listed(window, "review", "list")).toEqual([]);
  await window.review("import-changed");
  await window.click("Import file");
  await window.seesNo("Import file");
  expect(await listed(window, "review", "list")).toMatchObject([{ definition: "New words." }]);
});
