import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { openShop, openWindow } from "./window";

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

test("every screen of an empty workspace says what to do next", async () => {
  const window = await openWindow();
  await window.sees("Welcome to Tablekeep");
  const screens = {
    Ask: "Add a connection",
    Glossary: "Add a term",
    Review: "Import a glossary",
    Minutes: "Add a model",
    "Audit log": "No changes yet",
    Team: "Add role",
  };
  for (const [screen, advice] of Object.entries(screens)) {
    await window.goTo(screen);
    await window.sees(advice, "main");
    await window.review(`empty-${screen}`);
  }
});

test("the focus follows quick open, and returns from a menu's dialog", async () => {
  const window = await openShop();
  await window.sees("ORDERS", "[role=grid]");
  await window.goTo("Settings");
  await window.sees("Save model");
  await window.goTo("ORDERS");
  await window.sees("ORDERS", "aside h2");
  await window.seesFocusOn("Tables");

  await window.press(Key.TAB, Key.TAB);
  await window.seesFocusOn("Table actions");
  await window.press(Key.ENTER);
  await window.seesFocusOn("Deprecate…");
  await window.press(Key.ARROW_DOWN);
  await window.seesFocusOn("Analyze from scratch");
  await window.press(Key.ARROW_DOWN);
  await window.seesFocusOn("Reset…");
  await window.press(Key.ENTER);
  await window.sees("Reset 1 table", "[role=dialog]");
  await window.press(Key.ESCAPE);
  await window.seesFocusOn("Table actions");

  await window.press(Key.ESCAPE);
  await window.seesNo("ORDERS", "aside");
  await window.seesFocusOn("Tables");

  await window.click("Settings");
  await window.goTo("Team");
  await window.sees("Add role", "main");
  // `:focus` would also need the window to be active, which nothing ensures without a window manager.
  await expect
    .poll(() => window.driver.executeScript("return document.activeElement.localName"))
    .toBe("main");
});
