import { test } from "vitest";
import { temporaryFolder } from "./processes";
import { openWindow, tablekeep } from "./window";

test("Settings tries each part of the setup", async () => {
  const home = temporaryFolder();
  await tablekeep(home, "demo");
  const window = await openWindow(home);
  await window.click("Settings");
  await window.sees(home);
  await window.click("Check my setup");
  await window.sees("OK Keyring", ".diagnoses");
  await window.sees("OK Connection shop", ".diagnoses");
  await window.sees("Note Model", ".diagnoses");
  await window.driver.executeScript("document.querySelector('.diagnoses').scrollIntoView()");
  await window.review("workspace");
});
