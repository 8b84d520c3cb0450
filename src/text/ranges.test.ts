import fc from "fast-check";
import { expect, test } from "vitest";
import { cutRanges, formatRanges, parseRanges } from "./ranges";

test.each([
  [["7"], "7"],
  [["10:40"], "10-40"],
  [["500-"], "500-"],
  [["90-95,10-40"], "10-40,90-95"],
  [["1-5", "6", "3-4, 20:"], "1-6,20-"],
  [["5- 9"], "5-"],
])("%j means %s", (words, expected) => {
  expect(formatRanges(parseRanges(words))).toBe(expected);
});

test.each([
  ["0-4", "counted from 1"],
  ["9-3", "write 3-9"],
  ["abc", "write 7, 10-40"],
  ["1,,2", "write 7, 10-40"],
  ["1.5", "write 7, 10-40"],
  ["", "write 7, 10-40"],
])("%j is refused", (word, cause) => {
  expect(() => parseRanges([word])).toThrow(cause);
});

test("parsed and cut ranges hold each named line once, in order", () => {
  const numbers = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const range = fc.tuple(fc.integer({ min: 1, max: 60 }), fc.nat(9)).map(([first, more]) => [first, first + more]);
  const property = fc.property(fc.array(range, { minLength: 1 }), (ranges) => {
    const cut = cutRanges(parseRanges(ranges.map((ends) => ends.join("-"))), 10, 50);
    const named = numbers(10, 50).filter((line) => ranges.some(([first, last]) => first <= line && line <= last));
    expect(cut.flatMap(({ first, last }) => numbers(first, last))).toEqual(named);
  });
  fc.assert(property, { seed: 1 });
});
