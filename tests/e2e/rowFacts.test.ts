import { test } from "vitest";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { openWindow, tablekeep } from "./window";

test("read what a table's rows are, and a view's SQL", async () => {
  const [home, { sql, url }] = [temporaryFolder(), await startPostgres()];
  sql(`CREATE TABLE stock (item_id int, as_of date, quantity int, del_yn char(1), details jsonb);
       INSERT INTO stock SELECT n % 5, date '2024-03-01' + n / 5, n, CASE n WHEN 7 THEN 'Y' ELSE 'N' END,
         '{"shelf": {"row": 1}, "tags": ["a"]}' FROM generate_series(0, 49) n;
       CREATE VIEW shelved AS SELECT item_id, as_of FROM stock WHERE del_yn = 'N'`);
  await tablekeep(home, "connection", "add", "depot", url);
  await tablekeep(home, "analyze", "depot", "--all");

  const window = await openWindow(home);
  await window.goTo("stock");
  await window.sees("One row per item_id and as_of. No key is declared. This held for all rows");
  await window.sees("Live rows have del_yn = 'N'.");
  await window.sees("Sum quantity within one date only.");
  await window.sees("tags[] string");
  await window.review("row-facts");
  await window.click("Edit del_yn");
  await window.choose("Marks which rows count", "No");
  await window.review("overrule-row-fact");
  await window.click("Save");
  await window.seesNo("Live rows have");
  await window.goTo("shelved");
  await window.sees("FROM public.stock WHERE");
  await window.review("view-sql");
});
