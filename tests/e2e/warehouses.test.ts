import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test, vi } from "vitest";
import { temporaryFolder } from "./processes";
import { openWindow } from "./window";

const URL_FIELD = "Paste a URL, or fill in the form";
const { TABLEKEEP_DUCKDB = "duckdb", TABLEKEEP_TEST_TRINO } = process.env;

test("a DuckDB file is connected, analyzed and checked, and a writer gets it in between", async () => {
  const file = join(temporaryFolder(), "marts.duckdb");
  const sql = (text: string) => execFileSync(TABLEKEEP_DUCKDB, ["-no-init", file, text]);
  sql(`CREATE TABLE orders AS SELECT n AS id, ['NEW', 'PAID'][n % 2 + 1] AS status_cd, ['gift'] AS tags,
    {'email': n || '@example.com', 'floor': n % 9} AS drop_off FROM range(200) t(n)`);
  const window = await openWindow();
  await window.click("Connect a database");
  await window.type(URL_FIELD, file);
  await window.click("Test connection");
  await window.sees("Connected to DuckDB");
  await window.review("connection-duckdb");
  await window.click("Connect");
  await window.click("Analyze 1 table");
  await window.sees("Analysis finished. 1 table analyzed.");

  // The screen compares the list soon after it opens, and holds the file while it does.
  const insert = "INSERT INTO orders (id, status_cd) VALUES (200, 'BACK')";
  await vi.waitFor(() => sql(insert), { timeout: 30_000 });
  await window.click("Check now");
  await window.sees("1 value added to status_cd (BACK)", "[role=grid]");
  await window.click("main.orders");
  await window.sees("drop_off", "aside");
  await window.review("duckdb-table");
});

test.skipIf(!TABLEKEEP_TEST_TRINO)("an analysis on Trino first says what it would scan", async () => {
  const port = readFileSync(join(TABLEKEEP_TEST_TRINO ?? "", "port"), "utf8").trim();
  const window = await openWindow();
  await window.click("Connect a database");
  await window.type(URL_FIELD, `trino://reader@127.0.0.1:${port}/tpch/tiny`);
  await window.click("Test connection");
  await window.sees("This account can read 8 tables.");
  await window.click("Checks and tables");
  await window.review("trino-form");
  await window.click("Connect");
  await window.click("Analyze 8 tables");
  await window.sees("in 86,805 rows are scanned");
  await window.review("trino-estimate");
  await window.click("Cancel");
  await window.sees("8 Not analyzed");

  await window.click("tpch.tiny.nation");
  await window.click("Analyze");
  await window.sees("in 25 rows are scanned");
  await window.click("Start analysis");
  await window.sees("Analysis finished. 1 table analyzed.");
  await window.review("trino-table");
});
