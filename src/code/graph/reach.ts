// How far a change spreads: by imports from a file, and by references from a symbol.

import { join } from "node:path";
import type { Context } from "../../system/context";
import { clip } from "../../text/clip";
import { memoize } from "../../text/memoize";
import { redact } from "../../text/redact";
import { isTestFile } from "../file-kinds";
import type { CodeIndex, Definition } from "../index/index";
import { readSource } from "../source";
import { type Dependent, dependentsIn } from "./imports/dependents";
import { isNamespace } from "./imports/namespaces";
import { keyOf, referencesTo } from "./references";

export interface Reached extends Dependent {
  /** 1 if it uses the target itself. */
  readonly steps: number;
  /** The lines that use a symbol, in a file that uses it itself. */
  readonly uses?: readonly { readonly line: number; readonly source: string }[];
}

/** Each costs a parse of the files that mention it. Past this many, whole files are followed. */
const MAX_SYMBOLS = 40;
const SOURCE_WIDTH = 140;
/** A line that imports or exports a name, or one item of a list that does. */
const PASSES_NAME_ON =
  /^(?:(?:import|from|using|(?:pub\S* )?use) |export (?:type )?\{|(?:type )?[\w$]+(?: as [\w$]+)?,?$)|= require\(/;

/** Sure edges are followed first, so a file is marked by name only if no sure way leads to it. */
export function reachOfFiles(index: CodeIndex, starts: readonly Reached[]): Reached[] {
  const dependentsOf = dependentsIn(index);
  const reached = new Map<string, Reached>();
  for (const isByNameAlone of [false, true]) {
    for (const start of starts)
      if (start.isByNameAlone === isByNameAlone && !reached.has(start.file)) reached.set(start.file, start);
    for (const { file, steps } of reached.values()) {
      for (const next of dependentsOf(file)) {
        if (reached.has(next.file) || (next.isByNameAlone && !isByNameAlone)) continue;
        reached.set(next.file, { file: next.file, steps: steps + 1, isByNameAlone });
      }
    }
  }
  return [...reached.values()];
}

export async function reachOfSymbols(index: CodeIndex, targets: readonly Definition[], context: Context) {
  const linesOf = memoize((file) => redact(readSource(join(index.root, file), context).text).split("\n"));
  const queue = new Map(targets.map((definition) => [keyOf(definition), { definition, steps: 1, isDoubtful: false }]));
  const found: Reached[] = [];
  const wholeFiles: Reached[] = [];
  for (const { definition, steps, isDoubtful } of queue.values()) {
    for (const { file, line, within, isByNameAlone } of await referencesTo(index, definition)) {
      const source = linesOf(file)[line - 1]?.trim() ?? "";
      const reached = { file, steps, isByNameAlone: isByNameAlone || isDoubtful };
      const isUse = within !== undefined || !PASSES_NAME_ON.test(source);
      found.push(steps === 1 && isUse ? { ...reached, uses: [{ line, source: clip(source, SOURCE_WIDTH) }] } : reached);
      const user = within && { file, symbol: within };
      if (!isUse || (user && queue.has(keyOf(user)))) continue;
      if (!user || isTestFile(file) || queue.size >= MAX_SYMBOLS) wholeFiles.push(reached);
      else
        for (const each of withOwners(index, user))
          if (!queue.has(keyOf(each)))
            queue.set(keyOf(each), { definition: each, steps: steps + 1, isDoubtful: reached.isByNameAlone });
    }
  }
  return [...found, ...reachOfFiles(index, wholeFiles)];
}

/** A constructor, an operator or a callback is run without being named, so what holds it counts as changed too. */
function withOwners(index: CodeIndex, { file, symbol }: Definition): Definition[] {
  const [start, end] = symbol.span;
  const around = index.parsed(file).symbols.filter(({ span }) => span[0] <= start && end <= span[1]);
  return around.filter((each) => !isNamespace(each)).map((each) => ({ file, symbol: each }));
}
