// What the search for references knows of a project: its index, and the syntax trees of one family of languages.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Node, Tree } from "web-tree-sitter";
import { memoize } from "../../../text/memoize";
import type { CodeIndex, Definition } from "../../index/index";
import { loadTreeParser } from "../../parse/parse";
import type { CodeSymbol } from "../../parse/symbol";
import { decodeSource } from "../../source";
import { type ImportGraph, openImportGraph } from "../imports/import-graph";
import { findDeclarer } from "./name-roles";
import { SourceTree } from "./scopes";

/** Languages that can use each other's names. The first gives the family its name. */
const FAMILIES = [
  ["javascript", "typescript", "tsx"],
  ["c", "cpp"],
  ["java", "kotlin"],
];

const listKin = (language: string) => FAMILIES.find((each) => each.includes(language)) ?? [language];

export const readIndexedText = ({ root }: CodeIndex, file: string) => decodeSource(readFileSync(join(root, file))).text;

const projects = new WeakMap<CodeIndex, (family: string) => Promise<ReferenceProject>>();

/** The part of a project that is in the family of this file's language. */
export function openReferenceProject(index: CodeIndex, file: string): Promise<ReferenceProject> {
  const open = projects.get(index) ?? memoize((family) => makeProject(index, family));
  projects.set(index, open);
  return open(listKin(index.parsed(file).language)[0] ?? "");
}

async function makeProject(index: CodeIndex, family: string): Promise<ReferenceProject> {
  // The trees of earlier projects are freed by finalizers, which never run while a library's caller loops over awaits.
  await setImmediate();
  return new ReferenceProject(index, family, await loadTreeParser(listKin(family)));
}

export class ReferenceProject {
  readonly imports: ImportGraph;
  readonly text = memoize((file) => readIndexedText(this.index, file));
  /** An `impl Cart` only adds to the type that it names. */
  readonly definitions = memoize((name) =>
    this.index
      .definitions(name)
      .filter(({ file, symbol }) => this.covers(file) && !/^(?:impl|extension|test)$/.test(symbol.kind)),
  );
  /** The files whose names it takes in without listing them: `export *`, `import *`, `#include`. */
  readonly wildcards = memoize((file) => {
    const mark = WILDCARDS[this.family];
    const lines = mark && this.text(file).split("\n");
    const takesAll = (line: number) => !lines || mark.test(lines[line - 1] ?? "");
    return this.imports.importsOf(file).flatMap(({ import: { line }, files }) => (takesAll(line) ? files : []));
  });
  /** Go's files of one folder and one `package` see each other's names. */
  readonly packageName = memoize((file) => /^package\s+(\w+)\s*(?:$|;|\/[/*])/m.exec(this.text(file))?.[1] ?? "");

  readonly #sources = new Map<string, SourceTree | undefined>();
  readonly #byTree = new WeakMap<Tree, SourceTree>();
  readonly #kept = new Set<string>();

  constructor(
    readonly index: CodeIndex,
    readonly family: string,
    private readonly parse: (text: string, language: string) => Tree | undefined,
  ) {
    this.imports = openImportGraph(index);
  }

  covers(file: string): boolean {
    return this.speaks(this.index.parsed(file).language);
  }

  speaks(language = ""): boolean {
    return listKin(language)[0] === this.family;
  }

  /** A file's tree, which lives as long as the project. There is none for a file of another family. */
  source(file: string): SourceTree | undefined {
    this.#kept.add(file);
    return this.#open(file);
  }

  /**
   * Lends a file's tree, and frees it unless another answer rests on it: a common name is in thousands of files, and
   * their trees would not fit in memory. So `use` must return no node.
   */
  scan<Item>(file: string, use: (source: SourceTree) => Item[]): Item[] {
    const source = this.#open(file);
    const found = source ? use(source) : [];
    if (!this.#kept.has(file)) {
      source?.root.tree.delete();
      this.#sources.delete(file);
    }
    return found;
  }

  sourceOf({ tree }: Node): SourceTree {
    return this.#byTree.get(tree) as SourceTree;
  }

  /** The name that declares a symbol. */
  nameOf({ file, symbol }: Definition): Node | undefined {
    const source = this.source(file);
    return source && findNameOf(source, symbol);
  }

  /** The symbol that a name declares. Variables within functions and most fields are no symbols. */
  definitionOf(name: Node): Definition | undefined {
    const source = this.sourceOf(name);
    const { symbols } = this.index.parsed(source.file);
    const line = name.startPosition.row + 1;
    const symbol = symbols.find((each) => each.nameLine === line && findNameOf(source, each)?.id === name.id);
    return symbol && { file: source.file, symbol };
  }

  /** The symbols around a node, outermost first. */
  symbolsAround(node: Node): CodeSymbol[] {
    const { symbols } = this.index.parsed(this.sourceOf(node).file);
    return symbols.filter(({ span: [start, end] }) => start <= node.startIndex && node.startIndex < end);
  }

  isSamePackage(one: string, other: string): boolean {
    return (
      dirname(one) === dirname(other) && (this.family !== "go" || this.packageName(one) === this.packageName(other))
    );
  }

  #open(file: string): SourceTree | undefined {
    if (this.#sources.has(file)) return this.#sources.get(file);
    const tree = this.covers(file) ? this.parse(this.text(file), this.index.parsed(file).language) : undefined;
    const source = tree && new SourceTree(file, this.text(file), this.family, tree);
    if (source) this.#byTree.set(tree, source);
    this.#sources.set(file, source);
    return source;
  }
}

/** What marks the line of an import that takes every name. In other languages, every import does. */
const WILDCARDS: Readonly<Record<string, RegExp>> = {
  javascript:
    /\bexport\s*(?:type\s*)?\*(?!\s*as\b)|(?:\.\.\.|\bmodule\.exports\s*=|__exportStar\()\s*require\([^()]*\)(?![.(])/,
  python: /\bimport\s*\*/,
  rust: /\*/,
  go: /(?:^|\s)\.\s*"/,
};

/** The line of a symbol's name may have the word again, as `func (cart Cart) cart()` has. */
function findNameOf(source: SourceTree, { name, nameLine, span }: CodeSymbol): Node | undefined {
  const onLine = source
    .named(name)
    .filter(
      (each) => each.startPosition.row + 1 === nameLine && each.startIndex >= span[0] && each.startIndex < span[1],
    );
  return onLine.length > 1
    ? (onLine.find((each) => !/param|^$/.test(findDeclarer(each)?.type ?? "")) ?? onLine[0])
    : onLine[0];
}
