// The `impact` question of `pith graph`: which files and tests a change can reach, by imports from a file and by
// references from a symbol.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isTestFile } from "../../digest/recognise/file-kind";
import type { Context } from "../../system/context";
import { clip } from "../../text/clip";
import { PithError } from "../../text/errors";
import { groupBy } from "../../text/lists";
import { memoize } from "../../text/memoize";
import { redact } from "../../text/redact";
import { pluralize } from "../../text/words";
import type { CodeIndex, Definition } from "../index/index";
import { formatUnsearched, resolveScope } from "../index/scope";
import { type ListingPage, pageListing } from "../listing";
import { readSource } from "../source";
import { type Dependent, makeDependentsFinder } from "./imports/dependents";
import { isNamespace } from "./imports/resolvers";
import { findReferences, identifyDefinition } from "./references/references";
import { type GraphRequest, resolveSubject } from "./subject";

interface Affected extends Reached {
  readonly isTest: boolean;
}

interface ImpactResult extends ListingPage<Affected> {
  readonly kind: "impact";
}

const HEADINGS = ["used directly by:", "tests:", "indirectly:"];
const USES_A_FILE = 3;

/** The index of a file's heading in `HEADINGS`. */
const chooseSection = ({ isTest, steps }: Affected) => (isTest ? 1 : steps === 1 ? 0 : 2);

export async function listImpact({ target, ...paging }: GraphRequest, context: Context): Promise<ImpactResult> {
  if (!target) throw new PithError("usage", "impact needs a file, a folder or a symbol; try: pith graph impact FILE");
  const { index, shown, reached, unsearched } = await traceTarget(target, context);
  const entries = Array.from(
    groupBy(reached, ({ file }) => file),
    ([file, ways]): Affected => ({
      file: shown(file),
      steps: ways.reduce((least, { steps }) => Math.min(least, steps), Infinity),
      isByNameAlone: ways.every((way) => way.isByNameAlone),
      isTest: holdsTests(index, file),
      uses: ways.flatMap(({ uses = [] }) => uses),
    }),
  ).sort((a, b) => chooseSection(a) - chooseSection(b) || +a.isByNameAlone - +b.isByNameAlone || a.steps - b.steps);
  const tests = entries.filter(({ isTest }) => isTest).length;
  const head = `${target} reaches ${pluralize(entries.length - tests, "source file")} and ${pluralize(tests, "test file")}${unsearched}`;
  const headingOf = (entry: Affected) => HEADINGS[chooseSection(entry)] ?? "";
  const command = ["graph", "impact", target];
  return {
    kind: "impact",
    ...pageListing({ command, head, entries, word: formatAffected, headingOf }, paging, context),
  };
}

async function traceTarget(target: string, context: Context) {
  const isPath = existsSync(resolve(context.cwd, target));
  if (!isPath && /#|^\w+$/.test(target)) {
    const subject = await resolveSubject("impact", target, context);
    return { ...subject, reached: await traceSymbols(subject.index, subject.definitions, context) };
  }
  const scope = await resolveScope(target, context);
  const starts = scope.files.map((file) => ({ file, steps: 0, isByNameAlone: false }));
  const reached = traceFiles(scope.index, starts);
  return {
    ...scope,
    unsearched: formatUnsearched(scope),
    reached: reached.filter(({ file, steps }) => steps > 0 || holdsTests(scope.index, file)),
  };
}

/** Whether a file is a test, or has some inside, as Rust keeps `mod tests` beside the code. */
function holdsTests(index: CodeIndex, file: string): boolean {
  return (
    isTestFile(file) || (file.endsWith(".rs") && index.parsed(file).symbols.some(({ name }) => /^tests?$/.test(name)))
  );
}

function formatAffected({ file, isByNameAlone, uses = [] }: Affected): string {
  const notes = [uses.length > USES_A_FILE && `(${uses.length} uses)`, isByNameAlone && "(by name)"];
  const lines = uses.slice(0, USES_A_FILE).map(({ line, source }) => `${line}: ${source}`);
  return [[file, ...notes].filter(Boolean).join(" "), ...lines].join("\n");
}

interface Reached extends Dependent {
  /** 1 if it uses the target itself. */
  readonly steps: number;
  /** The lines that use a symbol, in a file that uses it itself. */
  readonly uses?: readonly { readonly line: number; readonly source: string }[];
}

/** Past this many symbols, whole files are followed, since each symbol costs a parse of the files that mention it. */
const MAX_SYMBOLS = 40;
const SOURCE_WIDTH = 140;
/** A line that only imports or exports a name, such as `import { total } from "./cart"`, or one item of such a list. */
const PASSES_NAME_ON =
  /^(?:(?:import|from|using|(?:pub\S* )?use) |export (?:type )?\{|(?:type )?[\w$]+(?: as [\w$]+)?,?$)|= require\(/;

/**
 * Follows dependents outwards. Sure edges come first, so a file is marked "by name" only if no sure way leads to it.
 */
function traceFiles(index: CodeIndex, starts: readonly Reached[]): Reached[] {
  const findDependents = makeDependentsFinder(index);
  const reached = new Map<string, Reached>();
  for (const isByNameAlone of [false, true]) {
    for (const start of starts)
      if (start.isByNameAlone === isByNameAlone && !reached.has(start.file)) reached.set(start.file, start);
    for (const { file, steps } of reached.values()) {
      for (const next of findDependents(file)) {
        if (reached.has(next.file) || (next.isByNameAlone && !isByNameAlone)) continue;
        reached.set(next.file, { file: next.file, steps: steps + 1, isByNameAlone });
      }
    }
  }
  return [...reached.values()];
}

/**
 * Follows references outwards, from each symbol to those that use it. A use outside any symbol, or in a test, is
 * followed as a change to its whole file.
 */
async function traceSymbols(index: CodeIndex, targets: readonly Definition[], context: Context) {
  const readLines = memoize((file) => redact(readSource(join(index.root, file), context).text).split("\n"));
  const queue = new Map(
    targets.map((definition) => [identifyDefinition(definition), { definition, steps: 1, isDoubtful: false }]),
  );
  const found: Reached[] = [];
  const wholeFiles: Reached[] = [];
  for (const { definition, steps, isDoubtful } of queue.values()) {
    for (const { file, line, within, isByNameAlone } of await findReferences(index, definition)) {
      const source = readLines(file)[line - 1]?.trim() ?? "";
      const reached = { file, steps, isByNameAlone: isByNameAlone || isDoubtful };
      const isUse = within !== undefined || !PASSES_NAME_ON.test(source);
      found.push(steps === 1 && isUse ? { ...reached, uses: [{ line, source: clip(source, SOURCE_WIDTH) }] } : reached);
      const user = within && { file, symbol: within };
      if (!isUse || (user && queue.has(identifyDefinition(user)))) continue;
      if (!user || isTestFile(file) || queue.size >= MAX_SYMBOLS) wholeFiles.push(reached);
      else {
        for (const owner of withOwners(index, user)) {
          const key = identifyDefinition(owner);
          if (!queue.has(key))
            queue.set(key, { definition: owner, steps: steps + 1, isDoubtful: reached.isByNameAlone });
        }
      }
    }
  }
  return [...found, ...traceFiles(index, wholeFiles)];
}

/**
 * Adds the symbols around one. A constructor or a callback runs without being named, so what holds it is changed too.
 */
function withOwners(index: CodeIndex, { file, symbol }: Definition): Definition[] {
  const [start, end] = symbol.span;
  const around = index.parsed(file).symbols.filter(({ span }) => span[0] <= start && end <= span[1]);
  return around.filter((each) => !isNamespace(each)).map((each) => ({ file, symbol: each }));
}
