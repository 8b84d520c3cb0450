// The `map` operation: lists a project's files by how many others use them, each with its most used symbols.

import { join } from "node:path";
import { isTestFile } from "../../digest/recognise/file-kind";
import type { Context } from "../../system/context";
import { clip } from "../../text/clip";
import { PithError } from "../../text/errors";
import { bestFirst, groupBy, sumBy } from "../../text/lists";
import { memoize } from "../../text/memoize";
import { redact } from "../../text/redact";
import { pluralize } from "../../text/words";
import { makeDependentsFinder } from "../graph/imports/dependents";
import { openImportGraph } from "../graph/imports/import-graph";
import { listTopLevel } from "../graph/imports/resolvers";
import type { CodeIndex } from "../index/index";
import { resolveScope, type Scope } from "../index/scope";
import { type ListingPage, type ListingPaging, pageListing } from "../listing";
import { isCodeLanguage } from "../parse/quirks";
import type { CodeSymbol } from "../parse/symbol";
import { readSource } from "../source";

interface MappedFile {
  readonly file: string;
  /** How many other files use it. */
  readonly users: number;
  readonly symbols: readonly { name: string; line: number; signature: string; users: number }[];
}

export type MapResult = ListingPage<MappedFile>;

const SYMBOLS_A_FILE = 4;
const SIGNATURE_WIDTH = 120;
const FOLDERS_WIDTH = 160;

export async function mapProject(
  { path, ...paging }: ListingPaging & { path?: string },
  context: Context,
): Promise<MapResult> {
  const scope = await resolveScope(path ?? ".", context);
  const files = scope.files.filter((file) => isCodeLanguage(scope.index.parsed(file).language));
  if (files.length === 0) {
    throw new PithError(
      "not-found",
      `${path ?? "this folder"} holds no code in a language that pith parses; try pith find`,
    );
  }
  const describe = (ranked: RankedFile) => describeFile(ranked, scope, context);
  const head = `${pluralize(files.length, "source file")}${summarizeFolders(files.map(scope.shown))}`;
  const entries = rankFiles(scope.index, files);
  const page = pageListing(
    { command: ["map", path], head, entries, word: (each) => formatMappedFile(describe(each)) },
    paging,
    context,
  );
  return { ...page, entries: page.entries.map(describe) };
}

function describeFile({ file, users, symbols }: RankedFile, { index, shown }: Scope, context: Context): MappedFile {
  const { text } = readSource(join(index.root, file), context);
  const used = symbols.filter((each) => each.users.length > 0);
  const best = (used.length > 0 ? used : symbols).slice(0, SYMBOLS_A_FILE).map(({ symbol, users }) => ({
    name: symbol.name,
    line: symbol.nameLine,
    signature: clip(
      redact(text.slice(...symbol.signature))
        .replace(/\s+/g, " ")
        .trim(),
      SIGNATURE_WIDTH,
    ),
    users: users.length,
  }));
  return { file: shown(file), users: users.size, symbols: best };
}

function formatMappedFile({ file, users, symbols }: MappedFile): string {
  const lines = symbols.map(({ line, signature }) => `${line}: ${signature}`);
  return [users > 0 ? `${file}, used by ${users}` : file, ...lines].join("\n");
}

/** Says how the files spread over folders, at the first level where they part: `: src/api/ 12, src/db/ 4`. */
function summarizeFolders(files: readonly string[], depth = 1): string {
  const groups = [...groupBy(files, (file) => file.split("/").slice(0, -1).slice(0, depth).join("/") || ".")];
  if (groups.length === 1)
    return files.some((file) => file.split("/").length > depth + 1) ? summarizeFolders(files, depth + 1) : "";
  const counts = bestFirst(groups, ([, inside]) => inside.length).map(([name, inside]) => `${name}/ ${inside.length}`);
  return `: ${clip(counts.join(", "), FOLDERS_WIDTH)}`;
}

interface RankedFile {
  readonly file: string;
  readonly users: ReadonlySet<string>;
  /** The most used first. */
  readonly symbols: readonly { readonly symbol: CodeSymbol; readonly users: readonly string[] }[];
}

/** Files that mostly pass on what others define. */
const ENTRY_POINT = /(?:^|\/)(?:index\.\w+|__init__\.py|(?:mod|lib)\.rs)$/;
/** How much a use by a test counts. At full weight, a test helper would outrank the code under test. */
const TEST_WEIGHT = 0.2;

const weighUsers = (users: Iterable<string>) => sumBy([...users], (user) => (isTestFile(user) ? TEST_WEIGHT : 1));

/**
 * The files that the most others use, first. A use through a re-export counts for the file that holds the definition.
 */
function rankFiles(index: CodeIndex, files: readonly string[]): RankedFile[] {
  const graph = openImportGraph(index);
  const findDependents = makeDependentsFinder(index);
  const listDirectUsers = (file: string) => findDependents(file).map((dependent) => dependent.file);
  const importsBetween = (user: string, used: string) =>
    graph.importsOf(user).filter(({ files }) => files.includes(used));
  const defined = new Set(index.names());
  const namesIn = memoize((file) => new Set([...index.words(file).keys()].filter((word) => defined.has(word))));

  /**
   * Which of `names` a file takes through an import. A list of names is believed; without one, any word in the file
   * counts.
   */
  function takenBy(user: string, through: string, names: readonly string[]): string[] {
    const lists = importsBetween(user, through).map((each) => each.import.names);
    const isSpelledOut =
      lists.length > 0 && lists.every((list) => list.length > 0 && list.every((name) => defined.has(name)));
    const mentioned = isSpelledOut ? new Set(lists.flat()) : namesIn(user);
    return names.filter((name) => mentioned.has(name));
  }

  function rank(file: string): RankedFile {
    const byName = groupBy(listTopLevel(index.parsed(file).symbols), ({ name }) => name);
    const names = [...byName.keys()];
    // The file can be imported itself, or through the entry points that pass it on.
    const ways = new Set([file]);
    for (const way of ways) for (const user of listDirectUsers(way)) if (ENTRY_POINT.test(user)) ways.add(user);
    const uses = [...ways]
      .flatMap((way) =>
        listDirectUsers(way).flatMap((user) => takenBy(user, way, names).map((name) => ({ user, name }))),
      )
      .filter(({ user }) => user !== file);
    const usesByName = groupBy(uses, ({ name }) => name);
    const symbols = [...byName].map(([name, [symbol]]) => ({
      symbol,
      users: [...new Set(usesByName.get(name)?.map(({ user }) => user))],
    }));
    // An import of a whole package says nothing about any one of its files.
    const importers = listDirectUsers(file).filter((user) =>
      importsBetween(user, file).some(({ isPackage }) => !isPackage),
    );
    const users = new Set([...importers, ...uses.map(({ user }) => user)]);
    return { file, users, symbols: bestFirst(symbols, (each) => weighUsers(each.users)) };
  }

  const isSource = ({ file }: RankedFile) => (isTestFile(file) ? 0 : TEST_WEIGHT / 2);
  return bestFirst(files.map(rank), (ranked) => weighUsers(ranked.users) + isSource(ranked));
}
