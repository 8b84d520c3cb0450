import { bestFirst, groupBy, sumBy } from "../../text/lists";
import { memoize } from "../../text/memoize";
import { isTestFile } from "../file-kinds";
import { importGraph } from "../graph/imports";
import { dependentsIn } from "../graph/imports/dependents";
import { topLevel } from "../graph/imports/namespaces";
import type { CodeIndex } from "../index/index";
import type { CodeSymbol } from "../parse/symbol";

export interface RankedFile {
  readonly file: string;
  readonly users: ReadonlySet<string>;
  /** The most used first. */
  readonly symbols: readonly { readonly symbol: CodeSymbol; readonly users: readonly string[] }[];
}

/** Files that mostly pass on what others define. */
const ENTRY_POINT = /(?:^|\/)(?:index\.\w+|__init__\.py|(?:mod|lib)\.rs)$/;
/** Else a test helper would outrank the code under test. */
const TEST_WEIGHT = 0.2;

const weightOf = (users: Iterable<string>) => sumBy([...users], (user) => (isTestFile(user) ? TEST_WEIGHT : 1));

/** The files that the most others use, first. A use through a re-export counts for the file that holds the definition. */
export function rankFiles(index: CodeIndex, files: readonly string[]): RankedFile[] {
  const graph = importGraph(index);
  const dependentsOf = dependentsIn(index);
  const directOf = (file: string) => dependentsOf(file).map((dependent) => dependent.file);
  const importsBetween = (user: string, used: string) =>
    graph.importsOf(user).filter(({ files }) => files.includes(used));
  const defined = new Set(index.names());
  const namesIn = memoize((file) => new Set([...index.words(file).keys()].filter((word) => defined.has(word))));

  /** An import that names what it takes is believed. After any other, a word in the file counts as a use. */
  function takenBy(user: string, through: string, names: readonly string[]): string[] {
    const lists = importsBetween(user, through).map((each) => each.import.names);
    const isSpelledOut =
      lists.length > 0 && lists.every((list) => list.length > 0 && list.every((name) => defined.has(name)));
    const mentioned = isSpelledOut ? new Set(lists.flat()) : namesIn(user);
    return names.filter((name) => mentioned.has(name));
  }

  function rank(file: string): RankedFile {
    const byName = groupBy(topLevel(index.parsed(file).symbols), ({ name }) => name);
    const names = [...byName.keys()];
    const ways = new Set([file]);
    for (const way of ways) for (const user of directOf(way)) if (ENTRY_POINT.test(user)) ways.add(user);
    const uses = [...ways]
      .flatMap((way) => directOf(way).flatMap((user) => takenBy(user, way, names).map((name) => ({ user, name }))))
      .filter(({ user }) => user !== file);
    const usesOf = groupBy(uses, ({ name }) => name);
    const symbols = [...byName].map(([name, [symbol]]) => ({
      symbol,
      users: [...new Set(usesOf.get(name)?.map(({ user }) => user))],
    }));
    // An import of a whole package says nothing about any one of its files.
    const importers = directOf(file).filter((user) => importsBetween(user, file).some(({ isPackage }) => !isPackage));
    const users = new Set([...importers, ...uses.map(({ user }) => user)]);
    return { file, users, symbols: bestFirst(symbols, (each) => weightOf(each.users)) };
  }

  const isSource = ({ file }: RankedFile) => (isTestFile(file) ? 0 : TEST_WEIGHT / 2);
  return bestFirst(files.map(rank), (ranked) => weightOf(ranked.users) + isSource(ranked));
}
