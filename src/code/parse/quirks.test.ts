import { expect, test } from "vitest";
import { replaceGrammarGaps, respell } from "./quirks";

test.each([
  ["cpp", "class EXPORT Shelf {", "class        Shelf {"],
  ["c", "MY_API\nint f();", "/*  */\nint f();"],
  ["c", "API\nint f();", "   \nint f();"],
  ["c", "static EXPORT int f(", "static const  int f("],
  ["typescript", "type A = `\\\\\\``", "type A = `\\\\  `"],
  ["typescript", "  a: A\n  <T>(): T", "  a: A\n; <T>(): T"],
  ["tsx", "  a: A\n  <T>(): T", "  a: A\n  <T>(): T"],
])("%s is respelled at the same offsets: %j", (language, text, expected) => {
  expect(respell(text, language)).toBe(expected);
});

test("a stand-in for a gap keeps the numbers of the lines", () => {
  expect(replaceGrammarGaps("def f[\nT = int\n](): pass", "python")).toBe("def f\\\n\\\n(): pass");
});
