import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { startPostgres } from "./postgres";
import { openWindow, tablekeep } from "./window";

const LIST = "[role=grid]";

test("the window follows the command, and a long list works from the keyboard", async () => {
  const database = await startPostgres();
  database.sql(
    `SELECT format('CREATE VIEW t%s AS SELECT 1 AS n', to_char(n, 'FM00000')) FROM generate_series(1, 10000) n \\gexec`,
  );
  const window = await openWindow();
  await window.sees("Welcome to Tablekeep");
  await tablekeep(window.home, "connection", "add", "big", database.url);
  await window.sees("Not analyzed 10,000 tables in big");
  await window.click("Go to analyze");
  await window.sees("10,000 Not analyzed");
  expect(
    await window.driver.executeScript("return document.querySelectorAll('[role=row]').length"),
  ).toBeLessThan(60);

  await window.pressWithControl("f");
  await window.press(Key.ARROW_DOWN, Key.END, Key.ENTER);
  await window.sees("t10000", "aside h2");
  await window.sees("t10000", LIST);
  await window.press(Key.ARROW_UP);
  await window.sees("t09999", "aside h2");

  await tablekeep(window.home, "analyze", "big", "t09999");
  await window.sees("Analysis finished. 1 table analyzed.");
  await window.press(Key.ESCAPE);
  await window.seesNo("t09999", "aside");

  await window.pressWithControl("f");
  await window.press("t0999");
  await window.sees("10 of 10,000 tables");
  await window.sees("t09999 View Analyzed", LIST);
  await window.review("many-tables");
});
