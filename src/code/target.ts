// The syntax by which commands name a file, some lines or a symbol, and the matching of such a name to symbols.

import { PithError } from "../text/errors";
import { type LineRange, parseRanges } from "../text/ranges";
import { type CodeSymbol, qualifiedName } from "./parse/symbol";

/** `FILE`, `FILE:10-40,90-95`, `FILE#name`, `FILE#Class.method`, or `#name` anywhere in the project. */
export type Target =
  | { readonly file: string; readonly ranges?: readonly LineRange[]; readonly name?: undefined }
  | { readonly file?: string; readonly ranges?: undefined; readonly name: string };

type Named = Pick<CodeSymbol, "owners" | "name">;

/**
 * Splits a target into its parts. A path may hold `#` or `:` itself, so the longest start that `isFile` is the file.
 */
export function parseTarget(text: string, isFile: (path: string) => boolean = () => false): Target {
  if (text && isFile(text)) return { file: text };
  const afterFile = [...text.matchAll(/[#:]/g)].findLast(({ index }) => index > 0 && isFile(text.slice(0, index)));
  const mark = (afterFile ?? /#|:(?=\d[\d\s,:-]*$)/.exec(text))?.index ?? text.length;
  const [file, rest] = [text.slice(0, mark), text.slice(mark + 1).trim()];
  if (text[mark] === "#" && rest) return file ? { file, name: rest } : { name: rest };
  if (text[mark] === ":" && file) return { file, ranges: parseRanges([rest]) };
  if (text[mark] === undefined && file) return { file };
  throw new PithError("usage", `bad target ${JSON.stringify(text)}: write FILE, FILE:10-40, FILE#name or #name`);
}

/** The parts of a name, whichever language's way it is written: `Cart.total`, `Cart::total()`, `Cart#total`. */
export function nameParts(name: string): string[] {
  return name
    .replace(/(?<=\w)\(\)$/, "")
    .split(/::|->|[.:#\\]/)
    .filter(Boolean);
}

/** The symbols that define a name. A test's title only mentions it, so tests count where nothing else has the name. */
export function findDefinitions(symbols: readonly CodeSymbol[], name: string): CodeSymbol[] {
  const defined = findSymbols(
    symbols.filter(({ kind }) => kind !== "test"),
    name,
  );
  return defined.length > 0 ? defined : findSymbols(symbols, name);
}

/** Every symbol that a name can mean. Outer owners may be left out, so `close` finds it in each class. */
export function findSymbols<Symbol extends Named>(symbols: readonly Symbol[], name: string): Symbol[] {
  const spelled = symbols.filter((symbol) => symbol.name === name || qualifiedName(symbol) === name);
  if (spelled.length > 0) return spelled;
  const ending = `.${nameParts(name).join(".")}`;
  return symbols.filter((symbol) => `.${nameParts(qualifiedName(symbol)).join(".")}`.endsWith(ending));
}
