// Finds what a rename is of: the declaration that was named, and those that must keep one name with it, such as its
// overloads, its overrides and the interfaces that it implements.

import type { Node } from "web-tree-sitter";
import { PithError } from "../../../text/errors";
import { distinctBy, type NonEmpty } from "../../../text/lists";
import { nearestNames } from "../../../text/nearest";
import { formatCount } from "../../../text/words";
import { inferDeclarations } from "../../graph/references/infer-declared";
import {
  findOwner,
  includesNode,
  isStatic,
  isTypeDefinition,
  listLineage,
  listOutsideBases,
  listOwnMembers,
  listTypeNodes,
} from "../../graph/references/members";
import { isCommonJsExport } from "../../graph/references/modules";
import { findAncestor, findDeclarer, findReceiver, holdsNode } from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";
import { resolveName } from "../../graph/references/resolve";
import { hasExactScopes, type SourceTree } from "../../graph/references/scopes";
import { isStandardMember } from "../../graph/references/standard-library";
import { type CodeSymbol, qualifiedName } from "../../parse/symbol";
import { findDefinitions, nameParts } from "../../target";
import { mayHaveToFit } from "./rename-lookalikes";
import { gatherParameters, gatherRelatives } from "./rename-relatives";
import { gatherFixtureUsers, namesFixture } from "./rename-tests";

export interface RenameSubject {
  /** The old name. */
  readonly word: string;
  /** The one that was named comes first. */
  readonly declarations: Readonly<NonEmpty<Node>>;
  /** The types that declare it, if it is a member. */
  readonly owners: readonly Node[];
  /** A function declares it for itself, so no dot reaches it. */
  readonly isLocal: boolean;
  /** Members of its name that keep theirs. */
  readonly namesakes: readonly Node[];
  /** Those of them that may have to fit it, though no declaration says so. */
  readonly lookalikes: readonly Node[];
  /** The files that can use it, and have its name. */
  readonly sources: readonly SourceTree[];
  readonly warnings: readonly string[];
}

/** All their trees are held at once. */
const MOST_FILES = 2000;
/** The language itself calls these by name. */
const FIXED_NAME: Readonly<Record<string, RegExp>> = {
  javascript: /^(?:constructor|default|new)$/,
  python: /^__(?:all|init|new|call|enter|exit|iter|next|len|eq|hash|repr|str|\w+item|\w+attr)__$/,
  go: /^(?:init|main)$/,
};

export function findRenameSubject(project: ReferenceProject, file: string, target: string): RenameSubject {
  const named = followAssignment(project, findNamed(project, file, target));
  const [first] = named;
  const word = first.text;
  const owner = findOwner(project, first);
  if (
    (FIXED_NAME[project.family]?.test(word) && !(owner && project.family === "go")) ||
    (owner && /^__\w+__$/.test(word))
  )
    throw new PithError("refused", `the language gives ${word} its meaning by that name`);
  if (word.startsWith("pytest_") && /(?:^|\/)conftest\.py$/.test(file) && !namesFixture(first))
    throw new PithError("refused", `pytest gives ${word} its meaning by that name`);
  const isOfPackage = project.family === "go" && !/^\p{Lu}/u.test(word);
  const files = project.index
    .filesWith(word)
    .filter((each) => project.covers(each) && (!isOfPackage || project.isSamePackage(each, file)));
  if (files.length > MOST_FILES)
    throw new PithError(
      "refused",
      `${word} is in ${formatCount(files.length)} files, and a rename reads at most ${formatCount(MOST_FILES)}`,
    );
  const sources = [...new Set([file, ...files])].flatMap((each) => project.source(each) ?? []);
  const members = sources.flatMap((source) => source.named(word)).filter((name) => findOwner(project, name));
  const isInnerType = !hasExactScopes(project.family) && isTypeName(project, first);
  const isMember = owner && !isInnerType;
  // `Cart.total` names both a static method and another of that name.
  const twins = named.filter((name) => findOwner(project, name)?.id === owner?.id);
  const kin = isMember
    ? distinctBy(twins, isStatic).flatMap((name) => gatherRelatives(project, [name], members))
    : gatherOverloads(project, named, members);
  const together = distinctBy([...kin, ...gatherFixtureUsers(project, first, sources)], ({ id }) => id);
  const apart = named.filter(
    (name) =>
      !includesNode(together, name) &&
      !resolveName(project, name).declarations.some((each) => includesNode(together, each)),
  );
  if (apart.length > 0) {
    const lines = named.map(({ startPosition }) => startPosition.row + 1).join(", ");
    throw new PithError(
      "refused",
      `${target} is declared apart at lines ${lines}; replace it with old, new and word, within at`,
    );
  }
  const owners = isMember
    ? distinctBy(
        together.flatMap((name) => findOwner(project, name) ?? []),
        ({ id }) => id,
      )
    : [];
  const namesakes = members.filter((name) => !includesNode(together, name));
  return {
    word,
    declarations: [first, ...together.filter(({ id }) => id !== first.id)],
    owners,
    isLocal: hasExactScopes(project.family) && !owner && !findReceiver(first) && together.every(isInFunction),
    namesakes,
    lookalikes: namesakes.filter((name) => mayHaveToFit(project, name, first, owners)),
    sources,
    warnings: warnOfOutsideCallers(project, word, owners),
  };
}

/** A parameter is none of these, since a Python caller may name it. */
function isInFunction(name: Node): boolean {
  const declarer = findDeclarer(name);
  return (
    declarer !== undefined &&
    !/param/.test(declarer.type) &&
    findAncestor(declarer, /^(?!function_type)\w*function|^method_de/) !== undefined
  );
}

function isTypeName(project: ReferenceProject, name: Node): boolean {
  const definition = project.definitionOf(name);
  return definition !== undefined && isTypeDefinition(definition);
}

/** The names that `Cart.total` means in a file: a symbol's, or else a field or a variable within one. */
function findNamed(project: ReferenceProject, file: string, target: string): NonEmpty<Node> {
  const { symbols } = project.index.parsed(file);
  const choose = (name: string): CodeSymbol[] => {
    const found = findDefinitions(symbols, name).filter(({ kind }) => !/^(?:impl|extension)$/.test(kind));
    const exact = found.filter((symbol) => qualifiedName(symbol) === name);
    const distinct = [...new Set((exact.length > 0 ? exact : found).map(qualifiedName))];
    if (distinct.length > 1) throw new PithError("refused", `${name} may be ${distinct.join(" or ")}; name one`);
    return exact.length > 0 ? exact : found;
  };
  const namesOf = (found: CodeSymbol[]) => found.flatMap((symbol) => project.nameOf({ file, symbol }) ?? []);
  const own = choose(target);
  // The `#` of JavaScript's `Cart.#count` is part of the name.
  const parts = nameParts(target).map((part) => (target.endsWith(`.#${part}`) ? `#${part}` : part));
  const word = parts.pop() ?? "";
  const holders = own.length === 0 && parts.length > 0 ? namesOf(choose(parts.join("."))) : [];
  const fields = listTypeNodes(inferDeclarations(project, holders)).flatMap((type) =>
    listLineage(project, type)
      .slice(0, type.type === "type_spec" ? 2 : 1)
      .flatMap((each) => listOwnMembers(project, each, word)),
  );
  const variables = (project.source(file)?.bindings(word) ?? []).filter(
    ({ name, declarer }) => declarer && holders.some(({ parent }) => holdsNode(parent, name)),
  );
  const [first, ...others] =
    own.length > 0 ? namesOf(own) : fields.length > 0 ? fields : variables.map(({ name }) => name);
  if (first) return [first, ...others];
  if (own.length > 0) throw new PithError("refused", `${target} is no name in the code; change it with old and new`);
  throw new PithError("not-found", `no symbol ${target}; ${suggestSymbol(project, file, target, word)}`);
}

/** The symbol `cart.total = () => 0` may only set a member that the type of `cart` declares. */
function followAssignment(project: ReferenceProject, named: NonEmpty<Node>): NonEmpty<Node> {
  const [name] = named;
  const receiver = project.family === "javascript" ? findReceiver(name) : undefined;
  if (!receiver || isCommonJsExport(name)) return named;
  const { declarations, isSure } = resolveName(project, name);
  const [first, ...others] = declarations;
  if (includesNode(declarations, name)) return named;
  if (isSure && first) return [first, ...others];
  if (findOwner(project, name)) return named;
  const cause = isSure ? "is from outside the project" : "is not known";
  throw new PithError("refused", `the type of ${receiver.text} ${cause}; replace ${name.text} with old, new and word`);
}

function suggestSymbol(project: ReferenceProject, file: string, target: string, word: string): string {
  const elsewhere = project.definitions(word).find((each) => each.file !== file);
  if (elsewhere) return `it is defined in ${elsewhere.file}`;
  const { symbols } = project.index.parsed(file);
  const near = nearestNames(target, [...new Set(symbols.flatMap((each) => [each.name, qualifiedName(each)]))]);
  return near.length > 0 ? `did you mean ${near.join(" or ")}?` : "pith outline lists the file's symbols";
}

/** What one scope declares under the name. Java's and C#'s constructors have the name of their class. */
function gatherOverloads(project: ReferenceProject, named: NonEmpty<Node>, members: readonly Node[]): Node[] {
  const [first] = named;
  if (!hasExactScopes(project.family))
    return [...named, ...members.filter((name) => findOwner(project, name)?.id === first.parent?.id)];
  const { file } = project.sourceOf(first);
  const own = resolveName(project, first).declarations.filter(
    (name) => project.family === "go" || project.sourceOf(name).file === file,
  );
  const inOverrides = gatherParameters(project, first).flatMap((name) => resolveName(project, name).declarations);
  return distinctBy([...own, ...inOverrides], ({ id }) => id);
}

/** A library calls what overrides its own methods by their names, and no place in the project shows it. */
function warnOfOutsideCallers(project: ReferenceProject, word: string, owners: readonly Node[]): string[] {
  const bases = owners.flatMap((type) => listOutsideBases(project, type));
  const mayOverride = bases.some(
    (base) => "isOfLibrary" in base && (base.isOfLibrary || isStandardMember(project, word)),
  );
  const isCalledByName =
    project.family === "go"
      ? isStandardMember(project, word)
      : /^(?:toString|toJSON|valueOf|then)$/.test(word) || (mayOverride && !/^[_#]/.test(word));
  return owners.length > 0 && isCalledByName ? [`a library that uses ${word} by that name will no longer find it`] : [];
}
