// Finds the files that depend on a file: those that import it, and those that their language lets use it with no
// import.

import { posix } from "node:path";
import { groupBy } from "../../../text/lists";
import { memoize } from "../../../text/memoize";
import type { CodeIndex } from "../../index/index";
import { openImportGraph } from "./import-graph";
import { listTopLevel } from "./resolvers";

const { basename, dirname } = posix;

export interface Dependent {
  readonly file: string;
  readonly isByNameAlone: boolean;
}

/**
 * Names the group of files that see each other with no import: a Go or Java package, or all of a project's Swift. A
 * Java package spans `src/main/java` and `src/test/java`. The name is empty where there is no such group.
 */
function nameSharedScope(file: string): string {
  const ending = posix.extname(file);
  if (/^\.(?:java|kt)$/.test(ending)) return `jvm ${dirname(file).replace(/(?<=^|\/)src\/\w+\/(?:java|kotlin)\b/, "")}`;
  if (/^\.(?:go|php|tf)$/.test(ending)) return `${ending} ${dirname(file)}`;
  return /^\.(?:cs|swift|rs)$/.test(ending) ? ending : "";
}

/**
 * Whether `user` can use what `file` defines. Only Go tests see a Go test, and a Rust file must spell the module's
 * name.
 */
function canSee(user: string, words: ReadonlyMap<string, number>, file: string): boolean {
  if (file.endsWith("_test.go")) return user.endsWith("_test.go");
  return !file.endsWith(".rs") || words.has(basename(file.replace(/(?:\/mod)?\.rs$/, "")));
}

/** Makes a function that lists a file's dependents. Those with no import are marked as found by name alone. */
export function makeDependentsFinder(index: CodeIndex): (file: string) => Dependent[] {
  const graph = openImportGraph(index);
  const scopes = groupBy(index.files, nameSharedScope);

  const usersIn = memoize((scope) => {
    const files = scopes.get(scope) ?? [];
    const definitions = files.flatMap((file) => {
      const { symbols, language } = index.parsed(file);
      // A Go method may be declared in any file of its package.
      const visible = language === "go" ? symbols.filter(({ depth }) => depth === 0) : listTopLevel(symbols);
      return visible.map(({ name }) => ({ name, file }));
    });
    const byName = groupBy(definitions, ({ name }) => name);
    const usedBy = (user: string) => {
      const words = index.words(user);
      return [...words.keys()].flatMap((word) => {
        const definers = byName.get(word)?.map(({ file }) => file) ?? [];
        return definers.includes(user) ? [] : definers.filter((file) => canSee(user, words, file));
      });
    };
    return groupBy(
      files.flatMap((user) => [...new Set(usedBy(user))].map((file) => ({ user, file }))),
      ({ file }) => file,
    );
  });

  /** Finds the headers that declare a C file's functions. Whoever includes one depends on the code behind it. */
  function findHeaders(file: string): string[] {
    const getStem = (path: string) => basename(path).replace(/\.\w+$/, "");
    const { symbols } = index.parsed(file);
    const functions = new Set(symbols.flatMap(({ kind, name }) => (kind === "function" ? name : [])));
    const declares = (header: string) => [...index.words(header).keys()].some((word) => functions.has(word));
    const headers = new Set(graph.importsOf(file).flatMap(({ files }) => files));
    return [...headers].filter((header) => getStem(header) === getStem(file) || declares(header));
  }

  function findUsersWithoutImport(file: string): string[] {
    if (/\.(?:c|cc|cpp|cxx)$/.test(file)) return findHeaders(file);
    if (basename(file) === "conftest.py") {
      return index.files.filter((other) => other.endsWith(".py") && other.startsWith(file.replace(/[^/]*$/, "")));
    }
    const scope = nameSharedScope(file);
    return (scope ? usersIn(scope).get(file) : undefined)?.map(({ user }) => user) ?? [];
  }

  return memoize((file) => {
    const importers = graph.importersOf(file);
    const isSure = (importer: string) =>
      graph.importsOf(importer).some(({ files, isByNameAlone }) => !isByNameAlone && files.includes(file));
    const others = findUsersWithoutImport(file).filter((other) => other !== file && !importers.includes(other));
    return [
      ...importers.map((importer) => ({ file: importer, isByNameAlone: !isSure(importer) })),
      ...others.map((other) => ({ file: other, isByNameAlone: true })),
    ];
  });
}
