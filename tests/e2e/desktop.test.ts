import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startModelServer } from "./modelServer";
import { temporaryFolder } from "./processes";
import { openWindow, tablekeep } from "./window";

test("files are typed from the home folder or picked, and Tablekeep starts at login", async () => {
  const [home, own] = [temporaryFolder(), temporaryFolder()];
  await tablekeep(home, "demo");
  const window = await openWindow(home, undefined, { HOME: own });
  await window.click("Changes");
  await window.click("Export report");
  await window.type("First day", "2027/2/30");
  await window.type("File", "~/changes.md");
  await window.sees(`That is ${own}/changes.md.`);
  await window.click("Export");
  await window.sees("February 2027 has 28 days.", "[role=alert]");
  await window.review("typed-path");
  await window.type("First day", "2001/2/3");
  await window.click("Export");
  await window.sees(`to ${own}/changes.md.`);
  expect(readFileSync(join(own, "changes.md"), "utf8")).toContain("from 2001-02-03");

  await window.click("Settings");
  const folder = join(own, ".config/autostart");
  const entries = () =>
    existsSync(folder) ? readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8")) : [];
  await window.click("Start Tablekeep at login");
  await expect.poll(entries).toEqual([expect.stringContaining("--hidden")]);
  await expect.poll(() => window.text(".checkbox:has(:checked)")).toContain("at login");
  await window.click("Start Tablekeep at login");
  await expect.poll(entries).toEqual([]);

  await window.choose("Provider", "llama.cpp");
  await window.type("Base URL", (await startModelServer()).url);
  await window.type("API key", "key-of-the-test");
  await window.type("Model name", "scripted");
  await window.click("Ask");
  await window.click("Settings");
  await window.click("Save model");
  await window.sees("Forget it");
  const backup = join(own, "backup.zip");
  await window.click("Back up…");
  await window.pick("Save", backup);
  await window.sees(`Wrote ${backup}.`);
  await tablekeep(home, "model", "clear");
  await window.click("Restore…");
  await window.pick("Open", backup);
  await window.click("Replace everything");
  await window.sees(`Restored ${backup}.`);
  await window.click("Settings");
  await expect
    .poll(() => window.driver.executeScript("return document.querySelector('[type=password]')?.placeholder"))
    .toBe("Not in the keyring. Enter it again");
  await window.review("restored");
});
