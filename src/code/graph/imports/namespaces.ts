import { posix } from "node:path";
import { groupBy } from "../../../text/lists";
import type { CodeSymbol } from "../../parse/symbol";
import { paths } from "./paths";
import { closest, type Resolver } from "./project";

const { dirname } = posix;
const NAMESPACED = /\.(?:java|kts?|cs|php)$/;
export const isNamespace = ({ kind }: CodeSymbol) => /^(?:namespace|package|module)$/.test(kind);
const partsOf = (name: string) => name.split(/[.\\/]/).filter((part) => part && part !== "*");

/** What a file defines outside any class or function. */
export function topLevel(symbols: readonly CodeSymbol[]): CodeSymbol[] {
  const spaces = new Set(symbols.filter(isNamespace).flatMap(({ name }) => [name, ...partsOf(name)]));
  return symbols.filter((symbol) => !isNamespace(symbol) && symbol.owners.every((owner) => spaces.has(owner)));
}

/** Java, Kotlin, C# and PHP import by qualified name. A file is in the namespace that it declares, or that its folders spell. */
export const namespaces: Resolver = (project) => {
  const byPath = paths(project);
  const members = project.files
    .filter((file) => NAMESPACED.test(file))
    .flatMap((file) => {
      const symbols = project.parsed(file).symbols;
      const spaces = symbols.filter(isNamespace);
      const names = topLevel(symbols).map(({ name }) => name);
      const declared = spaces.map(({ owners, name }) => [...owners, name].flatMap(partsOf).join("."));
      const spelled = partsOf(dirname(file)).map((_, start, folders) => folders.slice(start).join("."));
      return (declared.length > 0 ? declared : spelled).map((space) => ({ space, file, names }));
    });
  const bySpace = groupBy(members, ({ space }) => space);

  /** The file that defines the last name of the path, or the class that holds it. */
  function definersOf(parts: string[], from: string): string[] {
    for (let end = parts.length - 1; end > 0; end--) {
      const neighbours = bySpace.get(parts.slice(0, end).join(".")) ?? [];
      const files = neighbours.flatMap(({ file, names }) => (names.includes(parts[end] ?? "") ? file : []));
      if (files.length > 0) return closest(files, from);
    }
    return [];
  }

  return (imported, from) => {
    if (/\/|\.php$/.test(imported.specifier)) return byPath(imported, from);
    const parts = partsOf(imported.specifier);
    const named = imported.names.length > 0 ? imported.names.map((name) => [...parts, ...partsOf(name)]) : [parts];
    const files = named.flatMap((path) => definersOf(path, from));
    if (files.length > 0) return { files };
    return { files: bySpace.get(parts.join("."))?.map(({ file }) => file) ?? [], isPackage: true };
  };
};
