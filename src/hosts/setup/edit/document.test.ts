import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { applyChange, checkChange, revertEntry } from "../entries";
import { parseDocument } from "./document";

const LAUNCHER = "/home/u/.local/share/pith/bin/pith";
const changesFor = (file) => [
  { file, why: "prefix", at: ["env", "PREFIX"], set: "/home/u/.local/share/pith/libexec/pith-shell" },
  { file, why: "server", at: ["servers", "pith"], set: { command: LAUNCHER, args: ["mcp"], get: { ask: false } } },
  { file, why: "hook", at: ["hooks", "After"], append: { matcher: "*", hooks: [{ command: `${LAUNCHER} hook x` }] } },
  { file, why: "allow", at: ["rules", "allow"], append: "pith get" },
  { file, why: "style", at: ["style"], set: "terse:low" },
];

const word = fc.constantFrom("a", "pith get", 'q"uo\\te', "é😀", "x]}", "");
const some = (model) => fc.record(model, { requiredKeys: [], noNullPrototype: true });
const settings = some({
  model: word,
  env: some({ A: word, PREFIX: word }),
  servers: some({ other: some({ command: word }), pith: some({ command: word }) }),
  hooks: some({ After: fc.array(some({ matcher: word }), { maxLength: 2 }) }),
  rules: some({ allow: fc.uniqueArray(word, { maxLength: 3 }), deny: fc.array(word, { maxLength: 1 }) }),
  style: word,
});

/** Spells a value with arbitrary gaps, comments and trailing commas. */
function json(value, pick) {
  if (typeof value !== "object") return JSON.stringify(value);
  const gap = () => pick(["", " ", "\n", "\n\t", "\n    ", " /* note, */ ", " // note, \n"]);
  const isList = Array.isArray(value);
  const members = Object.entries(value).map(
    ([key, inner]) => `${gap()}${isList ? "" : `"${key}": `}${json(inner, pick)}${pick(["", "", "", gap()])}`,
  );
  const comma = members.length > 0 ? pick(["", "", ","]) : "";
  return `${isList ? "[" : "{"}${members.join(",")}${comma}${gap()}${isList ? "]" : "}"}`;
}

/** Spells each table with a header, with dotted keys or inline. */
function toml(table, pick, path = []) {
  const inline = (value) => {
    if (typeof value !== "object") return JSON.stringify(value);
    if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
    return `{ ${Object.entries(value).map(([key, inner]) => `${key} = ${inline(inner)}`)} }`;
  };
  const end = () => pick(["\n", "\n", "\n\n", "\n# note\n", " # note\n"]);
  let [lines, sections] = ["", ""];
  for (const [key, value] of Object.entries(table)) {
    const name = [...path, key];
    const form =
      typeof value === "object" && Object.keys(value).length > 0 ? pick(["header", "header", "dotted", ""]) : "";
    if (form === "header" && !Array.isArray(value)) sections += `[${name.join(".")}]\n${toml(value, pick, name)}`;
    else if (form === "header" && typeof value[0] === "object") {
      for (const item of value) sections += `[[${name.join(".")}]]\n${toml(item, pick, name)}`;
    } else if (form === "dotted" && !Array.isArray(value)) {
      for (const [inner, each] of Object.entries(value)) lines += `${key}.${inner} = ${inline(each)}${end()}`;
    } else lines += `${key} = ${inline(value)}${end()}`;
  }
  return lines + sections;
}

const saved = (spell) =>
  fc.tuple(settings, fc.infiniteStream(fc.nat(83))).map(([value, choices]) => {
    const pick = (options) => options[choices.next().value % options.length];
    const text = pick(["", "\ufeff"]) + spell(value, pick).trimEnd() + pick(["", "\n", "\n\n"]);
    return text.replaceAll("\n", pick(["\n", "\r\n"]));
  });

function setUp(file, original) {
  let text = original;
  const entries = changesFor(file).map((change) => {
    const applied = applyChange(change, text);
    text = applied.text;
    return JSON.parse(JSON.stringify(applied.entry));
  });
  return { text, undo: (now) => entries.reduceRight((edited, entry) => revertEntry(entry, edited), now) };
}

const notesIn = (text) => text.match(/note/g)?.length ?? 0;

test.each([
  ["settings.json", json, "// edited"],
  ["config.toml", toml, "# edited"],
])("any %s takes the changes once, and gives them up again", (file, spell, comment) => {
  const property = fc.property(saved(spell), (original) => {
    const { text, undo } = setUp(file, original);
    expect(changesFor(file).map((change) => checkChange(change, text))).toEqual(Array(5).fill("present"));
    expect(setUp(file, text).text).toBe(text);
    if (original.includes("\r\n")) expect(text).not.toMatch(/[^\r]\n/);
    expect(undo(text)).toBe(original);

    // Any edit rules out the exact reversal, so each entry has to be found by its path.
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    const undone = undo(text.replace(/^\ufeff?/, `$&${comment}${eol}${eol}`));
    expect(parseDocument(file, undone)).toEqual(parseDocument(file, original));
    expect(undone).toContain(comment);
    if (!/pith\b(?! get)/.test(original)) expect(notesIn(undone)).toBe(notesIn(original));
  });
  fc.assert(property, { seed: 18, numRuns: 40 });
});

test("a TOML file with mixed line endings keeps each line's own, and nothing is printed", () => {
  const warn = vi.spyOn(console, "warn");
  onTestFinished(() => warn.mockRestore());
  const original = '# one\r\nmodel = "a"\n\nstyle = "b"\r\n\r\n[env]\nA = "c"\r\n\n[rules]\r\nallow = ["d"]\n';
  const { text, undo } = setUp("config.toml", original);
  expect(text).toContain('# one\r\nmodel = "a"\n\nstyle = "terse:low"\r\n\r\n[env]\nA = "c"\r\n');
  expect(undo(text)).toBe(original);
  expect(undo(`# edited\n${text}`)).toContain(
    '# edited\n# one\r\nmodel = "a"\n\nstyle = "b"\r\n\r\n[env]\nA = "c"\r\n',
  );
  expect(warn).not.toHaveBeenCalled();
});
