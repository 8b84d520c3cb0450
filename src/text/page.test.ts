import { expect, test } from "vitest";
import { clipToBudget, fitsBudget, pageItems, textCost } from "./page";

const LINES = Array.from({ length: 200 }, (_, index) => `line ${index + 1} of a list\n`);
const LONG = `${"several words in a row ".repeat(200)}\n`;
const layout = { head: "[head]\n", print: (line: string) => line, footer: (shown: number) => `[from ${shown + 1}]\n` };

test.each([50, 200, 900])("a page of %i tokens holds whole items, is nearly full, and names the next", (budget) => {
  const { text, shown } = pageItems(LINES, { ...layout, budget });
  expect(text).toBe(`[head]\n${LINES.slice(0, shown).join("")}[from ${shown + 1}]\n`);
  expect(textCost(text)).toBeLessThanOrEqual(budget);
  expect(textCost(text)).toBeGreaterThan(budget * 0.75);
});

test("a list that fits has no footer, and needs no room for one", () => {
  const budget = textCost("[head]\n") + textCost("only\n") + 0.01;
  expect(pageItems(["only\n"], { ...layout, budget })).toEqual({ text: "[head]\nonly\n", shown: 1 });
});

test("a first item that is too long is clipped, kept or dropped", () => {
  const page = (ifFirstIsTooLong?: "keep" | "drop") =>
    pageItems([LONG, LONG], { ...layout, budget: 60, ifFirstIsTooLong });
  expect(page().text).toMatch(/^\[head\]\nseveral words.*…\n\[from 2\]\n$/);
  expect(fitsBudget(page().text, 60)).toBe(true);
  expect(page("keep")).toEqual({ text: `[head]\n${LONG}[from 2]\n`, shown: 1 });
  expect(page("drop")).toEqual({ text: "[head]\n[from 1]\n", shown: 0 });
});

test("text is bound by its length where its tokens are few", () => {
  expect(fitsBudget("-".repeat(380), 100)).toBe(true);
  expect(fitsBudget("-".repeat(381), 100)).toBe(false);
});

test("a clipped text keeps its start even with no budget", () => {
  expect(clipToBudget(LONG, -5)).toBe("several words in a row several words in…\n");
});
