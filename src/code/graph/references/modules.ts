// Follows a name from one file into another: through imports, exports and re-exports, to what declares it.

import { basename, dirname, parse } from "node:path";
import type { Node } from "web-tree-sitter";
import { distinctBy } from "../../../text/lists";
import type { Definition } from "../../index/index";
import { type ImportedName, readAlias, readImport, unquoteNode } from "./imported-names";
import { guessedMeaning, isFound, joinMeanings, type Meaning, type ProjectModule, sureMeaning } from "./meaning";
import { fills, findField, isName } from "./name-roles";
import type { ReferenceProject } from "./project";
import { type Binding, hasExactScopes, type SourceTree } from "./scopes";

export const isOutermost = ({ symbol }: Definition) => symbol.owners.length === 0;

export const declareAll = (project: ReferenceProject, definitions: readonly Definition[]): Meaning =>
  sureMeaning(definitions.flatMap((each) => project.nameOf(each) ?? []));

/** What the bindings of one scope stand for. `seen` ends a circle of re-exports. */
export function resolveBindings(project: ReferenceProject, bindings: readonly Binding[], seen?: Set<string>): Meaning {
  const meanings = bindings.map(({ name, imported }) =>
    imported ? resolveImport(project, project.sourceOf(name).file, imported, seen) : sureMeaning([name]),
  );
  return joinMeanings(meanings);
}

export function resolveImport(
  project: ReferenceProject,
  from: string,
  imported: ImportedName,
  seen = new Set<string>(),
): Meaning {
  const { original, specifier = "" } = imported;
  const module =
    imported.specifier === undefined
      ? findModuleByLines(project, from, imported)
      : findModule(project, specifier, from);
  if (!module) return original === "*" ? FROM_LIBRARY : guessUnresolved(project, specifier, original);
  if (original === "*") return { ...sureMeaning([]), module };
  const found = resolveModuleMember(project, module, original, seen);
  // `const shop = require("./shop")` may also be the module itself, and so may Rust's `use crate::shop`.
  const mayBeModule = original === "default" || (!hasExactScopes(project.family) && !isFound(found));
  return mayBeModule ? { ...found, module, isSure: found.isSure || original === "default" } : found;
}

const FROM_LIBRARY: Meaning = { ...sureMeaning([]), isOfLibrary: true };

/** The module that a file means by a name, unless that is outside the project. */
export function findModule(project: ReferenceProject, specifier: string, from: string): ProjectModule | undefined {
  const files = project.imports.locate(specifier, from);
  if (files.length > 0) return { files, specifier, from };
  // Python's package needs no `__init__.py`.
  const isAbove = ({
    import: each,
    files,
  }: {
    import: { specifier: string; names: readonly string[] };
    files: readonly string[];
  }) => files.length > 0 && `${each.specifier}.`.startsWith(specifier.endsWith(".") ? specifier : `${specifier}.`);
  return project.family === "python" && project.imports.importsOf(from).some(isAbove)
    ? { files, specifier, from }
    : undefined;
}

function findModuleByLines(
  project: ReferenceProject,
  from: string,
  { statement }: ImportedName,
): ProjectModule | undefined {
  const isWithin = (line: number) => statement.startPosition.row < line && line <= statement.endPosition.row + 1;
  const files = project.imports.importsOf(from).flatMap((each) => (isWithin(each.import.line) ? each.files : []));
  return files.length > 0 ? { files, specifier: "", from } : undefined;
}

/** A module that was not found may be a library, or the project's own under a bundler's alias, such as `@/geo`. */
function guessUnresolved(project: ReferenceProject, specifier: string, name: string): Meaning {
  const words = specifier.split(/[./\\]/);
  const isOwn = /^(?:[.~#$]|@\/)/.test(specifier);
  const guesses = project
    .definitions(name)
    .filter((each) => isOutermost(each) && (isOwn || (words.length > 1 && isModuleNamed(each, words.at(-1)))));
  return guesses.length > 0 ? guessedMeaning(guesses) : FROM_LIBRARY;
}

export const isModuleNamed = ({ file }: Definition, name = "") =>
  [parse(file).name, basename(dirname(file))].includes(name);

/** Resolves the `total` of `cart.total`, where `cart` is a module or a package. */
export function resolveModuleMember(
  project: ReferenceProject,
  module: ProjectModule,
  name: string,
  seen = new Set<string>(),
): Meaning {
  const { files, specifier, from } = module;
  const isCounted = files.some((file) => seen.has(`${file}#${name}`));
  const found = resolveExport(project, files, name, seen);
  if (found) return found;
  const inner = project.family === "python" && findModule(project, specifier.replace(/[^.]$/, "$&.") + name, from);
  if (inner) return { ...sureMeaning([]), module: inner };
  // Two ways may lead to one file, and the first has given its answer.
  return isCounted ? sureMeaning([]) : guessedMeaning(project.definitions(name).filter(isOutermost));
}

/** What some files mean by a name that they offer, if they offer it. */
export function resolveExport(
  project: ReferenceProject,
  files: readonly string[],
  name: string,
  seen = new Set<string>(),
): Meaning | undefined {
  // Any one file of a Go package stands for all of it.
  const offering =
    project.family === "go" ? distinctBy(files, (file) => `${dirname(file)}#${project.packageName(file)}`) : files;
  const meanings = offering.flatMap((file) => {
    if (project.family === "go") return resolveInPackage(project, file, name) ?? [];
    if (seen.has(`${file}#${name}`) || !project.covers(file)) return [];
    seen.add(`${file}#${name}`);
    const source = name === "default" || project.text(file).includes(name) ? project.source(file) : undefined;
    return (
      (source && resolveOwnExport(project, source, name, seen)) ??
      resolveExport(project, project.wildcards(file), name, seen) ??
      []
    );
  });
  return meanings.length > 0 ? joinMeanings(meanings) : undefined;
}

/** Go's files for two systems may each define the name. */
export function resolveInPackage(project: ReferenceProject, file: string, name: string): Meaning | undefined {
  const found = project.definitions(name).filter((each) => isOutermost(each) && project.isSamePackage(each.file, file));
  return found.length > 0 ? declareAll(project, found) : undefined;
}

function resolveOwnExport(
  project: ReferenceProject,
  source: SourceTree,
  name: string,
  seen: Set<string>,
): Meaning | undefined {
  if (source.family === "javascript") return resolveScriptExport(project, source, name, seen);
  const own = project.definitions(name).filter(({ file }) => file === source.file);
  if (!hasExactScopes(source.family) && own.length > 0)
    return declareAll(project, own.some(isOutermost) ? own.filter(isOutermost) : own);
  // In a package's own `__init__.py`, `from . import tax` means the submodule, which the caller finds.
  const isOfItself = ({ imported }: Binding) =>
    imported?.original === name && project.imports.locate(imported.specifier ?? "", source.file).includes(source.file);
  const bindings = listOutermost(source, name).filter((each) => !isOfItself(each));
  return bindings.length > 0 ? resolveBindings(project, bindings, seen) : undefined;
}

const listOutermost = (source: SourceTree, name: string) =>
  source.bindings(name).filter(({ scope }) => scope.id === source.root.id);

const DEFAULT_EXPORT =
  /^(?:export\s+default\s|(?:export|module\.exports|exports\s*=\s*module\.exports)\s*=)\s*(?:(?:async|abstract|function|class|interface)\b[\s*]*)*([\w$]+)(?![\w$.]|\s*=>)/m;

/** The name in `export default function start` or `module.exports = start`. */
export const findDefaultExport = (project: ReferenceProject, file: string) =>
  DEFAULT_EXPORT.exec(project.text(file))?.[1];

function resolveScriptExport(
  project: ReferenceProject,
  source: SourceTree,
  name: string,
  seen: Set<string>,
): Meaning | undefined {
  const { file, text } = source;
  const resolveLocal = (word: string) => resolveBindings(project, listOutermost(source, word), seen);
  const local = name === "default" && findDefaultExport(project, file);
  if (local) {
    // `module.exports = function start() {}` declares `start` only for itself.
    const expression = source.bindings(local).filter(({ scope }) => scope.parent?.type === "assignment_expression");
    return listOutermost(source, local).length > 0 ? resolveLocal(local) : resolveBindings(project, expression);
  }
  const meanings = source.named(name).flatMap((node): Meaning | [] => {
    if (isCommonJsExport(node)) return passesOwnName(node) ? resolveLocal(name) : sureMeaning([node]);
    if (!/^(?:export_specifier|namespace_export)$/.test(node.parent?.type ?? "") || readAlias(node).alias) return [];
    const imported = readImport(node, source.family);
    return imported ? resolveImport(project, file, imported, seen) : resolveLocal(readAlias(node).original ?? name);
  });
  // A declaration file offers all that it declares.
  const isExported = ({ declarer }: Binding) =>
    declarer &&
    (/\.d\.[cm]?ts$/.test(file) || /\bexport\s+(?!default\b)$/.test(text.slice(...findExportHead(declarer))));
  const declared = listOutermost(source, name).filter(isExported);
  if (declared.length > 0) meanings.push(resolveBindings(project, declared));
  return meanings.length > 0 ? joinMeanings(meanings) : undefined;
}

/** The stretch from the start of a declarer's statement to its declaration, which holds any `export`. */
function findExportHead(declarer: Node): [number, number] {
  let node = declarer;
  while (node.parent && /^(?:lexical|variable|ambient)_declaration$/.test(node.parent.type)) node = node.parent;
  return node.parent?.type === "export_statement" ? [node.parent.startIndex, node.startIndex] : [0, 0];
}

const EXPORTS = /^(?:module\.)?exports$/;

/** Whether a name is the `total` of `exports.total = …` or of `module.exports = { total }`. */
export function isCommonJsExport(name: Node): boolean {
  const { parent } = name;
  if (parent?.type === "member_expression")
    return fills(name, "property") && EXPORTS.test(findField(parent, "object")?.text ?? "") && fills(parent, "left");
  const object = name.type === "shorthand_property_identifier" ? parent : fills(name, "key", "name") && parent?.parent;
  return Boolean(object && object.type === "object" && EXPORTS.test(findField(object.parent, "left")?.text ?? ""));
}

/** `exports.total = total` only hands the variable on, as `export { total }` would. */
export function passesOwnName(key: Node): boolean {
  const value = findField(key.parent, "value") ?? findField(key.parent?.parent, "right");
  return key.type === "shorthand_property_identifier" || (value !== undefined && isName(value, key.text));
}

/** The module of `require("./cart")` or `import("./cart")`. */
export const readLoadedModule = (call: Node): string | undefined =>
  /^(?:require|import)$/.test(findField(call, "function")?.text ?? "") &&
  findField(call, "arguments")?.firstNamedChild?.type === "string"
    ? unquoteNode(findField(call, "arguments")?.firstNamedChild)
    : undefined;

/** What a Go file means by the name of a package that it imports without giving it one. */
export function resolvePackageName(
  project: ReferenceProject,
  { file: from, root }: SourceTree,
  name: string,
): Meaning | undefined {
  for (const {
    import: { specifier },
    files,
  } of project.imports.importsOf(from)) {
    // `gopkg.in/yaml.v3` and `example.test/go-yaml/v3` are both `yaml`.
    const guessed = specifier.replace(/[./]v\d+$/, "").replace(/^.*\/(?:go-)?|[.-]go$/g, "");
    if (name !== (files[0] ? project.packageName(files[0]) : guessed)) continue;
    const specs = root.namedChildren.flatMap((each) =>
      each.type === "import_declaration" ? each.descendantsOfType("import_spec") : [],
    );
    if (!specs.some((each) => !findField(each, "name") && unquoteNode(each) === specifier)) continue;
    return files.length > 0 ? { ...sureMeaning([]), module: { files, specifier, from } } : FROM_LIBRARY;
  }
  return undefined;
}
