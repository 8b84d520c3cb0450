import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPack } from "../../src/output/packs/find";
import { parsePack, teachableShapes } from "../../src/output/packs/schema";
import { ROOT } from "../support/sandbox";
import { PACK } from "./support";

const builtIn = readdirSync(join(ROOT, "packs"));

test.each(builtIn)("the built-in pack %s keeps to the schema of a user's", (name) => {
  expect(readPack(join(ROOT, "packs", name), "built-in").problem).toBeUndefined();
});

test.each([
  ['name = "acme"', 'name = "acne"', 'p:1: name must be "acme", as its folder is, not "acne"'],
  ['"diagnostics"', '"diagnostic"', 'p:2: no pack can teach the shape "diagnostic"; did you mean diagnostics?'],
  ['"diagnostics"', '"json"', 'p:2: no pack can teach the shape "json"; choose from'],
  ["detect", "detects", 'p:3: unknown key "detects"; did you mean detect?'],
  ['detect = ["acme inspector"]', "", "p: detect is missing"],
  ['["acme inspector"]', '"acme"', "p:3: detect must be a list of texts"],
  ['["acme inspector"]', '[""]', "p:3: detect must be a list of texts"],
  ["[lines]", "", 'p:6: unknown key "problem"; put it under [lines]'],
  ["summary", "sumary", 'p:7: the shape diagnostics has no role "sumary"; did you mean summary?'],
  ["['^verdict: ']", "'^verdict: '", "p:7: summary must be a list of patterns"],
  ["^verdict: ", "(", 'p:7: summary has "(", which is not a JavaScript regular expression (Unterminated group)'],
  ["^verdict: ", "(?P<x>.)", "a group is named (?<name>...)"],
  ["'^verdict: '", String.raw`"\d"`, "text with a backslash goes in 'single quotes'"],
])("with %s as %s, the fault is named", (from, to, message) => {
  expect(() => parsePack("p", PACK.replace(from, to), "acme")).toThrow(message);
});

test.each([...teachableShapes()])("the manual has every role of %s", (shape, roles) => {
  const section = readFileSync(join(ROOT, "docs/packs.md"), "utf8").split(`### ${shape}\n`)[1].split("\n#")[0];
  expect(Array.from(section.matchAll(/^\| `(\w+)`/gm), ([, role]) => role)).toEqual(Object.keys(roles));
});
