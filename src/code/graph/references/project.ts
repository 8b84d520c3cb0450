// What the search for references knows of a project: the index, and the text and mentions of its files, each read once.

// The index, with the text and the mentions of its files, each read once.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { memoize } from "../../../text/memoize";
import type { CodeIndex, Definition } from "../../index/index";
import { withTree } from "../../parse/parse";
import type { Span } from "../../parse/symbol";
import { decodeSource } from "../../source";
import { openImportGraph, type ResolvedImport } from "../imports/import-graph";
import { findMentions, type Mention } from "./mentions";

/** A definition that a mention stands for. */
export interface ResolvedDefinition extends Definition {
  /** Neither scope, an import nor a declared type shows it: only the name is the same. */
  readonly isByNameAlone: boolean;
}

export interface ReferenceProject {
  readonly index: CodeIndex;
  text(file: string): string;
  imports(file: string): readonly ResolvedImport[];
  /** The files whose names it takes in without listing them: `export *`, `import *`, `#include`. */
  wildcards(file: string): string[];
  /** The language, or the one whose names it shares. */
  family(file: string): string;
  /** Those that code in the file `from` could mean. */
  definitions(name: string, from: string): Definition[];
  mentions(file: string, wanted: string | readonly Span[]): Promise<Mention[]>;
}

/** Languages that can use each other's names. */
const FAMILIES: Readonly<Record<string, string>> = {
  typescript: "javascript",
  tsx: "javascript",
  cpp: "c",
  kotlin: "java",
};
const projects = new WeakMap<CodeIndex, ReferenceProject>();

export function openReferenceProject(index: CodeIndex): ReferenceProject {
  const project = projects.get(index) ?? buildReferenceProject(index);
  projects.set(index, project);
  return project;
}

function buildReferenceProject(index: CodeIndex): ReferenceProject {
  const text = memoize((file) => decodeSource(readFileSync(join(index.root, file))).text);
  const language = (file: string) => index.parsed(file).language;
  const family = (file: string) => FAMILIES[language(file)] ?? language(file);
  const scan = async (file: string, wanted: string | readonly Span[]) =>
    (await withTree(file, text(file), (tree) => findMentions(tree, text(file), language(file), wanted))) ?? [];
  const scanned = memoize((file) => memoize((name) => scan(file, name)));
  const { importsOf } = openImportGraph(index);
  const wildcards = memoize((file) => {
    const lines = /^(?:javascript|python|rust|go)$/.test(family(file)) ? text(file).split("\n") : undefined;
    const takesAll = (line: number) => !lines || /\*(?!\s*as\b)/.test(lines[line - 1] ?? "");
    return importsOf(file).flatMap(({ import: { line }, files }) => (takesAll(line) ? files : []));
  });
  return {
    index,
    wildcards,
    text,
    family,
    imports: importsOf,
    definitions: (name, from) => index.definitions(name).filter(({ file }) => family(file) === family(from)),
    mentions: (file, wanted) => (typeof wanted === "string" ? scanned(file)(wanted) : scan(file, wanted)),
  };
}
