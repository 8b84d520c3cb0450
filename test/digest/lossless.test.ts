import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { encodeDocuments, tableLines } from "../../src/digest/shapes/json/encode";
import { decodeLossless, encodeLossless, parseJsonDocuments } from "../../src/digest/shapes/json/lossless";
import { PithError } from "../../src/text/errors";
import { podList } from "../support/pods.mjs";
import { exactTokens } from "../support/tokens";

const SEEDED = { seed: 20261225, numRuns: 1500 };
const LOOKALIKES = [
  ...["", " ", " a", "a ", ".", "a.b", "a|b", "|", "a=b", "a: b", "a:", "[0]", "{", '"', "\\", "\n", "\r", "\u2028"],
  ...["0", "1", "01", "1.10", "-", "true", "null", "__proto__", "(key)", "# NDJSON", "語🦊", "\ud800"],
  ...["2 rows", "2 entries (x)", "same as a", "defaults (fields 1): a=1", "defaults", "a", "b", "a long shared value"],
];
const string = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...LOOKALIKES).map((text) => JSON.stringify(text)) },
  fc.string({ unit: "binary" }).map((text) => JSON.stringify(text)),
  fc.constantFrom('"\\u0061"', '"\\/"'),
);
const scalar = fc.oneof(string, fc.constantFrom("null", "true", "0", "-0", "1.10", "1E+400", "9007199254740993"));
const list = (members: string[]) => `[${members.join(",")}]`;
const object = (pairs: (string | undefined)[][]) =>
  `{${pairs.flatMap(([key, value]) => (value === undefined ? [] : `${key}:${value}`)).join(",")}}`;

/** Rows that share keys and often values, so that tables, defaults and overrides all occur. */
const rowsOf = (value: fc.Arbitrary<string>) =>
  fc.array(fc.tuple(string, value), { maxLength: 5 }).chain((usual) => {
    const cell = (same: string) => fc.oneof({ weight: 6, arbitrary: fc.constant(same) }, value, fc.constant(undefined));
    const row = fc.tuple(...usual.map(([key, same]) => fc.tuple(fc.constant(key), cell(same)))).map(object);
    return fc.array(fc.oneof({ weight: 9, arbitrary: row }, value), { minLength: 2, maxLength: 8 });
  });
const nest = (value: fc.Arbitrary<string>) =>
  fc.oneof(
    { weight: 3, arbitrary: scalar },
    fc.array(value, { maxLength: 3 }).map(list),
    fc.array(fc.tuple(string, value), { maxLength: 3 }).map(object),
    rowsOf(value).map(list),
    fc
      .tuple(rowsOf(value), fc.infiniteStream(string))
      .map(([rows, keys]) => object(rows.map((row) => [keys.next().value, row]))),
  );
const json = nest(nest(nest(scalar)));

describe("the format", () => {
  test("has a header, rows, dotted columns and defaults, and tells null from absent", () => {
    const host = (name: string, more = {}) => ({
      kind: "VirtualMachine",
      name,
      net: { zone: "europe-west", ip: `10.0.0.${name.length}` },
      ...more,
    });
    const hosts = [
      host("a", { note: null }),
      host("bb"),
      host("ccc", { note: "1.10" }),
      host("dddd", { kind: "Disk" }),
    ];
    expect(encodeLossless(JSON.stringify({ total: 4, hosts }))).toBe(
      [
        "total: 4",
        "hosts: 4 rows (blank means absent; name=value overrides a default)",
        "defaults (fields 1,3): kind=VirtualMachine|net.zone=europe-west",
        "name|net.ip|note",
        "a|10.0.0.1|null",
        "bb|10.0.0.2|",
        'ccc|10.0.0.3|"1.10"',
        "dddd|10.0.0.4||kind=Disk",
      ].join("\n"),
    );
  });

  test.each([1, 2, 3])("halves the tokens of 50 differing pods, even minified (seed %i)", (seed) => {
    const minified = JSON.stringify(podList(50, seed));
    const encoded = encodeLossless(JSON.stringify(podList(50, seed), null, 4)) ?? "";
    expect(decodeLossless(encoded)).toBe(minified);
    expect(exactTokens(encoded)).toBeLessThan(exactTokens(minified) / 2);
  });

  test("keeps spellings, duplicate keys and the order of integer-like keys", () => {
    const row = '{"2":9007199254740993,"1":1.10,"a":48210.50,"a":"\\u00e9","__proto__":{"x":1e3}}';
    expect(decodeLossless(encodeLossless(`[\r\n${row},\r\n${row},\r\n${row}\r\n]`) ?? "")).toBe(list([row, row, row]));
  });

  test.each([
    ["prose", "no JSON here"],
    ["nothing", ""],
    ["a date", "2026-12-25"],
    ["a document that is cut off", '[{"a": 1}, {"a": 2}, {"a"'],
    ["text after a document", '[{"a": 1}, {"a": 2}] done'],
    ["what is already short", "[1,2,3]"],
    ["nesting 100,000 deep", "[ ".repeat(100_000) + "]".repeat(100_000)],
  ])("declines %s", (_, text) => expect(encodeLossless(text)).toBeUndefined());
});

describe("a round trip", () => {
  test("returns any document, or stream of documents", () => {
    const documents = fc.oneof(fc.array(json, { minLength: 1, maxLength: 2 }), rowsOf(nest(scalar)));
    const roundTrip = (lines: string[]) => {
      const text = lines.join("\n");
      expect(decodeLossless(`${encodeDocuments(parseJsonDocuments(text) ?? [])}\n`)).toBe(text);
    };
    fc.assert(fc.property(documents, roundTrip), SEEDED);
  });

  test("returns any table, also one that saves nothing", () => {
    let tables = 0;
    const roundTrip = (rows: string[]) => {
      const table = tableLines(parseJsonDocuments(rows.join("\n")) ?? []);
      if (!table) return;
      tables++;
      expect(decodeLossless(table.join("\n"))).toBe(list(rows));
    };
    fc.assert(fc.property(rowsOf(nest(nest(scalar))), roundTrip), SEEDED);
    expect(tables).toBeGreaterThan(SEEDED.numRuns / 3);
  });

  test("agrees with JSON.parse", () => {
    const agrees = (value: unknown) => {
      const documents = parseJsonDocuments(JSON.stringify(value, null, 2)) ?? [];
      expect(decodeLossless(encodeDocuments(documents))).toBe(JSON.stringify(value));
    };
    fc.assert(fc.property(fc.jsonValue(), agrees), SEEDED);
  });
});

describe("malformed input", () => {
  test.each([
    ["3 rows\na|b\n1|2", "line 4 should have more text"],
    ["2 rows\na|b\n1|2\n3", "line 4 should have 2 cells"],
    ["2 rows\na\n1\n2|c=3", "line 4 should have 1 cells, then only overrides"],
    ["2 rows\ndefaults (fields 1-999999999): a=1\nb\n1\n2", "line 3 should have one position"],
    ['a: {"b":', "line 1 should have a whole JSON value"],
    ["a: 1\n[0]: 2", "line 2 should have the next key or index"],
    ["just some words", "line 1 should have a name, a table or JSON"],
  ])("%j is named by its line", (text, message) => expect(() => decodeLossless(text)).toThrow(message));

  test("gives JSON or a PithError, whatever is cut out", () => {
    const encoded = encodeLossless(JSON.stringify(podList(4))) ?? "";
    const seen = { decoded: 0, refused: 0 };
    const survives = (start: number, length: number) => {
      try {
        JSON.parse(decodeLossless(encoded.slice(0, start) + encoded.slice(start + length)));
        seen.decoded++;
      } catch (error) {
        expect(error).toBeInstanceOf(PithError);
        seen.refused++;
      }
    };
    fc.assert(fc.property(fc.nat(encoded.length), fc.nat(40), survives), SEEDED);
    expect(Math.min(seen.decoded, seen.refused)).toBeGreaterThan(SEEDED.numRuns / 10);
  });
});
