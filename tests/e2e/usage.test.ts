import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { query, type Reply, startModelServer } from "./modelServer";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { openWindow, setModel, tablekeep } from "./window";

async function erp() {
  const [database, home] = [await startPostgres(), temporaryFolder()];
  database.sql(readFileSync(new URL("erp.sql", import.meta.url), "utf8"));
  await tablekeep(home, "connection", "add", "erp", database.url);
  await tablekeep(home, "analyze", "erp", "--all");
  return { database, home };
}

test("a role gets its own login, and loses it", async () => {
  const { database, home } = await erp();
  database.sql(
    `CREATE ROLE seller LOGIN PASSWORD 'zq-seller-9'; GRANT SELECT ON "ORD_HDR", "ORD_STS" TO seller`,
  );
  const logins = async () => JSON.parse(await tablekeep(home, "role", "list", "--json"))[0].logins;
  const window = await openWindow(home);
  await window.click("Team");
  await window.click("Add role");
  await window.type("Name", "sales");
  await window.type("Tables", "erp/ORD*");
  await window.type("User on erp", "seller");
  await window.type("Password on erp", "wrong");
  await window.click("Save role");
  await window.sees("password", "[role=dialog] [role=alert]");
  expect(await logins()).toEqual([]);
  await window.type("Password on erp", "zq-seller-9");
  await window.review("role-login");
  await window.click("Save role");
  await window.sees("cannot read 1 table of the role (public.ORD_DTL)");
  await window.sees("Own login");
  await window.review("role-with-login");
  expect(await logins()).toMatchObject([{ user: "seller", password: { kind: "keyring" } }]);
  expect(window.filesHolding("zq-seller-9")).toEqual([]);

  await window.click("Edit…");
  await window.type("User on erp", "");
  await window.click("Save role");
  await window.seesNo("Own login");
  expect(await logins()).toEqual([]);
});

test("usage shows what was relied on, and orders the tables needing action", async () => {
  const { database, home } = await erp();
  const entry = ["takings", "--definition=Not cancelled.", `--formula=SUM("AMT") WHERE "STATUS_CODE" <> 'C'`];
  await tablekeep(home, "glossary", "add", ...entry, "--link=erp/ORD_HDR");
  const window = await openWindow(home);
  await window.click("Team");
  await window.click("Usage");
  await window.sees("No calls in this period");
  await window.review("usage-empty");

  database.sql(`ALTER TABLE "ITEM_MST" ADD "NEW_YN" char(1); ALTER TABLE "ORD_DTL" ADD "NEW_YN" char(1)`);
  const replies: Reply[] = [
    { tool: "get_table_card", args: { table: "ORD_HDR" } },
    query(`SELECT sum("AMT") FROM "ORD_HDR"`),
    query(`SELECT TERM('takings') FROM "ORD_HDR"`),
    query(`SELECT sum("QTY") FROM "ORD_DTL"`),
    query(`SELECT "NOPE" FROM "ORD_DTL"`),
    "That much.",
  ];
  await setModel(home, (await startModelServer(() => replies.shift() ?? "")).url);
  await tablekeep(home, "ask", "erp", "What are the takings?");
  await tablekeep(home, "check", "erp");
  await window.choose("Period", "Last 7 days");
  await window.sees("6 calls by 1 person");
  await window.sees("takings 1 1 1");
  await window.sees("Definition not followed 1");
  await window.sees("Unknown table, column or term 1");
  await window.sees("public.ORD_DTL Schema changed 1 column added (NEW_YN) 1");
  await window.review("usage");
  await window.resize(900, 900);
  await window.review("usage-narrow");

  await window.click("erp");
  await window.sees("1 recent use · 1 column added", "[role=grid]");
  expect(await window.text("[role=grid]")).toMatch(/ORD_DTL.*ITEM_MST.*CUST_MST/);
  await window.review("tables-by-use");
});
