import { expect, test } from "vitest";
import { blankAddress, suggestedName, withEngine } from "./address";

test("another engine brings its own port, unless one was typed", () => {
  const postgres = { ...blankAddress("postgres"), host: "db" };
  expect(withEngine(postgres, "mysql")).toMatchObject({ host: "db", port: 3306 });
  expect(withEngine({ ...postgres, port: 6000 }, "mysql").port).toBe(6000);
});

test("a SQLite connection is named after its file", () => {
  const names = ["/data/v1.2/매출.sqlite", "C:\\data\\shop.db", "/data/.hidden"].map((database) =>
    suggestedName({ ...blankAddress("sqlite"), database }),
  );
  expect(names).toEqual(["매출", "shop", ".hidden"]);
});
