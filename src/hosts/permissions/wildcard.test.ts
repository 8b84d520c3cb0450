import { expect, test } from "vitest";
import { escapeGlob, matchesGlob, matchesWildcard } from "./wildcard";

test.each([
  ["git * main", "git push origin main", true],
  ["git * main", "git push origin main2", false],
  ["ls *", "lsof", false],
  ["ls*", "lsof", true],
  ["echo *", "echo a\nb", true],
  ["a.b", "axb", false],
  ["a?c", "abc", false],
  [`${"*a".repeat(30)}b`, "a".repeat(5000), false],
])("the wildcard %j against a text", (pattern, text, fits) => {
  expect(matchesWildcard(pattern, text)).toBe(fits);
});

test("? is one character where the host says so", () => {
  expect(["a🦊c", "ac"].map((text) => matchesWildcard("a?c", text, { anyOne: true }))).toEqual([true, false]);
});

test.each([
  ["/p/*.pem", "/p/a.pem", true],
  ["/p/*.pem", "/p/sub/a.pem", false],
  ["/p/**/*.pem", "/p/a.pem", true],
  ["/p/**/*.pem", "/p/.x/y/.a.pem", true],
  ["/p/key[0-9]", "/p/key7", true],
  ["/p/key[!0-9]", "/p/key7", false],
  ["/p/key[", "/p/key[", true],
  [`${escapeGlob("/p/[2024] *?\\")}/*`, "/p/[2024] *?\\/a", true],
  [escapeGlob("/p/*"), "/p/a", false],
])("the glob %j against %j", (glob, path, fits) => {
  expect(matchesGlob(glob, path)).toBe(fits);
});
