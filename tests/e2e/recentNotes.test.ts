import { expect, test } from "vitest";
import { openShop, tablekeep } from "./window";

test("Review lists recent notes, to remove or to make descriptions", async () => {
  const window = await openShop();
  for (const text of ["Amounts include <b>VAT</b>.", "Cancelled orders count as revenue."])
    await tablekeep(window.home, "tool", "note", "shop", "ORDERS", text);
  await window.click("Review");
  await window.click("Recent notes");
  await window.sees("Amounts include <b>VAT</b>.");
  await window.review("recent-notes");

  await window.click("Remove");
  await window.sees("Cancelled orders count as revenue.", "[role=dialog]");
  await window.click("Remove");
  await window.seesNo("Cancelled orders count as revenue.");

  await window.click("Make it a description");
  const options = "return document.querySelectorAll('[role=dialog] option').length";
  await expect.poll(() => window.driver.executeScript(options)).toBeGreaterThan(1);
  await window.choose("Of", "The column AMT");
  await window.type("Description", "Includes VAT.");
  await window.review("recent-notes-describe");
  await window.click("Save description");
  await window.sees("No card has a note");
  expect(await tablekeep(window.home, "tool", "card", "shop", "ORDERS")).toMatch(/AMT.*Includes VAT\./);
});
