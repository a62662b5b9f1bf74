import { expect, test } from "vitest";
import { fullPath } from "./fullPath";

test.each([
  ["~/x.md", "/home/me/x.md"],
  ["~", "/home/me"],
  ["x.md", "/home/me/x.md"],
  ["./out/x.md", "/home/me/out/x.md"],
  [".hidden", "/home/me/.hidden"],
  [" '/srv/my files/x.md' ", "/srv/my files/x.md"],
  ["postgres://me@host/team", "postgres://me@host/team"],
  [" ", ""],
])("%s means %s", (typed, meant) => expect(fullPath(typed, "/home/me")).toBe(meant));

test("Windows keeps its drives, shares and separator", () => {
  const full = (typed: string) => fullPath(typed, "C:\\Users\\me");
  expect(full("~\\x.md")).toBe("C:\\Users\\me\\x.md");
  expect(full('"D:\\x.md"')).toBe("D:\\x.md");
  expect(full("\\\\server\\x.md")).toBe("\\\\server\\x.md");
});
