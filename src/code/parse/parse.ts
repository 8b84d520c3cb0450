import type { Tree } from "web-tree-sitter";
import { boundedParse } from "./bounded-parse";
import { importsIn, symbolsIn } from "./definitions";
import { type Grammar, loadGrammar } from "./grammars" with { load: "lazy" };
import { LANGUAGES, type Language, languageOf } from "./languages";
import { withMatches } from "./matches";
import { respelled } from "./respell";
import type { ParsedFile } from "./symbol";

/** A file's symbols and imports, or nothing if its language is unknown. */
export async function parseFile(path: string, text: string): Promise<ParsedFile | undefined> {
  const language = languageFor(path, text);
  if (!language) return undefined;
  const readable = respelled(text, language.name);
  return parse(readable, language, ({ rootNode }, grammar) =>
    withMatches(rootNode, readable, grammar, (matches) => {
      const symbols = symbolsIn(matches, text, language);
      return { language: language.name, symbols, imports: importsIn(matches), isPartial: rootNode.hasError };
    }),
  );
}

/** Lends a file's syntax tree, which is freed when `use` returns. Its offsets are those of `text`. */
export async function withTree<T>(
  path: string,
  text: string,
  use: (tree: Tree, language: string) => T,
  // A macro may be the very name that is sought.
  { keepsMacros = true } = {},
): Promise<T | undefined> {
  const language = languageFor(path, text);
  if (!language) return undefined;
  return parse(respelled(text, language.name, { keepsMacros }), language, (tree) => use(tree, language.name));
}

function languageFor(path: string, text: string): Language | undefined {
  const name = languageOf(path, text);
  return LANGUAGES.find((each) => each.name === name);
}

async function parse<T>(text: string, language: Language, use: (tree: Tree, grammar: Grammar) => T) {
  const grammar = await loadGrammar(language);
  const tree = boundedParse(grammar, text);
  if (!tree) return undefined;
  try {
    return use(tree, grammar);
  } finally {
    tree.delete();
  }
}
