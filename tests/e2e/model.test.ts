import { expect, test } from "vitest";
import { fittingReply, startModelServer } from "./modelServer";
import { startPostgres } from "./postgres";
import { openWindow } from "./window";

const LIST = "[role=grid]";

test("an analysis with a model is confirmed, cancelled and retried", async () => {
  const database = await startPostgres();
  for (const name of ["a", "b", "c"])
    database.sql(`CREATE TABLE ${name} AS SELECT generate_series(1, 50) AS ${name}_id`);
  let held = Promise.resolve();
  let release = () => {};
  let broken = false;
  const model = await startModelServer(async (request) => {
    await held;
    return broken ? "Sorry." : fittingReply(request);
  });
  const window = await openWindow();
  await window.resize(1024, 700);

  await window.click("Settings");
  await window.choose("Provider", "llama.cpp");
  await window.type("Base URL", model.url);
  await window.type("API key", "key-of-the-test");
  await window.click("List models");
  await window.choose("Models on the server", "scripted");
  broken = true;
  await window.click("Test model");
  await window.sees("Ask will not work. The model answered without calling the tool");
  await window.sees("Analysis will not work. The model's reply was not JSON.");
  await window.review("settings-failing");
  broken = false;
  await window.click("Test model");
  await window.sees("Ask and analysis will work.");
  await window.review("settings");
  await window.click("Save model");
  await window.sees("Saved the model.");
  await window.type("Base URL", `${model.url}/`);
  await window.sees("Forget it");
  await window.type("Base URL", `${model.url}/elsewhere`);
  await window.seesNo("Forget it");
  await window.type("Base URL", `${model.url}/`);
  await window.click("Save model");
  model.requests.length = 0;

  await window.click("Add connection");
  await window.type("Paste a URL, or fill in the form", database.url);
  await window.click("Connect");
  await window.click("Analyze 3 tables");
  await window.sees("tokens to scripted");
  await window.review("confirm-analysis");
  await window.click("See what will be sent");
  await window.sees("a_id", "pre");
  const previewed = await window.text("[role=dialog] section section:first-of-type pre");
  await window.review("prompt-preview");
  await window.click("Close");
  expect(model.requests).toHaveLength(0);

  held = new Promise((resolve) => {
    release = resolve;
  });
  await window.click("Start analysis");
  await expect.poll(() => model.requests.length).toBe(1);
  expect(model.requests[0]?.authorization).toBe("Bearer key-of-the-test");
  expect(model.requests[0]?.messages.at(-1)?.content.replace(/\s+/g, " ")).toBe(previewed);
  await window.sees("Running (1) public.a Waiting (2) public.b, public.c");
  await window.seesFocusOn("Tables");
  await window.review("progress");

  await window.click("Cancel analysis");
  await window.sees("Cancelling analysis");
  await window.sees("public.a Analyzing Never public.b Not analyzed Never public.c Not analyzed", LIST);
  await window.review("cancelling");
  expect(await window.text()).toContain("Cancelling analysis");
  release();
  await window.sees("Analysis cancelled. 1 of 3 tables analyzed, using 120 tokens.");
  await window.seesNo("Cancelling analysis");
  await window.sees("public.a Analyzed", LIST);
  expect(model.requests).toHaveLength(1);

  broken = true;
  await window.click("Analyze 2 tables");
  await window.click("Start analysis");
  await window.sees("public.c failed. The model's reply was not JSON.");
  await window.sees("Analysis failed.");
  await window.review("failures");
  broken = false;
  await window.click("Retry");
  await window.click("Start analysis");
  await window.sees("Analysis finished. 2 tables analyzed, using 240 tokens.");

  await window.click("Analyses");
  await window.sees("Cancelled 1 of 3 scripted 100 20", LIST);
  await window.review("analyses");
  expect(window.filesHolding("key-of-the-test")).toEqual([]);

  await window.click("Settings");
  await window.click("Remove model…");
  await window.review("remove-model");
  await window.click("Remove model");
  await window.sees("Model None");
});
