// Refuses a rename's new name where it is no name, is taken, or would change what some other name means.

import { join } from "node:path";
import type { Node } from "web-tree-sitter";
import type { Context } from "../../../system/context";
import { PithError } from "../../../text/errors";
import { readImport } from "../../graph/references/imported-names";
import { isFound } from "../../graph/references/meaning";
import { findOwner, isRelated } from "../../graph/references/members";
import { isCommonJsExport, resolveExport, resolvePackageName } from "../../graph/references/modules";
import { findReceiver, holdsNode, isKeyOrLabel } from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";
import { isFieldKey, resolveWord } from "../../graph/references/resolve";
import { findPythonScope, hasExactScopes } from "../../graph/references/scopes";
import { toShownPath } from "../../read/open-file";
import type { RenameSubject } from "./rename-subject";
import { findRivalFixture } from "./rename-tests";
import type { NameUse } from "./rename-uses";

const NAME = /^[\p{ID_Start}_][\p{ID_Continue}]*$/u;
/** Some grammars take a keyword for a name where only a name can stand, so the syntax check would let it pass. */
const KEYWORDS: Readonly<Record<string, string>> = {
  javascript:
    "await break case catch class const continue debugger default delete do else enum export extends false finally for function if implements import in instanceof interface let new null package private protected public return static super switch this throw true try typeof var void while with yield",
  python:
    "False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield",
  rust: "_ Self as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref return self static struct super trait true type unsafe use where while",
  java: "_ abstract assert boolean break byte case catch char class const continue default do double else enum extends false final finally float for goto if implements import instanceof int interface long native new null package private protected public return short static super switch synchronized this throw throws transient true try void volatile while",
  go: "_ break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var",
};

export function checkNewName(
  project: ReferenceProject,
  subject: RenameSubject,
  uses: readonly NameUse[],
  name: string,
  context: Context,
): void {
  const { family } = project;
  const { word, owners, declarations } = subject;
  const refuse = (cause: string, at?: Node) => {
    const place =
      at && `${toShownPath(join(project.index.root, project.sourceOf(at).file), context)}:${at.startPosition.row + 1}`;
    return new PithError("refused", `${name} ${cause}${place ? ` at ${place}` : ""}; choose another name`);
  };
  // A `$`, and the marks of `#count` and `empty?`, are part of a name only in some languages.
  const bare = name.replace(family === "javascript" ? /^#|\$/g : family === "ruby" ? /[?!=]$/ : /^$/, "_");
  if (!NAME.test(bare) || name.startsWith("#") !== word.startsWith("#")) throw refuse("is not a valid name here");
  const isKeyword = KEYWORDS[family]?.split(" ").includes(name);
  if (family === "javascript" && owners.length > 0 ? name === "constructor" : isKeyword) throw refuse("is a keyword");

  const nodes = uses.flatMap(({ node }) => node ?? []);
  const isCapital = /^\p{Lu}/u.test(name);
  const home = project.sourceOf(declarations[0]).file;
  const outside =
    family === "go" && !isCapital && nodes.find((node) => !project.isSamePackage(project.sourceOf(node).file, home));
  if (outside) throw refuse("would not be exported, and another package uses it", outside);
  const tag = /^\p{Ll}/u.test(name) && nodes.find(({ parent }) => /^jsx_\w+_element$/.test(parent?.type ?? ""));
  if (tag) throw refuse("would be an HTML tag", tag);

  // A Go type is also a field of each struct that embeds it.
  const embedding = family === "go" ? nodes.flatMap((node) => findOwner(project, node) ?? []) : [];
  const taken =
    findTakenMember(project, [...owners, ...embedding], name) ??
    findTakenName(project, subject, uses, name) ??
    findRivalFixture(project, subject, name);
  if (taken) throw refuse("clashes with the name", taken);
}

export const listNamed = (project: ReferenceProject, name: string, files = project.index.filesWith(name)) =>
  files.flatMap((file) => project.source(file)?.named(name) ?? []);

/** A member of that name in a type above or below would be overridden, or would override. */
function findTakenMember(project: ReferenceProject, owners: readonly Node[], name: string): Node | undefined {
  return (owners.length > 0 ? listNamed(project, name) : []).find((node) => {
    const type = findOwner(project, node);
    return type && isRelated(project, type, owners);
  });
}

function isBare(project: ReferenceProject, node: Node): boolean {
  const isPassing = readImport(node, project.family)?.isPassing;
  return !isPassing && !findReceiver(node) && !isKeyOrLabel(node) && !isFieldKey(project, node);
}

function findTakenName(
  project: ReferenceProject,
  subject: RenameSubject,
  uses: readonly NameUse[],
  name: string,
): Node | undefined {
  const { word, declarations, owners } = subject;
  const { file: home, root } = project.sourceOf(declarations[0]);
  // `total as sum` and `sum: total` keep the old variable.
  const changed = uses.flatMap(({ node, text = "" }) => (node && text.endsWith(name) ? node : []));
  for (const node of changed.filter((each) => isBare(project, each))) {
    const taken = findTakenAtUse(project, subject, node, name);
    if (taken) return taken;
  }
  if (owners.length > 0 || !hasExactScopes(project.family)) return undefined;

  const isOutermost = project.sourceOf(declarations[0]).lookUp(word, declarations[0])[0]?.scope.id === root.id;
  if (project.family === "go" && isOutermost) return findTakenInPackage(project, home, name);
  const isHandedOn = (node: Node) => /export/.test(node.parent?.type ?? "") || isCommonJsExport(node);
  const handing = changed.filter(isHandedOn).map((node) => project.sourceOf(node).file);
  return findTakenExport(project, isOutermost ? [home, ...handing] : handing, name);
}

/** What has the new name in the scopes around one use of the subject. */
function findTakenAtUse(
  project: ReferenceProject,
  { word, owners }: RenameSubject,
  use: Node,
  name: string,
): Node | undefined {
  const source = project.sourceOf(use);
  const [own] = source.lookUp(word, use);
  const scope = own?.scope ?? source.root;
  // The new name is declared nearer to this use, or as near.
  const nearer = source
    .lookUp(name, use)
    .find((each) => holdsNode(scope, each.scope) && each.scope.endIndex <= scope.endIndex);
  const declared = nearer ?? source.bindings(name).find((each) => each.scope.id === scope.id);
  if (declared) return declared.name;
  // It may also be in reach with no binding in the file, as after Python's `import *`.
  const mayBeUnbound = project.family === "python" ? scope.id === source.root.id : !hasExactScopes(project.family);
  const [inReach] = mayBeUnbound && owners.length === 0 ? resolveWord(project, name, use).declarations : [];
  if (inReach) return inReach;
  // A name from further out, such as the language's own `len`, would come to mean the subject.
  return !own || own.name.id === use.id
    ? findCaptured(project, source.named(name), scope, use.parent?.endIndex)
    : undefined;
}

/** Go's files of one package share their outermost names, and none may be that of an import. */
function findTakenInPackage(project: ReferenceProject, home: string, name: string): Node | undefined {
  const files = project.index
    .filesWith(name)
    .filter((file) => project.covers(file) && project.isSamePackage(file, home));
  const importing = files
    .flatMap((file) => project.source(file) ?? [])
    .find((each) => resolvePackageName(project, each, name));
  return findCaptured(project, listNamed(project, name, files)) ?? importing?.root;
}

/** A file that hands the subject on, itself or by a wildcard, may offer something else under the new name. */
function findTakenExport(project: ReferenceProject, files: readonly string[], name: string): Node | undefined {
  const handing = new Set(files);
  for (const file of handing) {
    const offered = resolveExport(project, [file], name);
    if (offered && isFound(offered)) return offered.declarations[0] ?? project.source(file)?.root;
    for (const importer of project.imports.importersOf(file))
      if (project.wildcards(importer).includes(file)) handing.add(importer);
  }
  return undefined;
}

/**
 * The first of these names that stands in the scope, and is not declared further in. No scope is a whole file. In a
 * Python class, only what follows the offset `declaredAt` sees the subject.
 */
function findCaptured(
  project: ReferenceProject,
  names: readonly Node[],
  scope?: Node,
  declaredAt = 0,
): Node | undefined {
  return names.find((node) => {
    const source = project.sourceOf(node);
    const within = scope ?? source.root;
    if (!holdsNode(within, node) || !isBare(project, node) || /^(?:jsx_|package_clause)/.test(node.parent?.type ?? ""))
      return false;
    // A method does not see the names of its Python class.
    if (within.type === "class_definition")
      return findPythonScope(node).id === within.id && node.startIndex > declaredAt;
    const [binding] = source.lookUp(node.text, node);
    return !binding || binding.scope.id === within.id || !holdsNode(within, binding.name);
  });
}
