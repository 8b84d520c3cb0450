// Python's grammar forgives wrong indentation and a line that breaks off, so the compiler's rules are applied here.

import type { Node } from "web-tree-sitter";
import { indentOf } from "./lines";

/** The lines that Python would refuse for their indent, or for an operator at their end. The tree must have no errors. */
export function misindentedLines(root: Node, text: string): number[] {
  const faults: number[] = [];
  const levels = [""];
  let opener: number | undefined;
  for (const { line, indent, opensBlock, breaksOff } of statementsIn(codeOf(root, text))) {
    const level = levels.at(-1) ?? "";
    const isDeeper = indent.length > level.length;
    while (indent.length < (levels.at(-1) ?? "").length) levels.pop();
    const isKnown = indent === levels.at(-1);
    if (breaksOff || (opener ? !isDeeper : !isKnown)) faults.push(line);
    if (!isKnown) levels.push(indent);
    opener = opensBlock ? line : undefined;
  }
  return opener ? [...faults, opener] : faults;
}

/** The same lines without comments, and with each string as an empty bracket. */
function codeOf(root: Node, text: string): string {
  let [code, passed] = ["", 0];
  for (const { type, startIndex, endIndex } of root.descendantsOfType(["string", "comment"])) {
    if (startIndex < passed) continue;
    code += text.slice(passed, startIndex);
    if (type === "string") code += `(${text.slice(startIndex, endIndex).replace(/[^\n]+/g, "")})`;
    passed = endIndex;
  }
  return code + text.slice(passed);
}

function* statementsIn(code: string) {
  let start: { line: number; indent: string } | undefined;
  let brackets = 0;
  for (const [index, line] of code.split("\n").entries()) {
    const last = line.trimEnd().at(-1);
    if (!last) continue;
    start ??= { line: index + 1, indent: indentOf(line.replace(/^\s*\f/, "")) };
    brackets += line.split(/[([{]/).length - line.split(/[)\]}]/).length;
    if (brackets > 0 || last === "\\") continue;
    yield { ...start, opensBlock: last === ":", breaksOff: "+-/%|&^=<>".includes(last) };
    start = undefined;
  }
}
