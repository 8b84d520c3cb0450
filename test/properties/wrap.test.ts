import fc from "fast-check";
import { expect, test } from "vitest";
import { McpRelay } from "../../src/commands/mcp/wrap/relay";
import { SCHEMA_TOOL } from "../../src/commands/mcp/wrap/tools";
import { attempt } from "../../src/text/errors";
import { joinJsonArray, joinJsonObject, splitJsonArray, splitJsonObject } from "../../src/text/json-edits";
import { linesOf } from "../retrieve/stored";
import { sandbox } from "../support/sandbox";
import { damaged, misshapen } from "./damage";
import { holds, holdsWhenAccepted } from "./holds";

const inputSchema = { type: "object", properties: { n: { anyOf: [{ type: "number" }] } }, required: ["n"] };
const TOOL = { name: "count", description: "Counts. Up to n.", inputSchema, outputSchema: { type: "object" } };
const content = [{ type: "text", text: linesOf(900) }, { type: "text", text: "done" }, { type: "image" }];
/** The client and the server take turns. */
const SESSION = [
  { id: 1, method: "tools/list", params: { cursor: "" } },
  { id: 1, result: { tools: [TOOL], nextCursor: "b" } },
  { id: 2, method: "tools/call", params: { name: "count", arguments: { n: "900" } } },
  { id: 2, result: { content, structuredContent: { n: 900 }, isError: true } },
  [{ id: "c", method: "tools/call", params: { name: "count", arguments: { n: 1 } } }],
  [{ id: "c", error: { code: -32602, message: "Invalid" } }],
  { id: 4, method: "tools/call", params: { name: "count", arguments: { m: 1 } } },
  { method: "notifications/tools/list_changed" },
];
const parsed = (text) => attempt(() => JSON.parse(text));
const idsIn = (line) => [parsed(line)].flat().map((message) => JSON.stringify(message?.id));

test("JSON that is taken apart and put together means the same", () => {
  const sound = '{"a":[1.10,"\\u00e9\\"",{"b":null}], "\\u0061b" : 12345678901234567890,"__proto__":{"c":[]},"":""}';
  return holdsWhenAccepted(fc.oneof(damaged([sound, `[${sound}, -0]`]), fc.json()), (text) => {
    const value = parsed(text);
    if (typeof value !== "object" || !value) return false;
    const together = Array.isArray(value) ? joinJsonArray(splitJsonArray(text)) : joinJsonObject(splitJsonObject(text));
    expect(JSON.parse(together)).toEqual(value);
    return true;
  });
});

test("a wrapper passes on or answers every message, as one line of JSON or as it came", () => {
  const { cwd, env } = sandbox();
  const lines = SESSION.map((message) => JSON.stringify(message));
  const oneDamaged = fc
    .nat(lines.length - 1)
    .chain((at) => damaged([lines[at]]).map((line) => lines.with(at, line.replaceAll("\n", " "))));
  const misshapenLines = misshapen(SESSION).map((json) => JSON.parse(json).map((each) => JSON.stringify(each)));
  const check = async ([session, defer]) => {
    const sent: string[] = [];
    const send = (line) => sent.push(`${line}`);
    const relay = new McpRelay({ toClient: send, toServer: send, defer, context: { cwd, env, warn() {} } });
    let changed = 0;
    for (const [turn, line] of session.entries()) {
      relay[turn % 2 ? "fromServer" : "fromClient"](Buffer.from(`${line}\n`));
      await new Promise(setImmediate);
      const out = sent.splice(0);
      if (out.length === 1 && out[0] === `${line}\n`) continue;
      changed++;
      expect(out.filter((each) => !/^[^\n]+\n$/.test(each) || !parsed(each))).toEqual([]);
      expect(out.flatMap(idsIn).sort()).toEqual(idsIn(line).sort());
    }
    return changed > 0;
  };
  return holdsWhenAccepted(fc.tuple(fc.oneof(oneDamaged, misshapenLines), fc.boolean()), check, 40);
});

/** What the wrapper says of a tool, when its server answers every request for the list with `page`. */
function definitionFrom(page: string, tool: string, { cwd, env }) {
  return new Promise((resolve) => {
    const reply = (id) => relay.fromServer(Buffer.from(`{"id":"${id}","result":${page}}\n`));
    const relay = new McpRelay({
      toClient: (line) => resolve(JSON.parse(line).result.content[0].text),
      toServer: (line) => setImmediate(reply, JSON.parse(line).id),
      defer: true,
      context: { cwd, env, warn() {} },
    });
    const params = { name: SCHEMA_TOOL.name, arguments: { tool } };
    relay.fromClient(Buffer.from(`${JSON.stringify({ id: 1, method: "tools/call", params })}\n`));
  });
}

test("a request for a definition is answered, whatever list the server gives", () => {
  const box = sandbox();
  const list = { tools: [TOOL, { name: "other" }], nextCursor: "b" };
  const pages = fc.oneof(misshapen(list), damaged([JSON.stringify(list)])).filter((page) => !!parsed(page));
  const check = async ([page, tool]) => expect(await definitionFrom(page, tool, box)).toMatch(/^(pith|Definition): /);
  return holds(fc.tuple(pages, fc.constantFrom("count", "counts")), check, 40);
});

test.each([
  ["a tool without a name", '{"tools":[{},{"name":7},{"name":"count"}]}', "did you mean count?"],
  ["no last page", '{"tools":[{"name":"count"}],"nextCursor":{}}', "did you mean count?"],
  ["more nesting than the stack holds", `{"tools":${"[".repeat(30_000)}${"]".repeat(30_000)}}`, "unknown tool"],
])("a list with %s does not end the wrapper", async (_, page, answer) => {
  expect(await definitionFrom(page, "counts", sandbox())).toContain(answer);
});
