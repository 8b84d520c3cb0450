import { expect, test } from "vitest";
import { loadOwnPrices, lookUpModel } from "../../src/proxy/models";
import { sandbox } from "../support/sandbox";

function withPrices(content: string | Buffer) {
  const box = sandbox();
  box.write("../.config/pith/prices.toml", content);
  return box;
}

test.each([
  "claude-opus-4-5",
  "claude-opus-4-5-20251101",
  "claude-opus-4-5@20251101",
  "claude-opus-4-5[1m]",
  "anthropic/claude-opus-4.5",
  "us.anthropic.claude-opus-4-5-20251101-v1:0",
])("%s has one price under every spelling", (model) => {
  expect(lookUpModel(model, {})).toEqual({
    prices: { input: 5, cacheRead: 0.5, cacheWrite: 6.25, longCacheWrite: 10, output: 25 },
    isPriceKnown: true,
    cacheSeconds: 300,
    bindsReasoning: false,
  });
});

test.each([
  ["claude-sonnet-5-5", { input: 2, cacheRead: 0.1, cacheWrite: 2.5 }],
  ["claude-fable-5-2", { input: 8, cacheRead: 0.2, cacheWrite: 10 }],
  ["gpt-6.1-terra", { input: 1, cacheRead: 0.05, cacheWrite: 1.25 }],
  ["claude-opus-5-6", { input: 4, cacheRead: 0.2, cacheWrite: 5, longCacheWrite: 8, output: 20 }],
  ["claude-sonnet-5-6", { input: 2, cacheRead: 0.1, cacheWrite: 2.5, longCacheWrite: 4, output: 10 }],
  ["gpt-6.3-astra", { input: 8, cacheRead: 0.4, cacheWrite: 10, output: 40 }],
  ["models/gemini-4-argon", { input: 4, cacheRead: 0.2, cacheWrite: 4, output: 20 }],
  ["gemini-3.1-pro-preview-customtools", { input: 2, cacheRead: 0.2, output: 12 }],
])("the cache of %s is not priced by the usual ratios", (model, prices) => {
  expect(lookUpModel(model, {}).prices).toMatchObject(prices);
});

test("a new version has its family's newest ratios, and dollars only once the user gives its input price", () => {
  expect(lookUpModel("claude-opus-6", {})).toMatchObject({
    isPriceKnown: false,
    prices: { input: 1, cacheRead: 0.05 },
  });
  expect(lookUpModel("claude-opus-6", withPrices("[claude-opus-6]\ninput = 2").env)).toMatchObject({
    isPriceKnown: true,
    prices: { input: 2, cacheRead: 0.1, cacheWrite: 2.5, output: 10 },
  });
});

test.each(["claude-opus-4-9", "gpt-5-pro", "constructor", ""])("%j does not borrow a price", (model) => {
  expect(lookUpModel(model, {})).toMatchObject({ isPriceKnown: false, prices: { input: 1, cacheRead: 0.1 } });
});

test.each([
  ["claude-fable-5-1", true],
  ["claude-mythos-5-2", true],
  ["claude-haiku-5-5-20261001", true],
  ["global.anthropic.claude-sonnet-5-5", true],
  ["anthropic/claude-opus-5.5:thinking", true],
  ["claude-sonnet-6", true],
  ["claude-next", true],
  ["claude-fable-5", false],
  ["claude-opus-5-20260701", false],
  ["claude-sonnet-4-20250514", false],
  ["claude-3-7-sonnet-latest", false],
  ["gpt-6.2-sol", false],
])("whether %s binds its reasoning: %s", (model, binds) => {
  expect(lookUpModel(model, {}).bindsReasoning).toBe(binds);
});

const OWN = "[claude-opus-5]\ncache_read = 0.3\n\n[local-1.5]\ninput = 2\noutput = 3";

test.each([
  ["plain", OWN],
  ["with a BOM and CRLF", `\ufeff${OWN.replaceAll("\n", "\r\n")}`],
  ["in UTF-16", Buffer.from(`\ufeff${OWN}`, "utf16le")],
])("the user's prices, %s, correct a model and add one", (_, content) => {
  const { env } = withPrices(content);
  expect(lookUpModel("claude-opus-5", env).prices).toMatchObject({ input: 5, cacheRead: 0.3, output: 25 });
  expect(lookUpModel("local-1.5", env)).toMatchObject({
    isPriceKnown: true,
    prices: { input: 2, cacheRead: 0.2, output: 3 },
  });
});

test.each([
  ["[claude-opus-5]\ninput = -1", "input must be dollars a million tokens"],
  ['[claude-opus-5]\ninput = "$4"', 'not "$4"'],
  ["[claude-opus-5]\ninput = 1\ncacheread = 1", "cache_read"],
  ["input = 1", "under a model's name"],
  ["[claude-opus-5\ninput = 1", "prices.toml:1: not valid TOML"],
])("a fault in %j is named, and the list price stands", (content, problem) => {
  const { env } = withPrices(content);
  expect(loadOwnPrices(env).problems).toEqual([expect.stringContaining(problem)]);
  expect(lookUpModel("claude-opus-5", env).prices.input).toBe(5);
});

test("doctor names a fault in the prices", () => {
  expect(withPrices("[gpt-5]\ninput = true").pith(["doctor"]).stdout).toContain('"gpt-5" is ignored');
});
