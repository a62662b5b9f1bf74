import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "./processes";
import { startServer } from "./server";
import { openWindow, tablekeep } from "./window";

test("add a person, change their role, renew their token and remove them", async () => {
  const home = temporaryFolder();
  await tablekeep(home, "demo");
  for (const role of ["finance", "sales"]) await tablekeep(home, "role", "add", role, "--allow", "shop/*");
  const [{ status }, window] = [await startServer(home), await openWindow(home)];
  const shownToken = async () => {
    await window.sees("cannot be shown again");
    return /tablekeep_\w+/.exec(await window.text())?.[0] ?? "";
  };
  await window.click("Team");
  await window.click("Add person");
  await window.type("Name", "analyst-1");
  await window.choose("Role", "sales");
  await window.choose("The token lasts", "90 days");
  await window.review("add-person");
  await window.click("Create token");
  const first = await shownToken();
  await window.review("token");
  await window.click("Done");
  expect(await status(first)).toBe(200);

  const choose = async (item: string) => {
    await window.click("Actions for analyst-1");
    await window.click(item);
  };
  await choose("Change role…");
  await window.choose("Role", "finance");
  await window.click("Save");
  await window.seesNo("Role of analyst-1");
  expect(await tablekeep(home, "person", "list")).toContain("finance");
  await window.click("Publish…");
  await window.choose("Role", "Every role and person, for a server");
  await window.type("File or URL", join(temporaryFolder(), "server.tablekeep"));
  await window.review("publish-for-server");
  await window.click("Publish");
  await window.sees("for the server");
  await window.review("people");

  await choose("New token…");
  await window.click("Create token");
  const second = await shownToken();
  await window.click("Done");
  expect([await status(first), await status(second)]).toEqual([401, 200]);
  await choose("Withdraw and remove…");
  await window.click("Remove person");
  await window.sees("They install nothing");
  expect(await status(second)).toBe(401);
});
