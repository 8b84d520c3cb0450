// Decides how far a grammar's "syntax error" can be trusted. Where the grammar rejects much valid code, an edit is
// refused only for a fault that no macro or dialect explains, such as a bracket that is never closed.

import type { Node } from "web-tree-sitter";
import { sumBy } from "../../text/lists";
import { collectLiterals } from "../parse/literals";
import { compileGlobal, getQuirks } from "../parse/quirks";

/**
 * A template's tag outside quotes, as Jinja's or Maven's `@version@`. GitHub's `${{ }}` and a quoted tag are plain
 * data.
 */
const TEMPLATE_TAG =
  /^(?:[^"'#\n]|"[^"\n]*"|'[^'\n]*'){0,200}?(?:(?<!\$)\{\{(?!\s*")|\{%|<%|(?<=[:=] )@[\w.-]+@|(?<=[[,] ?)\$\{\w)/m;

const BRACKETS = [
  [/\(/g, /\)/g],
  [/\[/g, /\]/g],
  [/\{/g, /\}/g],
];
/** `x = ;`, `f(a + )`, `f(a,, b)` */
const LOST_OPERAND = /(?:[^=!<>[]=|\w [-+/%|])[ \t]*[;)]|,[ \t]*,/g;
/** Stands for a stretch that is taken as one value. */
const VALUE = "s";

/** Valid code of the languages with braces that would count as a fault, and what takes its place. */
const NOT_FAULTS: readonly (readonly [RegExp, string])[] = [
  // The preprocessor keeps one branch, and each may open the same bracket.
  [/^[ \t]*# *if 0\b[\s\S]*?^[ \t]*# *(?:else|endif)\b/gm, ""],
  [/^[ \t]*# *(?:else|elif)\b[\s\S]*?^[ \t]*# *endif\b/gm, ""],
  // A macro takes any tokens: `OP(a, +=)`, `M(a,,b)`.
  [/\b[A-Z][A-Z\d_]*\([^(){}[\]"]*\)/g, VALUE],
  // `operator=`, C#'s `int[,,]` and `Map<,,>`, a name in backticks, and Swift's `#/regex/#`.
  [/\boperator ?[-+*/%|&^]?=|[[<],+[\]>]|`[^`\n]*`|#\/.*?\/#/g, VALUE],
];

/** Whether an error that the grammar finds in this text may well be the grammar's own. */
export function isGrammarUnreliable(text: string, language: string): boolean {
  const { isUnreliable, unreliableIf, content } = getQuirks(language);
  if (isUnreliable || (content === "data" && TEMPLATE_TAG.test(text))) return true;
  return unreliableIf ? new RegExp(unreliableIf, "m").test(text) : false;
}

/** Counts the text's unmatched brackets and quotes, and its lost operands and semicolons. */
export function countSureFaults(root: Node, text: string, language: string): number {
  const { content, sureFaults: { none, onlyPairs, pairs, ignore } = {} } = getQuirks(language);
  if (none || content === "data") return 0;

  let code = stripLiterals(root, text).replace(/\\./g, VALUE);
  const notFaults = ignore?.map((pattern) => [compileGlobal(pattern), VALUE] as const) ?? NOT_FAULTS;
  for (const [valid, standIn] of notFaults) code = code.replace(valid, standIn);

  const count = (pattern: RegExp) => code.match(pattern)?.length ?? 0;
  const counts = (pairs?.map((pair) => pair.map((each) => compileGlobal(each))) ?? BRACKETS).map((pair) =>
    pair.map(count),
  );
  const unmatched = sumBy(counts, ([opened = 0, closed = 0]) => Math.abs(opened - closed)) + (count(/"/g) % 2);
  return onlyPairs ? unmatched : unmatched + count(LOST_OPERAND) + countLostSemicolons(root, text);
}

/** The text with a space for each comment, and a letter for each string. */
function stripLiterals(root: Node, text: string): string {
  let code = "";
  let passed = 0;
  for (const { span, kind } of collectLiterals(root, text)) {
    code += text.slice(passed, span[0]) + (kind === "comment" ? " " : VALUE);
    passed = span[1];
  }
  return code + text.slice(passed);
}

/**
 * Counts a `;` that the grammar misses after `return a`, `a = b` or `f(a)`. `LOCK(m)` or `foreach(a) {` may be a macro.
 */
function countLostSemicolons(node: Node, text: string): number {
  if (!node.hasError) return 0;
  if (!node.isMissing) return sumBy(node.children, (child) => countLostSemicolons(child, text));
  const statement = node.parent?.text ?? "";
  const following = text.slice(node.endIndex, node.endIndex + 80);
  const endsLine = /^[ \t]*(?:\r?\n|\/\/|\})/.test(following);
  const isPlain = /^return\b|=|^[\w.>-]+\(/.test(statement);
  const mayBeMacro = /^\w*(?:[A-Z]{2}|__|each)/.test(statement) || /^\s*\{/.test(following);
  return node.type === ";" && endsLine && isPlain && !mayBeMacro ? 1 : 0;
}
