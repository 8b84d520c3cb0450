// Who uses a definition, and what it calls. Files are parsed on demand, so the index stores no edge.
import type { NonEmpty } from "../../../text/lists";
import { compareText } from "../../../text/lists";
import type { CodeIndex, Definition } from "../../index/index";
import { type CodeSymbol, qualifiedName, type Span } from "../../parse/symbol";
import { importGraph } from "../imports";
import { defaultExportOf, sourcesOf } from "./exports";
import { declarersOf, isType, membersOf, ownersOf } from "./members";
import type { Mention } from "./mentions";
import { type Meaning, projectOf, type ReferenceProject } from "./project";
import { meaningsOf, symbolsAround } from "./resolve";

export interface Reference {
  readonly file: string;
  readonly line: number;
  readonly isCall: boolean;
  readonly within?: CodeSymbol;
  /** Neither scope, an import nor a declared type shows it: only the name is the same. */
  readonly isByNameAlone: boolean;
}

export interface Callee extends Meaning {
  /** Of the calls, in the caller's file. */
  readonly lines: readonly number[];
}

const DEFAULT_IMPORT = /\b(?:import(?:\s+type)?|default\s+as)\s+[\w$]+|(?<![\w$])[\w$]+\s*=\s*require\b/g;

/** Overloads are one definition. */
export const keyOf = ({ file, symbol }: Definition) => `${file}#${qualifiedName(symbol)}`;

/** One for each line that uses it, under any name that imports give it, in the order of files and lines. */
export async function referencesTo(index: CodeIndex, definition: Definition): Promise<Reference[]> {
  const project = projectOf(index);
  const found = new Map<string, Reference>();
  for (const { file, symbol } of relativesOf(project, definition)) {
    const line = symbol.nameLine;
    found.set(`${file}:${line}`, { file, line, isCall: false, within: symbol, isByNameAlone: true });
  }
  const names = new Set([definition.symbol.name, ...(await defaultNames(project, definition))]);
  for (const name of names) {
    for (const file of index.filesWith(name)) {
      if (project.family(file) !== project.family(definition.file)) continue;
      for (const mention of await project.mentions(file, name)) {
        const isItsName = file === definition.file && mention.line === definition.symbol.nameLine && !mention.isCall;
        if (isItsName && mention.offset < definition.symbol.signature[1]) continue;
        const meaning = (await meaningsOf(project, file, mention)).find((each) => keyOf(each) === keyOf(definition));
        if (!meaning) continue;
        if (mention.alias && mention.alias !== "default") names.add(mention.alias);
        const twin = found.get(`${file}:${mention.line}`);
        const within = enclosing(project, file, mention);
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
export async function calleesOf(index: CodeIndex, ...overloads: NonEmpty<Definition>): Promise<Callee[]> {
  const project = projectOf(index);
  const found = new Map<string, Callee>();
  const [{ file }, spans] = [overloads[0], overloads.map(({ symbol }) => symbol.span)];
  for (const mention of await project.mentions(file, spans)) {
    for (const meaning of mention.isCall ? await meaningsOf(project, file, mention) : []) {
      const twin = found.get(keyOf(meaning));
      found.set(keyOf(meaning), {
        ...meaning,
        lines: [...new Set([...(twin?.lines ?? []), mention.line])],
        isByNameAlone: meaning.isByNameAlone && (twin?.isByNameAlone ?? true),
      });
    }
  }
  return [...found.values()];
}

const enclosing = (project: ReferenceProject, file: string, { offset }: Mention) =>
  symbolsAround(project, file, offset).at(-1);

/** The methods that it overrides or implements, and all that override one of these or itself. */
function relativesOf(project: ReferenceProject, definition: Definition): Definition[] {
  const members = project.definitions(definition.symbol.name, definition.file);
  const declarers = declarersOf(project, ownersOf(project, definition).filter(isType), members);
  const relatives = declarers.flatMap((type) => membersOf(project, [type], members));
  return relatives.filter((each) => keyOf(each) !== keyOf(definition));
}

/** Each importer of a default export chooses its own name for it. */
async function defaultNames(project: ReferenceProject, { file, symbol }: Definition): Promise<string[]> {
  const isDefault = symbol.name === "default" || defaultExportOf(project, file) === symbol.name;
  if (project.family(file) !== "javascript" || !isDefault) return [];
  const names: string[] = [];
  for (const importer of importGraph(project.index).importersOf(file)) {
    const spans = [...project.text(importer).matchAll(DEFAULT_IMPORT)].map(
      ({ index, 0: { length } }): Span => [index, index + length],
    );
    for (const { name, alias, imported } of await project.mentions(importer, spans)) {
      if (imported?.original === "default" && sourcesOf(project, importer, imported).includes(file))
        names.push(alias ?? name);
    }
  }
  return names;
}
