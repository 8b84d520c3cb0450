import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { groupBy } from "../../text/lists";
import { pluralize } from "../../text/words";
import { isTestFile } from "../file-kinds";
import type { CodeIndex } from "../index/index";
import { type ListingPage, pageOf } from "../page";
import { scopeOf, unsearchedNote } from "../scope";
import { type Reached, reachOfFiles, reachOfSymbols } from "./reach";
import type { GraphRequest } from "./request";
import { subjectOf } from "./subject";

export interface Affected extends Reached {
  readonly isTest: boolean;
}

export interface ImpactResult extends ListingPage<Affected> {
  readonly kind: "impact";
}

const HEADINGS = ["used directly by:", "tests:", "indirectly:"];
const USES_A_FILE = 3;

const sectionOf = ({ isTest, steps }: Affected) => (isTest ? 1 : steps === 1 ? 0 : 2);

export async function impact({ target, ...paging }: GraphRequest, context: Context): Promise<ImpactResult> {
  if (!target) throw new PithError("usage", "impact needs a file, a folder or a symbol; try: pith graph impact FILE");
  const { index, shown, reached, unsearched } = await reachOf(target, context);
  const entries = Array.from(
    groupBy(reached, ({ file }) => file),
    ([file, ways]): Affected => ({
      file: shown(file),
      steps: ways.reduce((least, { steps }) => Math.min(least, steps), Infinity),
      isByNameAlone: ways.every((way) => way.isByNameAlone),
      isTest: holdsTests(index, file),
      uses: ways.flatMap(({ uses = [] }) => uses),
    }),
  ).sort((a, b) => sectionOf(a) - sectionOf(b) || +a.isByNameAlone - +b.isByNameAlone || a.steps - b.steps);
  const tests = entries.filter(({ isTest }) => isTest).length;
  const head = `${target} reaches ${pluralize(entries.length - tests, "source file")} and ${pluralize(tests, "test file")}${unsearched}`;
  const headingOf = (entry: Affected) => HEADINGS[sectionOf(entry)] ?? "";
  const command = ["graph", "impact", target];
  return { kind: "impact", ...pageOf({ command, head, entries, word, headingOf }, paging, context) };
}

async function reachOf(target: string, context: Context) {
  const isPath = existsSync(resolve(context.cwd, target));
  if (!isPath && /#|^\w+$/.test(target)) {
    const subject = await subjectOf("impact", target, context);
    return { ...subject, reached: await reachOfSymbols(subject.index, subject.definitions, context) };
  }
  const scope = await scopeOf(target, context);
  const starts = scope.files.map((file) => ({ file, steps: 0, isByNameAlone: false }));
  const reached = reachOfFiles(scope.index, starts);
  return {
    ...scope,
    unsearched: unsearchedNote(scope),
    reached: reached.filter(({ file, steps }) => steps > 0 || holdsTests(scope.index, file)),
  };
}

/** Rust keeps unit tests in the file that they test. */
function holdsTests(index: CodeIndex, file: string): boolean {
  return (
    isTestFile(file) || (file.endsWith(".rs") && index.parsed(file).symbols.some(({ name }) => /^tests?$/.test(name)))
  );
}

function word({ file, isByNameAlone, uses = [] }: Affected): string {
  const notes = [uses.length > USES_A_FILE && `(${uses.length} uses)`, isByNameAlone && "(by name)"];
  const lines = uses.slice(0, USES_A_FILE).map(({ line, source }) => `${line}: ${source}`);
  return [[file, ...notes].filter(Boolean).join(" "), ...lines].join("\n");
}
