import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { By, Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { openWindow, tablekeep } from "./window";

const CHANGE = "1 column added (RETURN_YN)";

async function administrator() {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  database.sql(readFileSync(new URL("erp.sql", import.meta.url), "utf8"));
  await tablekeep(home, "connection", "add", "erp", database.url);
  await tablekeep(home, "analyze", "erp", "--all");
  database.sql(`ALTER TABLE "ORD_HDR" ADD "RETURN_YN" char(1)`);
  await tablekeep(home, "check", "erp");
  return { database, home };
}

test("define a role, publish it and export a report", async () => {
  const { home } = await administrator();
  const [file, report] = [
    join(temporaryFolder(), "sales.tablekeep"),
    join(temporaryFolder(), "changes.html"),
  ];
  const window = await openWindow(home);
  await window.click("Changes");
  await window.click("Export report");
  await window.type("File", report);
  writeFileSync(report, "Mine.");
  await window.click("Export");
  await window.sees("exists already. Choose another place, or tick Replace", "[role=alert]");
  expect(readFileSync(report, "utf8")).toBe("Mine.");
  await window.review("report");
  await window.click("Replace what is there");
  await window.click("Export");
  await window.sees("Exported");
  expect(readFileSync(report, "utf8")).toContain(CHANGE);

  await window.click("Team");
  await window.click("Add role");
  await window.type("Name", "sales");
  await window.type("Tables", "erp/ORD*");
  await window.sees("ORD_HDR", "[role=dialog]");
  await window.review("role-editor");
  await window.click("Save role");
  await window.click("Publish…");
  await window.type("File or URL", file);
  writeFileSync(file, "Mine.");
  await window.click("Publish");
  await window.click("Replace what is there");
  await window.review("publish");
  await window.click("Publish");
  await window.sees("Published");
  await window.review("team");
  expect(readFileSync(file, "utf8")).not.toContain("PAYROLL");

  const backup = join(temporaryFolder(), "backup.zip");
  await tablekeep(home, "backup", backup);
  await tablekeep(home, "restore", backup, "--yes");
  await window.sees("Publishing is paused");
  await window.review("publication-paused");
  await window.click("Publish again…");
  await window.click("Publish");
  await window.seesNo("Publishing is paused");

  await window.click("Stop…");
  await window.review("stop-publishing");
  await window.click("Stop publishing");
  await window.seesNo(file, "main");
  await window.click("Remove…");
  await window.review("remove-role");
  await window.click("Remove role");
  await window.seesNo("erp/ORD*");
});

test("an analyst follows and logs in, then reads everything with every server stopped", async () => {
  const { database, home } = await administrator();
  database.sql(
    `CREATE ROLE publisher LOGIN PASSWORD '${database.password}'; GRANT CREATE ON DATABASE erp TO publisher`,
  );
  await tablekeep(home, "role", "add", "sales", "--allow", "erp/ORD*");
  await tablekeep(home, "publish", "--role", "sales", "--to", database.url.replace("reader", "publisher"));
  const publisher = await openWindow(home);
  await publisher.click("Team");
  await publisher.click("Logins…");
  await publisher.type("Login", "reader");
  await publisher.click("Grant");
  await publisher.sees("reader Revoke");
  await publisher.review("logins");
  await publisher.close();

  const window = await openWindow();
  await window.click("Follow a publication");
  await window.type("File or URL", database.url);
  await window.press(Key.TAB);
  await expect.poll(() => window.driver.findElement(By.css("input")).getAttribute("type")).toBe("password");
  await window.review("follow");
  await window.click("Follow");
  await window.click("Your login");
  await window.type("User", "reader");
  await window.type("Password", database.password);
  await window.review("analyst-login");
  await window.click("Log in");
  await window.sees("Logged in to erp.");

  await tablekeep(window.home, "glossary", "add", "--personal", "big order", "--definition=500 or more.");
  await window.click("Glossary");
  await window.sees("Your administrator publishes them.");
  await window.click("Personal");
  await window.click("Suggest to organization");
  await window.sees("Sent big order to your administrator");
  await window.review("analyst-suggests");
  await tablekeep(home, "team", "sync");
  expect(await tablekeep(home, "review", "list")).toContain("big order");
  await window.click("erp");

  await database.stop();
  await window.click("Sync now");
  await window.sees("Could not connect");
  await window.driver.navigate().refresh();
  await window.openFirstConnection();
  await window.sees("This copy was published");
  await window.sees(CHANGE, "[role=grid]");
  await window.click("public.ORD_HDR");
  await window.sees("Shipped", "aside");
  for (const control of ["Check now", "Tables needing action", "Reanalyze", "PAYROLL"])
    await window.seesNo(control);
  await window.review("analyst-offline");
  await window.click("Changes");
  await window.sees(`Schema changed public.ORD_HDR ${CHANGE}`);
  expect(window.filesHolding("BANDX1")).toEqual([]);

  await window.click("Team");
  await window.sees("Your copy");
  await window.review("analyst-team");
  await window.click("Stop following…");
  await window.review("stop-following");
  await window.click("Stop following");
  await window.sees("None yet", "nav");
});
