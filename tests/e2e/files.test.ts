import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "./processes";
import { openShop, openWindow, tablekeep } from "./window";

test("files are exported, and applied after a look at their plan", async () => {
  const window = await openShop();
  const folder = temporaryFolder();
  const run = (...args: string[]) => tablekeep(window.home, ...args);
  function edit(name: string, old: string, now: string) {
    writeFileSync(join(folder, name), readFileSync(join(folder, name), "utf8").replace(old, now));
  }
  await run("glossary", "add", "churn", "--definition=Customers who left.");
  await run("role", "add", "support", "--allow=shop/ORDERS");
  await window.click("Settings");
  await window.click("Export files…");
  await window.type("Folder", folder);
  await window.review("files-export");
  await window.click("Export");
  await window.sees("0 removed");
  await window.review("files-panel");

  edit("roles/support.yaml", "shop/ORDERS", "shop/*");
  edit("terms/churn.yaml", "definition: Customers who left.", "defnition: No order in 90 days.");
  await window.click("Apply files…");
  await window.sees('terms/churn.yaml:3: "defnition" is not a key here. Did you mean "definition"?');
  await window.review("files-mistake");
  edit("terms/churn.yaml", "defnition", "definition");
  await run("glossary", "edit", "churn", "--definition=Customers who cancelled.");
  await window.click("Read again");
  await window.sees("The files would overwrite 1 edit made here.");
  await window.sees("Widens the role, which gains shop/*.");
  await window.review("files-plan");
  await window.click("Overwrite edits made here");
  await window.sees("2 changes to apply");

  edit("terms/churn.yaml", "90", "60");
  await window.click("Apply");
  await window.sees("changed since the plan was made");
  await window.click("Read again");
  await window.sees("No order in 60 days.");
  await window.click("Apply");
  await window.sees("Applied 2 changes.");
  expect(await run("glossary", "list")).toContain("No order in 60 days.");
});

test("the import dialog says that changed rows are left out, and takes them on request", async () => {
  const window = await openWindow();
  const file = join(temporaryFolder(), "terms.csv");
  writeFileSync(file, "term,definition\nchurn,No order in 90 days.\n");
  await tablekeep(window.home, "glossary", "add", "churn", "--definition=Left.");
  await window.goTo("Glossary");
  await window.click("Import");
  await window.type("File", file);
  await window.sees("1 changed row will be left out.");
  await window.review("import-changed");
  await window.click("Update changed entries");
  await window.sees("1 row: 1 updated.");
  await window.click("Import file");
  await window.seesNo("Import file");
  expect(await tablekeep(window.home, "glossary", "list")).toContain("No order in 90 days.");
});
