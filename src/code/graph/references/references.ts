// Finds who uses a definition, and what it calls. The index stores no edges: the files that have the name are parsed on
// demand (mentions.ts), and each mention is resolved to its definitions (resolve.ts).
//
// A link in a doc comment is no reference. In Bash, a variable or an argument with a function's name counts as one.

import type { NonEmpty } from "../../../text/lists";
import { compareText } from "../../../text/lists";
import type { CodeIndex, Definition } from "../../index/index";
import { type CodeSymbol, qualifiedName, type Span } from "../../parse/symbol";
import { openImportGraph } from "../imports/import-graph";
import { findDeclaringTypes, findOwningTypes, isTypeDefinition, resolveMember } from "./members";
import type { Mention } from "./mentions";
import { openReferenceProject, type ReferenceProject, type ResolvedDefinition } from "./project";
import { findDefaultExport, findImportedFiles, findSymbolsAt, resolveMention } from "./resolve";

export interface Reference {
  readonly file: string;
  readonly line: number;
  readonly isCall: boolean;
  readonly within?: CodeSymbol;
  /** Neither scope, an import nor a declared type shows it: only the name is the same. */
  readonly isByNameAlone: boolean;
}

export interface Callee extends ResolvedDefinition {
  /** Of the calls, in the caller's file. */
  readonly lines: readonly number[];
}

const DEFAULT_IMPORT = /\b(?:import(?:\s+type)?|default\s+as)\s+[\w$]+|(?<![\w$])[\w$]+\s*=\s*require\b/g;

/** A key for a definition, which its overloads share. */
export const identifyDefinition = ({ file, symbol }: Definition) => `${file}#${qualifiedName(symbol)}`;

/** Lists the lines that use a definition, under any name that imports give it, in the order of files and lines. */
export async function findReferences(index: CodeIndex, definition: Definition): Promise<Reference[]> {
  const project = openReferenceProject(index);
  const found = new Map<string, Reference>();
  for (const { file, symbol } of findOverrides(project, definition)) {
    const line = symbol.nameLine;
    found.set(`${file}:${line}`, { file, line, isCall: false, within: symbol, isByNameAlone: true });
  }
  const names = new Set([definition.symbol.name, ...(await findDefaultImportNames(project, definition))]);
  // The set grows as `import { a as b }` is met, and the loop takes in the new names.
  for (const name of names) {
    for (const file of index.filesWith(name)) {
      if (project.family(file) !== project.family(definition.file)) continue;
      for (const mention of await project.mentions(file, name)) {
        const isItsName = file === definition.file && mention.line === definition.symbol.nameLine && !mention.isCall;
        if (isItsName && mention.offset < definition.symbol.signature[1]) continue;
        const meaning = (await resolveMention(project, file, mention)).find(
          (each) => identifyDefinition(each) === identifyDefinition(definition),
        );
        if (!meaning) continue;
        if (mention.alias && mention.alias !== "default") names.add(mention.alias);
        const twin = found.get(`${file}:${mention.line}`);
        const within = findInnermostSymbol(project, file, mention);
        found.set(`${file}:${mention.line}`, {
          file,
          line: mention.line,
          isCall: mention.isCall || (twin?.isCall ?? false),
          ...(within && { within }),
          isByNameAlone: meaning.isByNameAlone && (twin?.isByNameAlone ?? true),
        });
      }
    }
  }
  return [...found.values()].sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}

/** The project's definitions that it calls, in the order of the first call of each. */
export async function findCallees(index: CodeIndex, ...overloads: NonEmpty<Definition>): Promise<Callee[]> {
  const project = openReferenceProject(index);
  const found = new Map<string, Callee>();
  const [{ file }, spans] = [overloads[0], overloads.map(({ symbol }) => symbol.span)];
  for (const mention of await project.mentions(file, spans)) {
    for (const meaning of mention.isCall ? await resolveMention(project, file, mention) : []) {
      const twin = found.get(identifyDefinition(meaning));
      found.set(identifyDefinition(meaning), {
        ...meaning,
        lines: [...new Set([...(twin?.lines ?? []), mention.line])],
        isByNameAlone: meaning.isByNameAlone && (twin?.isByNameAlone ?? true),
      });
    }
  }
  return [...found.values()];
}

const findInnermostSymbol = (project: ReferenceProject, file: string, { offset }: Mention) =>
  findSymbolsAt(project, file, offset).at(-1);

/** The methods that it overrides or implements, and all that override one of these or itself. */
function findOverrides(project: ReferenceProject, definition: Definition): Definition[] {
  const members = project.definitions(definition.symbol.name, definition.file);
  const declarers = findDeclaringTypes(project, findOwningTypes(project, definition).filter(isTypeDefinition), members);
  const relatives = declarers.flatMap((type) => resolveMember(project, [type], members));
  return relatives.filter((each) => identifyDefinition(each) !== identifyDefinition(definition));
}

/** Lists the names under which a default export is imported, since each importer chooses its own. */
async function findDefaultImportNames(project: ReferenceProject, { file, symbol }: Definition): Promise<string[]> {
  const isDefault = symbol.name === "default" || findDefaultExport(project, file) === symbol.name;
  if (project.family(file) !== "javascript" || !isDefault) return [];
  const names: string[] = [];
  for (const importer of openImportGraph(project.index).importersOf(file)) {
    const spans = [...project.text(importer).matchAll(DEFAULT_IMPORT)].map(
      ({ index, 0: { length } }): Span => [index, index + length],
    );
    for (const { name, alias, imported } of await project.mentions(importer, spans)) {
      if (imported?.original === "default" && findImportedFiles(project, importer, imported).includes(file))
        names.push(alias ?? name);
    }
  }
  return names;
}
