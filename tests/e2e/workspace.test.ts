import { test } from "vitest";
import { openShop } from "./window";

test("Settings tries each part of the setup", async () => {
  const window = await openShop();
  await window.click("Settings");
  await window.sees(window.home);
  await window.click("Check my setup");
  await window.sees("OK Keyring", ".diagnoses");
  await window.sees("OK Connection shop", ".diagnoses");
  await window.sees("Note Model", ".diagnoses");
  await window.driver.executeScript("document.querySelector('.diagnoses').scrollIntoView()");
  await window.review("workspace");
});
