import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { startModelServer } from "./modelServer";
import { startPostgres } from "./postgres";
import { temporaryFolder } from "./processes";
import { openWindow, setModel, tablekeep } from "./window";

const EVERYONE = "SELECT full_name, email, visits FROM customers ORDER BY visits DESC";

async function shop() {
  const [home, { sql, url }] = [temporaryFolder(), await startPostgres()];
  sql(`CREATE TABLE customers (id int PRIMARY KEY, full_name text, email text, visits int);
    INSERT INTO customers VALUES (1, 'Maria Okafor', 'm@example.com', 9), (2, 'Tom *Moyo*', 't@example.com', 4)`);
  await tablekeep(home, "connection", "add", "shop", url);
  await tablekeep(home, "analyze", "shop", "--all");
  return home;
}

test("an answer shows names that the model never got, until they are no longer held", async () => {
  const home = await shop();
  const model = await startModelServer(({ messages }) => {
    const results = messages.filter(({ role }) => role === "tool");
    const [first, second] = results[0]?.content.match(/Person_\w+/g) ?? [];
    if (results.length > 1) return `**${first}** came most often, ahead of ${second}.`;
    const sql = first ? `SELECT full_name, visits FROM customers WHERE full_name = '${first}'` : EVERYONE;
    return { tool: "run_sql", args: { sql }, says: first && `Checking ${first}.` };
  });
  await setModel(home, model.url);
  await tablekeep(home, "ask", "shop", "Asked elsewhere");

  const window = await openWindow(home);
  await window.click("Ask");
  await window.type("Question", "Who came most often?");
  await window.press(Key.ENTER);
  await window.sees("Maria Okafor came most often, ahead of Tom *Moyo*.", ".markdown");
  await window.sees("stands for Maria Okafor");
  await window.review("names-answer");
  await window.click("Run again");
  await window.sees("run again just now");
  await window.sees("Maria Okafor", ".result-grid");

  await window.click("Asked elsewhere");
  await window.sees("[name no longer held] came most often", ".markdown");
  await window.sees("Names in this answer are no longer held.");
  await window.review("names-reopened");
  expect(JSON.stringify(model.requests)).not.toContain("Okafor");
  expect(window.filesHolding("Okafor")).toEqual([]);
});

test("names are allowed for a connection, and kept from a role", async () => {
  const home = await shop();
  await tablekeep(home, "role", "add", "interns", "--allow", "shop/*");
  const rows = (...flags: string[]) => tablekeep(home, "tool", "sql", "shop", EVERYONE, ...flags);
  const window = await openWindow(home);
  await window.click("Connection actions");
  await window.click("Edit connection…");
  await window.click("Queries and limits");
  await window.click("Show people's names over MCP");
  await window.review("names-connection");
  await window.click("Save");
  await expect.poll(() => rows("--role=interns")).toContain("Maria Okafor");

  await window.click("Team");
  await window.click("Edit…");
  await window.choose("People's names over MCP", "Masked");
  await window.review("names-role");
  await window.click("Save role");
  await expect.poll(() => rows("--role=interns")).not.toContain("Maria Okafor");
  expect(await rows()).toContain("Maria Okafor");
});
