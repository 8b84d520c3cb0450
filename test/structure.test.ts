// Holds the source to the rules in CONTRIBUTING.md that a program can check.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { groupBy } from "../src/text/lists";
import { ROOT } from "./support/sandbox";

const SOURCE = join(ROOT, "src");
const files = readdirSync(SOURCE, { recursive: true })
  .filter((name) => /(?<!\.test|\.built|samples)\.ts$/.test(name))
  .map((name) => ({ name, text: readFileSync(join(SOURCE, name), "utf8") }));

test("each file opens with a sentence on what it owns", () => {
  expect(files.length).toBeGreaterThan(100);
  expect(files.filter(({ text }) => !text.startsWith("// ")).map(({ name }) => name)).toEqual([]);
});

test("no exported name is declared twice", () => {
  // The library's names are the commands' own, and the survey's AssemblyScript is a program by itself.
  const own = files.filter(({ name }) => name !== "index.ts" && !name.includes("assembly"));
  const declared = own.flatMap(({ name: file, text }) =>
    Array.from(
      text.matchAll(/^export (?:async )?(?:function\*?|const|class|interface|type|enum) (\w+)/gm),
      ([, name]) => ({ name, file }),
    ),
  );
  const places = [...groupBy(declared, ({ name }) => name).values()];
  expect(places.filter((same) => same.some(({ file }) => file !== same[0].file))).toEqual([]);
});
