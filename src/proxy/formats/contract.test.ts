import { describe, expect, test } from "vitest";
import { SAMPLES, SCHEMA } from "../../../test/proxy/wires/samples";
import { applyJsonEdits } from "../../text/json-edits";
import { findEndpoint } from "./index";

/** Every copy of `value` in which one place holds `junk`. */
function* spoilt(value, junk) {
  yield junk;
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value))
    for (const copy of spoilt(inner, junk))
      yield Array.isArray(value) ? value.with(Number(key), copy) : { ...value, [key]: copy };
}

describe.for(SAMPLES)("$name", ({ name, path, body }) => {
  const format = findEndpoint(path).format;
  const text = JSON.stringify(body, null, 1).replace(/(line\\?": ?)7/, "$112345678901234567890");
  const read = (json) => format.read(JSON.parse(json), path);
  const callsOf = (json) => read(json)?.turns.flatMap(({ calls }) => calls) ?? [];

  test("reads the conversation", () => {
    expect(format.name).toBe(name);
    expect(format.read(body, path)).toMatchObject({
      model: "m-3",
      opening: ["Fix it"],
      schemas: [{ schema: SCHEMA }],
      hasSignedReasoning: name === "anthropic" || name === "chat",
      turns: [
        {
          prose: ["Looking", "Go on"],
          calls: [
            { tool: "read", input: { path: "a.ts", line: 7 }, result: { text: "first", isError: false } },
            { tool: "list", input: {}, result: { text: "second", isError: false } },
          ],
        },
        { prose: [], calls: [{ tool: "list" }] },
      ],
    });
    expect(callsOf(text)[2].result).toBeUndefined();
  });

  test("sees that reasoning has no signature", () => {
    expect(read(text.replace('"SIGNED"', "null")).hasSignedReasoning).toBe(false);
  });

  test("replaces results, and no other byte", () => {
    const edits = callsOf(text).flatMap(({ result }) => result?.withText(`"${result.text}" left`) ?? []);
    expect(applyJsonEdits(text, edits)).toBe(text.replace(/"(first|second)"/g, '"\\"$1\\" left"'));
  });

  test("replaces one field of an input, and no other byte", () => {
    const [{ input, withInput }] = callsOf(text);
    expect(text).toContain("12345678901234567890");
    expect(applyJsonEdits(text, withInput({ ...input, path: "b.ts" }))).toBe(text.replace("a.ts", "b.ts"));
  });

  test("says where a schema is", () => {
    const [{ at }] = read(text).schemas;
    expect(at.reduce((value, key) => value[key], body)).toBe(SCHEMA);
  });

  test("reads what it can of a body of the wrong shape, and its changes still fit", () => {
    for (const junk of [null, 1, "x", [], {}, [null]])
      for (const copy of spoilt(body, junk)) {
        const json = JSON.stringify(copy);
        const calls = callsOf(json);
        const edits = calls.flatMap((call) => [...call.withInput({ n: 1 }), ...(call.result?.withText("stub") ?? [])]);
        const changed = callsOf(applyJsonEdits(json, edits));
        expect(changed.map(({ result }) => result?.text)).toEqual(calls.map(({ result }) => result && "stub"));
      }
  });

  test("finds no conversation and no usage in other JSON", () => {
    for (const other of [null, 1, "x", [], {}, { usage: null }])
      expect([format.read(other, path), format.readUsage(other)]).toEqual([undefined, undefined]);
  });
});
