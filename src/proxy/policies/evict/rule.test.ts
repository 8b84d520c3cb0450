import { describe, expect, test } from "vitest";
import { decideEviction } from "./rule";

const prices = { cacheRead: 0.1, cacheWrite: 1.25 };
const turnsOf = (count, keptTokens, evictableTokens) => Array(count).fill({ keptTokens, evictableTokens });
const decide = (turns, rest = {}) =>
  decideEviction({ turns, openingTokens: 0, cacheHasExpired: false, prices, ...rest });
const firstEviction = (keptTokens, rest = {}) =>
  [...Array(500).keys()].find((count) => "throughTurn" in decide(turnsOf(count, keptTokens, 1000), rest));

describe("the eviction rule", () => {
  test("spares the last 10 turns, even of an expired cache", () => {
    expect(decide(turnsOf(10, 10, 9000), { cacheHasExpired: true })).toEqual({ declined: "nothing-old" });
    expect(decide(turnsOf(11, 10, 9000), { cacheHasExpired: true })).toEqual({ throughTurn: 0, reboughtTokens: 0 });
  });

  test("never breaks a live cache in the first 25 turns", () => {
    const huge = turnsOf(1, 10, 100_000);
    expect(decide([...huge, ...turnsOf(24, 10, 0)])).toEqual({ declined: "short-conversation" });
    expect(decide([...huge, ...turnsOf(25, 10, 0)])).toEqual({ throughTurn: 15, reboughtTokens: 250 });
  });

  test("waits until the rent paid on old text equals the price of the rewrite", () => {
    // At 39 turns the rent is 0.1 x 1,000 x 435 and the rewrite 1.15 x 39,400. At 40, 46,500 and 46,230.
    expect(decide(turnsOf(39, 800, 1000))).toEqual({ declined: "cache-is-cheaper" });
    expect(decide(turnsOf(40, 800, 1000))).toEqual({ throughTurn: 29, reboughtTokens: 40_200 });
  });

  test("waits longer when the cache is dearer to write, and less when it is dearer to read", () => {
    const at = (cacheRead, cacheWrite) => firstEviction(800, { prices: { cacheRead, cacheWrite } });
    expect([at(0.5, 1), at(0.1, 1.25), at(0.1, 2)]).toEqual([26, 40, 54]);
    expect(at(10, 125)).toBe(at(0.1, 1.25));
  });
});
