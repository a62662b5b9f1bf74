import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { Key } from "selenium-webdriver";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "./postgres";
import { freePort } from "./processes";
import { openWindow } from "./window";

const URL_FIELD = "Paste a URL, or fill in the form";

test("editing the URL keeps what was corrected in the other fields", async () => {
  const database = await startPostgres();
  database.sql("CREATE TABLE orders (id int)");
  const window = await openWindow();
  await window.click("Connect a database");
  const mistaken = database.url.replace(`reader:${database.password}`, "raeder:outdated");

  await window.type(URL_FIELD, `${mistaken}?pool_size=5`);
  await window.sees('sets "pool_size", which is not supported');
  await window.type(URL_FIELD, mistaken.replace("@", `@127.0.0.1:${await freePort()},`).slice(0, -1));
  await window.sees("2 hosts");
  await window.type("User", "reader");
  await window.type("Password", database.password);
  await window.click("Failover and session");
  await window.type("Session options", "-c TimeZone=Asia/Seoul");
  await window.review("connection-failover");

  await window.driver.executeScript("document.querySelector('[role=dialog] input').focus()");
  await window.press(Key.END, "p");
  await expect.poll(() => window.driver.executeScript(valuesOfFields)).toContain("erp");
  await window.click("Test connection");
  await window.sees("This account can read 1 table.");
  expect(await window.driver.executeScript(valuesOfFields)).toContain("-c TimeZone=Asia/Seoul");

  await window.type(URL_FIELD, database.url.replace(database.password, "another"));
  await window.sees("1 host");
  await window.click("Test connection");
  await window.sees("password", "[role=alert]");
});

test("each engine shows the fields and sections that it has", async () => {
  const window = await openWindow();
  await window.click("Connect a database");
  const shown = () => window.driver.executeScript("return document.querySelector('[role=dialog]').innerText");
  await window.sees("Failover and session");
  expect(await window.driver.executeScript(valuesOfFields)).toContain("5432");
  await window.review("connection-postgres");

  await window.click("MySQL / MariaDB");
  await expect.poll(() => window.driver.executeScript(valuesOfFields)).toContain("3306");
  expect(await shown()).toMatch(/TLS.*SSH.*Failover(?! and session)/s);

  await window.click("SQLite");
  await window.click("Queries and limits");
  await window.sees("Scan budget");
  expect(await shown()).not.toMatch(/Host|TLS|SSH|Failover|Time zone/);
  await window.review("connection-sqlite");

  await window.type(URL_FIELD, "trino://reader@localhost/lake/sales,crm");
  await window.sees("Scan budget (GB)");
  await expect
    .poll(() => window.driver.executeScript(valuesOfFields))
    .toEqual(expect.arrayContaining(["8080", "lake/sales,crm", "10"]));
  expect(await shown()).toMatch(/Catalogs.*Password or token.*TLS/s);
  expect(await shown()).not.toMatch(/SSH|Failover/);
  await window.review("connection-trino");

  const silent = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const reached = once(silent, "connection");
  await window.type(URL_FIELD, `postgres://reader@127.0.0.1:${(silent.address() as AddressInfo).port}/erp`);
  await window.sees("Failover and session");
  await window.click("Connect");
  await reached;
  await window.click("Cancel");
  await window.sees("Stopped.");
});

const valuesOfFields =
  "return [...document.querySelectorAll('[role=dialog] input')].map(({ value }) => value)";
