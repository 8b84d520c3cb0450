// Seeded programs in eight languages are rewritten, and each result is compared with one that was built beside it.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { rewriteCode } from "../../src/code/edit/rewrite/rewrite";
import { sandbox } from "../support/sandbox";

interface Language {
  readonly file: string;
  /** Around the lines of one function, with its decorator. `#` is the function's number. */
  readonly frame: readonly [head: string, foot: string];
  readonly top?: readonly [head: string, foot: string];
  readonly comment: string;
  /** Runs over several lines. */
  readonly longString: string;
  readonly end?: string;
  readonly hasTrailingComma?: boolean;
}

const LANGUAGES: readonly Language[] = [
  {
    file: "a.ts",
    top: ["class A {\n", "}\n"],
    frame: ["@log('f(1, 2)') async m#() {", "}"],
    comment: "//",
    longString: "`p\n q\\\n\tr`",
    end: ";",
    hasTrailingComma: true,
  },
  {
    file: "a.py",
    frame: ["@log('f(1, 2)')\nasync def m#():", ""],
    comment: "#",
    longString: '"""p\n q\\\n\tr"""',
    hasTrailingComma: true,
  },
  {
    file: "a.go",
    top: ["package a\n", ""],
    frame: ["//go:noinline\nfunc m#() {", "}"],
    comment: "//",
    longString: "`p\n q\n\tr`",
    hasTrailingComma: true,
  },
  {
    file: "a.rs",
    frame: ["#[inline]\nfn m#() {", "}"],
    comment: "//",
    longString: 'r"p\n q\n\tr"',
    end: ";",
    hasTrailingComma: true,
  },
  {
    file: "A.java",
    top: ["class A {\n", "}\n"],
    frame: ['@Log("f(1, 2)") void m#() {', "}"],
    comment: "//",
    longString: '"""\n p\n\tr"""',
    end: ";",
  },
  {
    file: "a.cs",
    top: ["class A {\n", "}\n"],
    frame: ['[Log("f(1, 2)")] void m#() {', "}"],
    comment: "//",
    longString: '@"p\n q\n\tr"',
    end: ";",
  },
  { file: "a.cpp", frame: ["[[nodiscard]] int m#() {", "}"], comment: "//", longString: 'R"(p\n q\n\tr)"', end: ";" },
  { file: "a.rb", frame: ["private def m#", "end"], comment: "#", longString: '"p\n q\n\tr"', hasTrailingComma: true },
];

/** `binds` is how tightly it holds together: 1 for a sum, 2 for a product, 3 for what nothing splits. */
interface Code {
  readonly text: string;
  readonly binds: number;
}

const atLeast = (binds: number, code: Code) => (code.binds < binds ? `(${code.text})` : code.text);

const RULES: readonly { pattern: string; template: string; meant(a: Code, b: Code, indent: string): Code }[] = [
  {
    pattern: "f($A, $B)",
    template: "$A * $B",
    meant: (a, b) => ({ text: `${atLeast(2, a)} * ${atLeast(3, b)}`, binds: 2 }),
  },
  { pattern: "f($A, $B)", template: "$B - $A", meant: (a, b) => ({ text: `${b.text} - ${atLeast(2, a)}`, binds: 1 }) },
  { pattern: "f($$$A)", template: "g($$$A, 0)", meant: (a, b) => ({ text: `g(${a.text}, ${b.text}, 0)`, binds: 3 }) },
  {
    pattern: "f($A, $B)",
    template: "g($B,\n  $A)",
    meant: (a, b, indent) => ({ text: `g(${b.text},\n${indent}  ${a.text})`, binds: 3 }),
  },
];

/** What stands before and after a call, and how tightly its replacement must bind there. */
const PLACES = [
  ["", "", 1],
  ["k - ", "", 2],
  ["", " * k", 2],
  ["k * ", " + 1", 3],
  ["h(", ', "f(3, 4)")', 1],
] as const;
const INDENT = "    ";

function seeded(seed: number) {
  let state = seed;
  return <T>(choices: readonly T[]): T => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return choices[Math.floor((state / 2 ** 32) * choices.length)] as T;
  };
}

/** Functions with one call each. `meant` is absent where a comment between the arguments has no place to go. */
function functionsFor(language: Language, rule: (typeof RULES)[number], seed: number) {
  const { frame, comment, longString, end = "", hasTrailingComma } = language;
  const pick = seeded(seed);
  const operands: Code[] = [
    ...["a", "h(a, b)", '"é, f(5, 6)"', longString].map((text) => ({ text, binds: 3 })),
    { text: "a * b", binds: 2 },
    { text: "a + b", binds: 1 },
  ];
  return Array.from({ length: 25 }, (_, number) => {
    const [a, b, [left, right, binds]] = [pick(operands), pick(operands), pick(PLACES)];
    const hasComment = rule.pattern.includes("$B") && pick([true, false, false, false, false]);
    const [before, after] = [pick(["", 'y = "f(7, 8)"; ']), pick([end, `; z = 1${end}`, `${end} ${comment} f(9, 0)`])];
    const head = frame[0].replace(/m#/, `m${number}`);
    const around = (code: string) => `${head}\n${INDENT}${before}x = ${left}${code}${right}${after}\n${frame[1]}\n`;
    const gap = hasComment ? ` ${comment} why\n${INDENT}` : " ";
    const given = around(`f(${a.text},${gap}${b.text}${hasTrailingComma ? pick(["", ","]) : ""})`);
    return { given, meant: hasComment ? undefined : around(atLeast(binds, rule.meant(a, b, INDENT))) };
  });
}

test.each(LANGUAGES)(
  "in $file, a call becomes what was meant or is reported, and nothing else changes",
  async (language) => {
    const box = sandbox();
    const [head, foot] = language.top ?? ["", ""];
    let [valid, applied] = [0, 0];
    for (const [index, rule] of RULES.entries()) {
      const functions = functionsFor(language, rule, 1 + index + 10 * LANGUAGES.indexOf(language));
      const path = box.write(language.file, head + functions.map(({ given }) => given).join("\n\n\n") + foot);
      const request = { pattern: rule.pattern, replacement: rule.template, apply: true };
      const { skipped } = await rewriteCode(request, { ...box, ownsProcess: false, warn() {} });
      const text = readFileSync(path, "utf8");
      expect([text.startsWith(head), text.endsWith(foot)]).toEqual([true, true]);
      const results = text.slice(head.length, text.length - foot.length).split(/(?<=\n)\n\n\n(?!\n)/);
      const isKept = functions.map(({ given }, at) => results[at] === given);
      expect(results).toEqual(functions.map(({ given, meant }, at) => (isKept[at] ? given : meant)));
      expect(skipped).toHaveLength(isKept.filter(Boolean).length);
      valid += functions.filter(({ meant }) => meant).length;
      applied += isKept.filter((kept) => !kept).length;
    }
    expect(applied / valid).toBeGreaterThanOrEqual(0.9);
  },
);
