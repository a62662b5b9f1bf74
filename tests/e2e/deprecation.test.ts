import { expect, test } from "vitest";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { openWindow, tablekeep } from "./window";

test("answer suggested deprecations, and deprecate a table by hand", async () => {
  const [home, { sql, url }] = [temporaryFolder(), await startPostgres()];
  sql(`CREATE TABLE orders AS SELECT n AS id, date '2024-01-01' + n AS made_on FROM generate_series(1, 90) n;
    CREATE TABLE orders_20240301 AS SELECT * FROM orders WHERE id <= 60; CREATE TABLE orders_bak AS TABLE orders;
    CREATE TABLE sales AS SELECT id, id * 3 AS amt FROM orders`);
  await tablekeep(home, "connection", "add", "shop", url);
  await tablekeep(home, "analyze", "shop", "--all");

  const window = await openWindow(home);
  await window.click("Review copies…");
  await window.sees("public.orders_20240301 looks like a copy of public.orders.");
  await window.review("copies");
  await window.click("Deprecate");
  await window.sees("Deprecated", "[role=dialog]");
  await window.click("Dismiss");
  await window.sees("Dismissed", "[role=dialog]");
  await window.review("copies-answered");
  await window.click("Close");
  await window.sees("Use public.orders instead");
  await window.review("deprecated-list");

  await window.goTo("sales");
  await window.click("Table actions");
  await window.click("Deprecate…");
  await window.type("Use instead", "sales");
  await window.click("Deprecate");
  await window.sees("public.sales cannot replace itself.");
  await window.review("deprecate");
  await window.type("Use instead", "orders");
  await window.click("Deprecate");
  await window.sees("Deprecated. Use public.orders instead.");
  await window.review("deprecated-pane");
  expect(await tablekeep(home, "tool", "card", "shop", "sales")).toContain("This table is deprecated");
  await window.click("Take back");
  await window.seesNo("Deprecated. Use");
});
