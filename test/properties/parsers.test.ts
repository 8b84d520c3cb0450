import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEditRequest } from "../../src/code/edit/request";
import { checkVariables, fillTemplate, spareSemicolon } from "../../src/code/edit/rewrite/fill";
import { SqlSchema } from "../../src/code/graph/sql/schema";
import { parseFile } from "../../src/code/parse/parse";
import { parseTarget } from "../../src/code/target";
import { encodeDocuments } from "../../src/digest/shapes/json/encode";
import { decodeLossless, parseJsonDocuments } from "../../src/digest/shapes/json/lossless";
import { checkCommand } from "../../src/hosts/permissions/guard";
import { escapeGlob, matchesGlob } from "../../src/hosts/permissions/wildcard";
import { editDocument, parseDocument } from "../../src/hosts/setup/edit/document";
import { compilePattern } from "../../src/output/get/grep-pattern";
import { inferIntent } from "../../src/output/intent";
import { parsePack } from "../../src/output/packs/schema";
import { tomlLayer } from "../../src/system/settings";
import { FileFault } from "../../src/system/text-files";
import { attempt } from "../../src/text/errors";
import { endOfValue, skipSpace } from "../../src/text/json-edits";
import { formatRanges, parseRanges } from "../../src/text/ranges";
import { podList } from "../support/pods.mjs";
import { ROOT, sandbox } from "../support/sandbox";
import { damaged } from "./damage";
import { holds, holdsWhenAccepted, unlessRefused } from "./holds";

const JSONS = [
  JSON.stringify(podList(3), null, 1),
  '[{"a":1.10,"b":"x|y"},{"a":-2e3,"b":"\\"\\u00e9"},{"a":[],"c":{}}]',
];
const SQL = `CREATE TABLE IF NOT EXISTS app."users" (id serial PRIMARY KEY, name varchar(9) NOT NULL DEFAULT 'it''s');
/* items */ CREATE TABLE items (LIKE users, owner int REFERENCES users (id), CONSTRAINT k FOREIGN KEY (id) REFERENCES b (c));
DO $$ BEGIN ALTER TABLE items ADD COLUMN n int, DROP CONSTRAINT k, ALTER n TYPE text, RENAME n TO m; END $$; -- done
RENAME TABLE \`items\` TO [things]; ALTER TYPE a RENAME TO b; DROP TABLE IF EXISTS users, b;`;
const SETTINGS = {
  "a.json": '{\n  // mine\n  "env": { "A": "1" },\n  "hooks": { "Stop": [{ "command": "x" },] }\n}\n',
  "a.toml": '# mine\nmodel = "m"\nenv.B = 2\n\n[hooks]\nStop = [{ command = "x" }]\n\n[[more]]\nat = 2026-01-01\n',
};

test("ranges are refused, or read back as they are written", () =>
  holdsWhenAccepted(damaged(["7", "10-40,90:95 500-"]), (text) => {
    const ranges = unlessRefused(() => parseRanges([text]));
    if (ranges) expect(parseRanges([formatRanges(ranges)])).toEqual(ranges);
    return ranges !== undefined;
  }));

test("a target is refused, or names a file or a symbol of its text", () =>
  holdsWhenAccepted(damaged(["src/a b.ts:10-40,90", "a.py#Cart.total", "#f"]), (text) => {
    const target = unlessRefused(() => parseTarget(text));
    if (target) expect(text).toContain(target.file || target.name);
    return target !== undefined;
  }));

test("JSON is read as JSON.parse reads it, and comes back from its lossless form", () =>
  holdsWhenAccepted(damaged(JSONS), (text) => {
    const [value, documents] = [attempt(() => JSON.parse(text)), parseJsonDocuments(text)];
    expect(documents?.length === 1, "is one document").toBe(value !== undefined);
    if (value === undefined) return false;
    expect(JSON.stringify(JSON.parse(decodeLossless(encodeDocuments(documents))))).toBe(JSON.stringify(value));
    expect(endOfValue(text, skipSpace(text, 0))).toBe(text.trimEnd().length);
    return true;
  }));

test("a damaged lossless form is refused, or gives JSON", () =>
  holdsWhenAccepted(damaged(JSONS.map((json) => encodeDocuments(parseJsonDocuments(json)))), (text) => {
    const decoded = unlessRefused(() => decodeLossless(text));
    for (const line of decoded?.split("\n") ?? []) expect(() => JSON.parse(line)).not.toThrow();
    return decoded !== undefined;
  }));

test("SQL gives tables on lines that exist", () =>
  holdsWhenAccepted(damaged([SQL]), (text) => {
    const schema = new SqlSchema();
    schema.apply("a.sql", text);
    const count = text.split("\n").length;
    expect(schema.tables.filter(({ name, line }) => !name || line > count)).toEqual([]);
    return schema.tables.length > 0;
  }));

test("a source file in any language gives symbols that lie in its text", () => {
  const fixtures = readdirSync(join(ROOT, "languages"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.includes("/fixture."))
    .sort()
    .map((name) => fc.tuple(fc.constant(name), damaged([readFileSync(join(ROOT, "languages", name), "utf8")])));
  const check = async ([name, text]) => {
    const count = text.split("\n").length;
    const isSound = ({ firstLine, nameLine, lastLine, span: [start, end] }) =>
      firstLine <= nameLine && nameLine <= lastLine && lastLine <= count && start < end && end <= text.length;
    const { symbols } = await parseFile(name, text);
    expect(symbols.filter((symbol) => !isSound(symbol))).toEqual([]);
    return symbols.length > 0;
  };
  return holdsWhenAccepted(fc.noBias(fc.oneof(...fixtures)), check, 20);
});

test("any shell line has an intent, and is refused if it starts with a denied command", () => {
  const box = sandbox({ CLAUDECODE: "1" });
  box.write(".claude/settings.json", JSON.stringify({ permissions: { deny: ["Bash(deploy)", "Read(.env)"] } }));
  const sound = `cd a && A=1 env sh -c 'git diff | head -n 5' 2>&1; for f in $(ls); do cat "$f"; done`;
  return holds(damaged([sound]), (line) => {
    expect(inferIntent(line, []).label).toBeTypeOf("string");
    expect(() => checkCommand(`deploy\n${line}`, box)).toThrow("nothing was run");
  });
});

test("a pattern for grep is refused, or compiles; as plain text, it finds itself", () =>
  holdsWhenAccepted(damaged(["^\\(ERROR\\|warn\\) [[:digit:]]\\{2,3\\}\\>", "(?i).*a[^b-d]+\\p{L}$"]), (pattern) => {
    const compiled = (fixed) => unlessRefused(() => compilePattern({ pattern, fixed, ignoreCase: false }));
    const [asPattern, asText] = [compiled(false), compiled(true)];
    asPattern?.test("");
    if (asText) expect(asText.test(pattern)).toBe(true);
    return asPattern !== undefined && asText !== undefined;
  }));

test("any glob can be tried, and an escaped path fits itself", () =>
  holds(damaged(["/src/**/[!a-c]?/*.ts"]), (text) => {
    expect(matchesGlob(text, "/src/a/de/f.ts")).toBeTypeOf("boolean");
    expect(matchesGlob(escapeGlob(text), text)).toBe(true);
  }));

test("a request for edits is refused, or holds what its JSON holds", () =>
  holdsWhenAccepted(damaged(['{"edits":[{"file":"a.ts","old":"x\\n","new":"y"}]}']), (text) => {
    const request = unlessRefused(() => parseEditRequest(text));
    if (request) expect([JSON.parse(text), { edits: JSON.parse(text) }]).toContainEqual(request);
    return request !== undefined;
  }));

test("a template for a rewrite is refused, or is filled with all of its own words and no variable", () => {
  const [pattern, text] = ["f($A, $$$REST)", "  f(ONE(\r\n    1), TWO);\r\n"];
  const spanOf = (part: string) => ({ start: text.indexOf(part), end: text.indexOf(part) + part.length });
  const ownWords = (words: string) => words.replace(/[^a-z]/g, "");
  const sound = ["g($A, $$$REST)", 'if (ok) {\n  h([$$$REST, $A], "\\$B");\n}'];
  return holdsWhenAccepted(fc.tuple(damaged(sound), fc.boolean()), ([template, hasRest]) => {
    if (!unlessRefused(() => checkVariables(pattern, template) ?? true)) return false;
    const captures = new Map([["A", spanOf("ONE(\r\n    1)")], ...(hasRest ? [["REST", spanOf("TWO")]] : [])]);
    const match = spareSemicolon({ ...spanOf(text.trim()), captures }, text, pattern, template);
    const layout = { isInString: () => false, codeIn: (span) => span };
    const [{ text: filled }] = fillTemplate([match], { text, template, layout, brackets: new Map() });
    expect(ownWords(filled)).toBe(ownWords(template));
    expect(filled).not.toMatch(/(?<!\r)\n/);
    expect(filled.split("ONE(").length - 1).toBe(template.match(/(?<!\\\$*)\$A(?![A-Z\d_])/g)?.length ?? 0);
    return true;
  });
});

test("each problem in the settings is one line", () =>
  holdsWhenAccepted(damaged(['budget = 2500\nexclude = ["git log", "cat"]\n[more]\nbudget = { a = 1 }\n']), (text) => {
    const problems = unlessRefused(() => tomlLayer("config.toml", text), FileFault)?.problems ?? [];
    expect(problems.filter((problem) => !/^config\.toml[^\n]+$/.test(problem))).toEqual([]);
    return problems.length > 0;
  }));

test("a pack is refused, or has its folder's name", () =>
  holdsWhenAccepted(damaged([readFileSync(join(ROOT, "packs/pytest/pack.toml"), "utf8")]), (text) => {
    const pack = unlessRefused(() => parsePack("pack.toml", text, "pytest"), FileFault);
    if (pack) expect(pack.name).toBe("pytest");
    return pack !== undefined;
  }));

test.each(Object.entries(SETTINGS))("a host's %s is refused, or takes a value", (file, sound) =>
  holdsWhenAccepted(fc.tuple(damaged([sound]), fc.constantFrom("env", "hooks", "fresh")), ([text, table]) => {
    const edited = unlessRefused(() => editDocument(file, text, [table, "pith"], "on"));
    if (edited !== undefined) expect(parseDocument(file, edited)[table].pith).toBe("on");
    return edited !== undefined;
  }),
);
