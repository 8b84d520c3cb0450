import { expect, test } from "vitest";
import { expectError, linesOf, MASK, stored, TOKEN } from "./stored";

test("output is compact and numbers keep their spelling, despite a byte order mark and colour", () => {
  const { get } = stored('\ufeff{ \x1b[34m"id"\x1b[0m: 150071992547409931234, "price": [ 1.10 ] }\r\n');
  expect(get("--jq", ".").stdout).toBe('{"id":150071992547409931234,"price":[1.10]}\n');
  expect(get("--jq", "empty").stdout).toBe("[the filter gave no output]\n");
});

test("a filter that fails on some NDJSON values shows the others, and says so", () => {
  const { stdout, stderr, status } = stored('{"a":1}\n7\n{"a":2}\n').get("--jq", ".a");
  expect([stdout, status]).toEqual(["1\n2\n", 0]);
  expect(stderr).toContain("failed on part of the input: Cannot index number");
});

test("a long answer is paged by its own handle", () => {
  const shown = stored(linesOf(1500, (n) => `{"n":${n}}`)).pages(["--jq", ".n * 2"]);
  expect(shown.join("")).toBe(linesOf(1500, (n) => `${n}: ${n * 2}`));
});

test("a filter sees only masks, however the credential is escaped", () => {
  const { get } = stored(`["${TOKEN}", "\\u0067${TOKEN.slice(1)}", "pg:\\/\\/app:hunter2swordfish@db"]`);
  const masks = [MASK, MASK, "pg://app:[redacted url-password]@db"];
  expect(JSON.parse(get("--jq", "map(@base64)").stdout)).toEqual(masks.map(btoa));
});

test("a filter sees neither variables nor files", () => {
  const { pith, get, handle, write, cwd } = stored("1");
  write("data.json", '"canary"');
  expect(pith(["get", handle, "--jq", "$ENV.DEMO, env.DEMO"], { env: { DEMO: "canary" } }).stdout).toBe("null\nnull\n");
  expectError(get("--jq", `import "data" as $d {search: "${cwd}"}; $d`), 2, "module not found");
});

test.each([
  ["bad filter: syntax error", "1", ".[", 2],
  ["the filter failed: Cannot index number", "1", ".a", 2],
  ["is not JSON", "1\nplain words\n", ".", 1],
  ["is nested too deep", "[".repeat(100_000) + "]".repeat(100_000), ".", 1],
  ["--jq reads at most 16 MB", " ".repeat(17 * 1024 ** 2), ".", 1],
  ["the filter was stopped: it ran for 5 s", "1", "until(false; .)", 1],
  ["the filter was stopped: it ran out of memory", "1", '"a" * 1e9', 1],
])("one line says %j", (cause, content, filter, status) => {
  expectError(stored(content).get("--jq", filter), status, cause);
});
