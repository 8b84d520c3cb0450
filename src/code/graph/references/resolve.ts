// Resolves a mention to the definitions that it stands for. An answer is sure if scope, an import or a declared type
// shows it, and otherwise a guess by the name alone.

import { basename, dirname, parse } from "node:path";
import type { Definition } from "../../index/index";
import type { CodeSymbol } from "../../parse/symbol";
import { findSupertypes, isTypeDefinition, keepNearest, resolveMember } from "./members";
import type { BoundName, Mention, Receiver } from "./mentions";
import type { ImportedName } from "./name-roles";
import type { ReferenceProject, ResolvedDefinition } from "./project";

/** In these languages a bare name may be a member of the class around it. */
const IMPLICIT_SELF = new Set(["java", "csharp", "c", "swift", "ruby"]);
/** In these, the files of one folder see each other's names. */
const FOLDER_IS_SCOPE = new Set(["go", "java", "csharp", "swift", "hcl"]);
/** In these, a name that is neither declared nor imported is the runtime's own. */
const IMPORTS_ALL = new Set(["javascript", "python"]);

const markSure = (definitions: Definition[]): ResolvedDefinition[] =>
  definitions.map((each) => ({ ...each, isByNameAlone: false }));
const markGuessed = (definitions: Definition[]): ResolvedDefinition[] =>
  definitions.map((each) => ({ ...each, isByNameAlone: true }));
const isOutermost = ({ symbol }: Definition) => symbol.owners.length === 0;

/** Lists the symbols around an offset, outermost first. */
export const findSymbolsAt = (project: ReferenceProject, file: string, offset: number): CodeSymbol[] =>
  project.index.parsed(file).symbols.filter(({ span: [start, end] }) => start <= offset && offset < end);

export function resolveMention(
  project: ReferenceProject,
  file: string,
  mention: Mention,
): Promise<ResolvedDefinition[]> {
  return mention.receiver
    ? resolveAccess(project, file, mention, mention.receiver)
    : resolveBareName(project, file, mention);
}

/**
 * Resolves a name with nothing before it. It tries a variable, an import, the symbols around it, an inherited member,
 * the file or folder, and a wildcard import, in that order, and then guesses.
 */
async function resolveBareName(
  project: ReferenceProject,
  file: string,
  { name, offset, imported, variableLine }: BoundName,
): Promise<ResolvedDefinition[]> {
  const family = project.family(file);
  const all = project.definitions(name, file);
  const here = all.filter((each) => each.file === file);
  if (variableLine) return markSure(here.filter(({ symbol }) => symbol.nameLine === variableLine));
  if (imported) {
    const sources = findImportedFiles(project, file, imported);
    if (imported.original === "*" || sources.length === 0) return [];
    const found = await resolveExport(project, sources, imported.original);
    return found.length > 0
      ? markSure(found)
      : markGuessed(project.definitions(imported.original, file).filter(isOutermost));
  }
  for (const around of findSymbolsAt(project, file, offset).reverse()) {
    if (!IMPLICIT_SELF.has(family) && /class|interface|struct|impl|trait/.test(around.kind)) continue;
    const inner = here.filter(
      ({ symbol }) => isInside(symbol, around) && (IMPLICIT_SELF.has(family) || symbol.kind !== "method"),
    );
    // A constructor has the name of its class.
    if (inner.length > 0 && around.name !== name) return markSure(inner);
  }
  const inherited = IMPLICIT_SELF.has(family) ? resolveMember(project, findSelfType(project, file, offset), all) : [];
  if (inherited.length > 0 && !all.some(isTypeDefinition)) return inherited;
  const free = all.filter((each) => isOutermost(each) || isTypeDefinition(each));
  const isNear = (each: Definition) =>
    FOLDER_IS_SCOPE.has(family) ? dirname(each.file) === dirname(file) : each.file === file;
  if (free.some(isNear)) return markSure(keepNearest(project, free.filter(isNear), file));
  const included = all.length > 0 ? await resolveExport(project, project.wildcards(file), name) : [];
  // C declares a function in a header, and defines it elsewhere.
  if (included.length > 0) return markSure(family === "c" && free.length > 0 ? free : included);
  const isGlobal = (each: Definition) =>
    each.file.endsWith(".d.ts") || !/\b(?:import|export|require)/.test(project.text(each.file));
  if (IMPORTS_ALL.has(family)) return markGuessed(family === "python" ? [] : free.filter(isGlobal));
  return markGuessed(IMPLICIT_SELF.has(family) ? all : free);
}

const isInside = ({ span, depth }: CodeSymbol, outer: CodeSymbol) =>
  depth === outer.depth + 1 && outer.span[0] <= span[0] && span[1] <= outer.span[1];

/** Finds the type that `this` or `self` has at an offset. */
function findSelfType(project: ReferenceProject, file: string, offset: number): Definition[] {
  const around = findSymbolsAt(project, file, offset).reverse();
  const owners = around.flatMap((symbol) =>
    isTypeDefinition({ file, symbol }) ? symbol.name : (symbol.kind === "method" && symbol.owners.at(-1)) || [],
  );
  return keepNearest(project, project.definitions(owners[0] ?? "", file), file);
}

/**
 * Resolves the `total` of `cart.total`: as a member of the receiver's type, or else of a module, or else as any member.
 */
async function resolveAccess(
  project: ReferenceProject,
  file: string,
  { name, offset }: BoundName,
  receiver: Receiver,
): Promise<ResolvedDefinition[]> {
  const all = project.definitions(name, file);
  const members = all.filter((each) => !isOutermost(each));
  if (!("name" in receiver)) {
    const self = receiver.kind === "unknown" ? [] : findSelfType(project, file, offset);
    const types = receiver.kind === "super" ? self.flatMap((type) => findSupertypes(project, type)) : self;
    const found = resolveMember(project, types, members);
    return found.length > 0 ? found : markGuessed(members);
  }
  const { module } = receiver;
  const types = await (module
    ? resolveModuleMember(project, file, module, receiver.name)
    : resolveBareName(project, file, receiver));
  const found = resolveMember(project, types, members);
  if (found.length > 0) return types.some(({ isByNameAlone }) => isByNameAlone) ? markGuessed(found) : found;
  const inModule = receiver.kind === "name" ? await resolveModuleMember(project, file, receiver, name) : [];
  if (inModule.some(({ isByNameAlone }) => !isByNameAlone)) return inModule;
  const { imported, variableLine, name: first } = module ?? receiver;
  const isForeign = imported
    ? findImportedFiles(project, file, imported).length === 0
    : types.length === 0 && !variableLine && (receiver.kind === "value" || /^[A-Z]/.test(first));
  // Other languages can add methods to a foreign type, or see a type without importing it.
  return isForeign && IMPORTS_ALL.has(project.family(file)) ? [] : [...inModule, ...markGuessed(members)];
}

/** Resolves `cart.total` or `cart::total`, where `cart` is a module or a package. */
async function resolveModuleMember(
  project: ReferenceProject,
  file: string,
  module: BoundName,
  name: string,
): Promise<ResolvedDefinition[]> {
  if (module.variableLine) return [];
  const sources = module.imported
    ? findImportedFiles(project, file, module.imported)
    : project
        .imports(file)
        .flatMap(({ import: { specifier }, files }) => (basename(specifier) === module.name ? files : []));
  const found = await resolveExport(project, sources, name);
  if (found.length > 0) return markSure(found);
  const free = project.definitions(name, file).filter(isOutermost);
  const isNamed = ({ file: path }: Definition) => [parse(path).name, basename(dirname(path))].includes(module.name);
  return markGuessed(free.some(isNamed) || !/^(?:crate|super)$/.test(module.name) ? free.filter(isNamed) : free);
}

const DEFAULT_EXPORT =
  /^(?:export\s+default\s|(?:export|module\.exports)\s*=)\s*(?:(?:async|abstract|function|class|interface)\b[\s*]*)*([\w$]+)/m;

/** The name in `export default function start` or `module.exports = start`. */
export const findDefaultExport = (project: ReferenceProject, file: string) =>
  DEFAULT_EXPORT.exec(project.text(file))?.[1];

/** The project's files that a statement imports from. */
export const findImportedFiles = (
  project: ReferenceProject,
  file: string,
  { firstLine, lastLine }: ImportedName,
): string[] =>
  project.imports(file).flatMap(({ import: { line }, files }) => (firstLine <= line && line <= lastLine ? files : []));

/** Finds what some modules mean by a name, through their re-exports. `seen` ends a circle of them. */
async function resolveExport(
  project: ReferenceProject,
  files: readonly string[],
  name: string,
  seen = new Set<string>(),
): Promise<Definition[]> {
  const found: Definition[] = [];
  for (const file of files) {
    if (seen.has(`${file}#${name}`)) continue;
    seen.add(`${file}#${name}`);
    found.push(
      ...(await resolveExportIn(project, file, (name === "default" && findDefaultExport(project, file)) || name, seen)),
    );
  }
  return found;
}

async function resolveExportIn(
  project: ReferenceProject,
  file: string,
  name: string,
  seen: Set<string>,
): Promise<Definition[]> {
  const own = project.index.parsed(file).symbols.filter((symbol) => symbol.name === name);
  const outermost = own.filter(({ owners }) => owners.every((owner) => /^(?:module\.?)?(?:exports)?$/.test(owner)));
  if (outermost.length > 0) return outermost.map((symbol) => ({ file, symbol }));
  const isRenamable = /^(?:javascript|python|rust)$/.test(project.family(file)) && project.text(file).includes(name);
  for (const { imported, alias, name: local, receiver } of isRenamable ? await project.mentions(file, name) : []) {
    if (alias || receiver) continue;
    if (imported) return resolveExport(project, findImportedFiles(project, file, imported), imported.original, seen);
    if (local !== name) return resolveExport(project, [file], local, seen);
  }
  const passed = await resolveExport(project, project.wildcards(file), name, seen);
  return passed.length > 0 ? passed : own.map((symbol) => ({ file, symbol }));
}
