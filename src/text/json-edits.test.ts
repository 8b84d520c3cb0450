import fc from "fast-check";
import { expect, test } from "vitest";
import { applyJsonEdits } from "./json-edits";

const ODD =
  ' {\r\n "n" : 1.0, "id":12345678901234567890 ,"s":"\\u00e9\\/ \\"]} \\\\", "list": [ 1e3 , {"a":null} , [] ] }\n';

test.for([
  ["nothing", [], "", ""],
  ["a value", [{ at: ["list", 1, "a"], set: 'say "hi"\n' }], "null", '"say \\"hi\\"\\n"'],
  ["a missing key", [{ at: ["new"], set: 1 }], "] }", '] ,"new":1}'],
  ["a missing list in a missing object", [{ at: ["x", "y"], append: 1 }], "] }", '] ,"x":{"y":[1]}}'],
  ["a key inside null", [{ at: ["list", 1, "a", "b"], set: 1 }], "null", '{"b":1}'],
  ["an empty list", [1, 2].map((append) => ({ at: ["list", 2], append })), "[]", "[1,2]"],
  ["the first key", [{ at: ["n"], remove: true }], '\r\n "n" : 1.0,', ""],
  ["the last item", [{ at: ["list", 2], remove: true }], ", [] ", ""],
  ["a key that is already gone", [{ at: ["x", "y"], remove: true }], "", ""],
  ["items by their first index", [0, 1].map((n) => ({ at: ["list", n], remove: true })), ' 1e3 , {"a":null} ,', ""],
  ["the same value twice", [1, 2].map((set) => ({ at: ["n"], set })), "1.0", "2"],
  [
    "a new value",
    [
      { at: ["n"], set: [1] },
      { at: ["n"], append: 2 },
    ],
    "1.0",
    "[1,2]",
  ],
])("changing %s leaves every other byte", ([, edits, before, after]) => {
  expect(applyJsonEdits(ODD, edits)).toBe(ODD.replace(before, after));
});

test("finds a key that is spelt with escapes, or given twice", () => {
  expect(applyJsonEdits('{"a":1,"\\u0061":2}', [{ at: ["a"], set: 3 }])).toBe('{"a":3,"\\u0061":3}');
});

test.for([
  { at: ["list", 3], set: 1 },
  { at: ["list", "a"], set: 1 },
  { at: ["s", "a"], set: 1 },
  { at: ["list", 1], append: 1 },
  { at: [], remove: true },
])("refuses a change that does not fit, at $at", (edit) => {
  expect(() => applyJsonEdits(ODD, [edit])).toThrow(`no place for a change at ${JSON.stringify(edit.at)}`);
});

test("throws on a body that is cut off anywhere", () => {
  for (let length = 0; length < ODD.trimEnd().length; length++)
    expect(() => applyJsonEdits(ODD.slice(0, length), [{ at: ["list", 1, "a"], set: 1 }])).toThrow();
});

test("skips values of any depth", () => {
  const deep = "[".repeat(100_000) + "]".repeat(100_000);
  expect(applyJsonEdits(`[${deep},1]`, [{ at: [1], set: 2 }])).toBe(`[${deep},2]`);
});

/** Walks a value, and at each place takes the next choice. Returns the value that its edits should give. */
function editAtRandom(value, at, choose, edits) {
  const choice = at.length === 0 ? 9 : choose();
  if (choice === 0) edits.push({ at, remove: true });
  if (choice === 1) edits.push({ at, set: ['\\"'] });
  if (choice < 2) return choice === 0 ? undefined : ['\\"'];
  if (typeof value !== "object" || value === null) return value;
  const isList = Array.isArray(value);
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, editAtRandom(inner, [...at, isList ? Number(key) : key], choose, edits)])
    .filter(([, inner]) => inner !== undefined);
  if (choice < 5 && !Object.hasOwn(value, "added")) {
    edits.push(isList ? { at, append: 7 } : { at: [...at, "added"], set: 7 });
    entries.push(["added", 7]);
  }
  return isList ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

test("gives what the same changes give on the parsed value", () => {
  const values = fc.array(fc.jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom(...'a"\\[]{},: é\n') }), {
    maxLength: 4,
  });
  const property = fc.property(values, fc.infiniteStream(fc.nat(9)), fc.nat(2), (value, choices, indent) => {
    const edits = [];
    const expected = editAtRandom(value, [], () => choices.next().value, edits);
    const edited = applyJsonEdits(JSON.stringify(value, null, indent), edits);
    expect(JSON.stringify(JSON.parse(edited))).toBe(JSON.stringify(expected));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
