// Finds who uses a definition, and what it calls. The index stores no edges: the files that have the name are parsed on
// demand, and each occurrence is resolved:
//
//     scopes.ts          within its file
//     modules.ts         through imports and exports
//     infer*.ts          by the type before its dot, with members.ts, collections.ts and generics.ts
//     resolve.ts         chooses among these
//
// A link in a doc comment is no reference. In Bash, a variable or an argument with a function's name counts as one.

import type { Node } from "web-tree-sitter";
import { compareText, type NonEmpty } from "../../../text/lists";
import type { CodeIndex, Definition } from "../../index/index";
import { type CodeSymbol, qualifiedName } from "../../parse/symbol";
import { readAlias, readImport } from "./imported-names";
import { findOwner, listLineage, listOverriders, listOwnMembers } from "./members";
import { findDefaultExport } from "./modules";
import { findDeclarer, findReceiver, isCalled, isKeyOrLabel } from "./name-roles";
import { openReferenceProject, type ReferenceProject } from "./project";
import { resolveName } from "./resolve";

export interface Reference {
  readonly file: string;
  readonly line: number;
  readonly isCall: boolean;
  readonly within?: CodeSymbol;
  /** Neither scope, an import nor a type shows it: only the name is the same. */
  readonly isByNameAlone: boolean;
}

export interface Callee extends Definition, Pick<Reference, "isByNameAlone"> {
  /** Of the calls, in the caller's file. */
  readonly lines: readonly number[];
}

const WORD = /[\p{L}\p{N}_$]+/gu;
const DEFAULT_IMPORT = /(?<=\b(?:import(?:\s+type)?|default\s+as)\s+)[\w$]+|(?<![\w$])[\w$]+(?=\s*=\s*require\b)/g;

/** A key for a definition, which its overloads share. */
export const identifyDefinition = ({ file, symbol }: Definition) => `${file}#${qualifiedName(symbol)}`;

/** Lists the lines that use a definition, under any name that imports give it, in the order of files and lines. */
export async function findReferences(index: CodeIndex, definition: Definition): Promise<Reference[]> {
  const project = await openReferenceProject(index, definition.file);
  const found = new Map<string, Reference>();
  for (const { file, symbol } of findOverrides(project, definition)) {
    const line = symbol.nameLine;
    found.set(`${file}:${line}`, { file, line, isCall: false, within: symbol, isByNameAlone: true });
  }
  const names = new Set([definition.symbol.name, ...findDefaultImportNames(project, definition)]);

  function readUse(file: string, name: Node): Reference[] {
    const meaning =
      isUse(project, name) &&
      listMeant(project, name).find((each) => identifyDefinition(each) === identifyDefinition(definition));
    if (!meaning || project.nameOf(definition)?.id === name.id) return [];
    const { alias } = /import|export|use_|pair_pattern|dotted|scoped/.test(name.parent?.type ?? "")
      ? readAlias(name)
      : {};
    if (alias && alias !== "default") names.add(alias);
    const within = project.symbolsAround(name).at(-1);
    const line = name.startPosition.row + 1;
    return [{ file, line, isCall: isCalled(name), ...(within && { within }), isByNameAlone: meaning.isByNameAlone }];
  }

  // The set grows as `import { a as b }` is met, and the loop takes in the new names.
  for (const word of names) {
    for (const file of index.filesWith(word)) {
      for (const use of project.scan(file, (source) => source.named(word).flatMap((name) => readUse(file, name)))) {
        const { isCall, isByNameAlone } = found.get(`${file}:${use.line}`) ?? use;
        found.set(`${file}:${use.line}`, {
          ...use,
          isCall: isCall || use.isCall,
          isByNameAlone: isByNameAlone && use.isByNameAlone,
        });
      }
    }
  }
  return [...found.values()].sort((a, b) => compareText(a.file, b.file) || a.line - b.line);
}

/** Whether a name is no declaration and no key. An import is a use, and so is what a pattern takes from an object. */
function isUse(project: ReferenceProject, name: Node): boolean {
  if (readImport(name, project.family) || findReceiver(name)) return true;
  return !isKeyOrLabel(name) && !findDeclarer(name);
}

/** The symbols that a name stands for, or may. */
function listMeant(project: ReferenceProject, name: Node): Omit<Callee, "lines">[] {
  const { declarations, isSure, guesses = [] } = resolveName(project, name);
  const declared = declarations.flatMap((each) => project.definitionOf(each) ?? []);
  return [
    ...declared.map((each) => ({ ...each, isByNameAlone: !isSure })),
    ...guesses.map((each) => ({ ...each, isByNameAlone: true })),
  ];
}

/** The project's definitions that it calls, in the order of the first call of each. */
export async function findCallees(index: CodeIndex, ...overloads: NonEmpty<Definition>): Promise<Callee[]> {
  const project = await openReferenceProject(index, overloads[0].file);
  const source = project.source(overloads[0].file);
  const found = new Map<string, Callee>();
  for (const { span } of overloads.map(({ symbol }) => symbol)) {
    for (const { 0: word, index: at } of source?.text.slice(...span).matchAll(WORD) ?? []) {
      const name = source?.nameAt(span[0] + at, word);
      if (!name || !isCalled(name) || !isUse(project, name)) continue;
      for (const meaning of listMeant(project, name)) {
        const twin = found.get(identifyDefinition(meaning));
        found.set(identifyDefinition(meaning), {
          ...meaning,
          lines: [...new Set([...(twin?.lines ?? []), name.startPosition.row + 1])],
          isByNameAlone: meaning.isByNameAlone && (twin?.isByNameAlone ?? true),
        });
      }
    }
  }
  return [...found.values()];
}

/** The methods that it overrides or implements, and all that override one of these or itself. */
function findOverrides(project: ReferenceProject, definition: Definition): Definition[] {
  const name = project.nameOf(definition);
  const owner = name && findOwner(project, name);
  if (!owner) return [];
  return listLineage(project, owner)
    .filter((type) => listOwnMembers(project, type, name.text).length > 0)
    .flatMap((type) => listOverriders(project, type, name.text))
    .filter((each) => identifyDefinition(each) !== identifyDefinition(definition));
}

/** Lists the names under which a default export is imported, since each importer chooses its own. */
function findDefaultImportNames(project: ReferenceProject, { file, symbol }: Definition): string[] {
  if (
    project.family !== "javascript" ||
    (symbol.name !== "default" && findDefaultExport(project, file) !== symbol.name)
  )
    return [];
  return project.imports.importersOf(file).flatMap((importer) =>
    project.scan(importer, (source) =>
      [...source.text.matchAll(DEFAULT_IMPORT)].flatMap(({ 0: word, index }) => {
        const name = source.nameAt(index, word);
        const imported = name && readImport(name, source.family);
        return imported?.original === "default" &&
          project.imports.locate(imported.specifier ?? "", importer).includes(file)
          ? word
          : [];
      }),
    ),
  );
}
