import { readFileSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { startPostgres } from "./postgres";
import { openWindow, tablekeep } from "./window";

const LIST = "[role=grid]";
const PANE = "aside";

test("connect, analyze, change, check, reanalyze, revoke and clean up", async () => {
  const database = await startPostgres();
  database.sql(readFileSync(new URL("erp.sql", import.meta.url), "utf8"));
  const window = await openWindow();
  await window.sees("Welcome to Tablekeep");
  await window.review("first-run");

  await window.click("Connect a database");
  await window.type("Paste a URL, or fill in the form", database.url);
  await window.click("Test connection");
  await window.sees("This account can read 8 tables.");
  await window.type("Password", "not the password");
  await window.click("Connect");
  await window.sees("password", "[role=alert]");
  await window.review("connection-form");
  await window.click("Queries and limits");
  await window.click("TLS");
  await window.click("SSH tunnel");
  await window.click("Connect through an SSH server");
  await window.review("connection-sections");
  await window.click("Connect through an SSH server");
  await window.type("Password", database.password);
  await window.click("Connect");
  await window.sees("8 Not analyzed");
  expect(window.filesHolding(database.password)).toEqual([]);

  await window.click("public.창고");
  await window.review("no-card");
  await window.click("Flag personal columns");
  await window.click("지역");
  await window.review("flag-columns");
  await window.click("Save");
  await window.sees("Flagged as personal: 지역.", PANE);
  await window.click("Close table");

  await window.click("Analyze 8 tables");
  await window.sees("Analysis finished. 8 tables analyzed.");
  await window.click("Dismiss result");
  expect(window.filesHolding("BANDX1")).not.toEqual([]);
  expect(window.filesHolding("부산")).toEqual([]);

  database.sql(`
    ALTER TABLE "ORD_HDR" ADD "RETURN_YN" char(1) NOT NULL DEFAULT 'N';
    INSERT INTO "ORD_STS" VALUES ('R', 'Returned');
    UPDATE "ORD_HDR" SET "STATUS_CODE" = 'R', "RETURN_YN" = 'Y' WHERE "ORD_ID" % 31 = 0;`);
  await window.click("Check now");
  await window.sees("1 column added (RETURN_YN); 1 value added to STATUS_CODE (R)", LIST);
  await window.sees("2 Schema changed");
  await window.review("tables");

  await window.click("public.ORD_HDR");
  await window.sees("R", `${PANE} tr:last-child ins`);
  await window.sees("RETURN_YN column added", PANE);
  await window.sees("Shipped", PANE);
  await window.seesNo("Checked.");
  await window.review("table-pane");
  if (process.env.UPDATE_README_IMAGE) await window.screenshot("window", "docs/images");
  await window.resize(1024, 700);
  await window.review("table-pane-small");
  await window.click("Sample rows");
  await window.review("sample-rows");
  await window.click("What the model gets");
  await window.sees("1 column added (RETURN_YN)", `${PANE} pre`);
  await window.review("model-text");
  await window.click("Card");
  await window.click("Flag personal columns");
  await window.click("RETURN_YN");
  await window.click("Save");
  await window.seesNo("Personal columns of");
  await window.click("public.ORD_STS");
  await window.sees("ORD_STS", `${PANE} h2`);
  await window.click("public.CUST_MST");
  await window.sees("Personal", PANE);
  await window.sees("PREFS xml XML", PANE);
  expect(window.filesHolding("@example.com")).toEqual([]);
  await window.click("Close table");

  await window.click("Select public.ORD_HDR");
  await window.press(Key.ARROW_DOWN, Key.SPACE);
  await window.sees("2 selected");
  await window.click("Analyze selected");
  await window.sees("Analysis finished. 2 tables analyzed.");
  await window.seesNo("Schema changed", LIST);
  expect(await tablekeep(window.home, "tool", "card", "erp", "ORD_HDR")).toMatch(/RETURN_YN.*personal/);

  database.sql(`REVOKE SELECT ON "PAYROLL" FROM reader`);
  await window.click("Check now");
  await window.sees("public.PAYROLL Unavailable", LIST);
  await window.review("unavailable");
  await window.click("Clean up unavailable");
  await window.sees("PAYROLL", "[role=dialog]");
  await window.review("clean-up");
  await window.click("Clean up 1 table");
  await window.sees("Cleaned up 1 table.");
  await window.seesNo("PAYROLL", LIST);
  expect(window.filesHolding("BANDX1")).toEqual([]);

  await window.click("Changes");
  await window.sees("Schema changed public.ORD_HDR 1 column added (RETURN_YN)");
  await window.review("timeline");

  await database.stop();
  await window.click("Tables");
  await window.click("Check now");
  await window.sees("The table list could not be verified.");
  await window.sees("public.ORD_HDR Analyzed", LIST);
  await window.review("unverified");
});
