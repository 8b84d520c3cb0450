// Resolves a name to what declares it. An answer is sure if scope, an import or a type shows it, and otherwise a guess
// by the name alone.

import type { Node } from "web-tree-sitter";
import type { Definition } from "../../index/index";
import type { CodeSymbol } from "../../parse/symbol";
import { readAlias, readImport } from "./imported-names";
import { inferLiteralType, inferType } from "./infer";
import { inferDeclared, inferParameterAt, listParameterNames } from "./infer-declared";
import {
  guessedMeaning,
  type Inferred,
  isFound,
  joinMeanings,
  type Meaning,
  rememberByNode,
  sureMeaning,
  UNKNOWN,
} from "./meaning";
import {
  findMember,
  findOwner,
  findSelfTypes,
  isStatic,
  isTypeDefinition,
  keepNearest,
  listLineage,
  listOutsideBases,
  listOverriders,
  listOwnMembers,
  listTypeNodes,
} from "./members";
import {
  declareAll,
  isCommonJsExport,
  isModuleNamed,
  isOutermost,
  passesOwnName,
  resolveBindings,
  resolveExport,
  resolveImport,
  resolveInPackage,
  resolveModuleMember,
  resolvePackageName,
} from "./modules";
import {
  fills,
  findAncestor,
  findDeclarer,
  findField,
  findLastName,
  findReceiver,
  isCalled,
  isKeyOrLabel,
  listParts,
} from "./name-roles";
import type { ReferenceProject } from "./project";
import { hasExactScopes } from "./scopes";
import { isStandardMember } from "./standard-library";

/** In these languages a bare name may be a member of the class around it. */
const IMPLICIT_SELF = new Set(["java", "csharp", "c", "swift", "ruby"]);
/** In these, the files of one folder see each other's names. */
const FOLDER_IS_SCOPE = new Set(["java", "csharp", "swift", "hcl"]);
/** In these, a variable never hides a method of the same name. */
const CALLS_ARE_APART = new Set(["java", "php", "bash"]);

/** In these, `cart.size` is a field and `cart.size()` a method, and one type may have both. */
const FIELDS_ARE_APART = new Set(["java", "rust", "php"]);

/** What a name stands for. In `{ total }` that is the variable, and `resolveKey` gives the member. */
export const resolveName = rememberByNode(guessedMeaning([]), (project: ReferenceProject, name): Meaning => {
  const source = project.sourceOf(name);
  const imported = readImport(name, source.family);
  if (imported) return resolveImport(project, source.file, imported);
  if (isCommonJsExport(name)) return passesOwnName(name) ? resolveWord(project, name.text, name) : sureMeaning([name]);
  const receiver = findReceiver(name);
  if (receiver) return dropUncalledMethods(project, name, resolveAccess(project, receiver, name.text));
  if (isKeyOrLabel(name) || isFieldKey(project, name)) return resolveKey(project, name);
  if (!hasExactScopes(source.family) && findDeclarer(name)) return sureMeaning([name]);
  const { original = name.text } = name.parent?.type === "export_specifier" ? readAlias(name) : {};
  return resolveWord(project, original, name);
});

/** Resolves a word as if it stood at a node, with nothing before it. */
export function resolveWord(project: ReferenceProject, word: string, at: Node): Meaning {
  const { file, family, root } = project.sourceOf(at);
  // In `enum Size { Small, Tiny = Small }`, a member needs nothing before it.
  const enumeration = family === "javascript" && findAncestor(at, /^enum_body$/)?.parent;
  const siblings = enumeration ? listOwnMembers(project, enumeration, word) : [];
  if (siblings.length > 0) return sureMeaning(siblings);
  const bindings = project.sourceOf(at).lookUp(word, at);
  const [first] = bindings;
  const isOfPackage = family === "go" && first?.scope.id === root.id && !first.imported;
  const isApart = CALLS_ARE_APART.has(family) && !first?.imported && isCalled(at);
  if (first && !isOfPackage && !isApart) return resolveBindings(project, bindings);
  if (!hasExactScopes(family)) return resolveByIndex(project, word, at);
  // A Go file's own imports come first: a file for another system may declare the same name for the package.
  const inPackage = () =>
    (!first && resolvePackageName(project, project.sourceOf(at), word)) || resolveInPackage(project, file, word);
  const found =
    (family === "go" ? inPackage() : undefined) ??
    (family === "javascript" ? undefined : resolveExport(project, project.wildcards(file), word));
  if (found) return found;
  // A script that is no module declares its names for every other file.
  const isGlobal = (each: Definition) =>
    isOutermost(each) &&
    !/^\s*(?:import|export)\b|\b(?:require\(|exports\b)/m.test(
      project.text(each.file).replace(/\bdeclare global\b.*/s, ""),
    );
  const guesses = family === "javascript" ? project.definitions(word).filter(isGlobal) : [];
  return guesses.length > 0 ? guessedMeaning(guesses) : sureMeaning([]);
}

/** Tries the symbols around the name, an inherited member, the file or folder and a wildcard import, and then guesses. */
function resolveByIndex(project: ReferenceProject, word: string, at: Node): Meaning {
  const { file, family } = project.sourceOf(at);
  const all = project.definitions(word);
  const isImplicit = IMPLICIT_SELF.has(family);
  for (const around of project.symbolsAround(at).reverse()) {
    if (!isImplicit && /class|interface|struct|impl|trait/.test(around.kind)) continue;
    const inner = all.filter(
      (each) => each.file === file && isInside(each.symbol, around) && (isImplicit || each.symbol.kind !== "method"),
    );
    // A constructor has the name of its class.
    if (inner.length > 0 && around.name !== word) return declareAll(project, inner);
  }
  const inherited =
    isImplicit && !all.some(isTypeDefinition) && resolveMember(project, findSelfTypes(project, at), word);
  if (inherited && isFound(inherited)) return inherited;
  const free = all.filter((each) => isOutermost(each) || isTypeDefinition(each));
  const near = free.filter((each) =>
    FOLDER_IS_SCOPE.has(family) ? project.isSamePackage(each.file, file) : each.file === file,
  );
  if (near.length > 0) return declareAll(project, keepNearest(project, near, file));
  const included = all.length > 0 ? resolveExport(project, project.wildcards(file), word) : undefined;
  // C declares a function in a header, and defines it elsewhere.
  if (included) return family === "c" && free.length > 0 ? declareAll(project, free) : included;
  return all.length > 0 ? guessedMeaning(isImplicit ? all : free) : sureMeaning([]);
}

const isInside = ({ span, depth }: CodeSymbol, outer: CodeSymbol) =>
  depth === outer.depth + 1 && outer.span[0] <= span[0] && span[1] <= outer.span[1];

/** Resolves the `total` of `cart.total`. */
function resolveAccess(project: ReferenceProject, receiver: Node, word: string): Meaning {
  // `Cart.total = function () {}` adds to whatever `Cart` is.
  const last = findLastName(receiver);
  const holders = last
    ? resolveName(project, last).declarations.flatMap((each) => findDeclarer(each) ?? each.parent ?? [])
    : [];
  const added = holders.flatMap((holder) =>
    holder.type === "variable_declarator" || !hasExactScopes(project.family) || /function/.test(holder.type)
      ? listOwnMembers(project, holder, word)
      : [],
  );
  const types = inferType(project, receiver);
  const found = keepStaticOrNot(project, receiver, types, resolveMember(project, types, word));
  const isDeclared = project.family === "javascript" && found.isSure && found.declarations.length > 0;
  if (added.length > 0 && project.family !== "python" && !isDeclared) return sureMeaning(added);
  if (isFound(found) || !last || hasExactScopes(project.family)) return found;
  // Rust's `cart::total` names a module that needs no import.
  const free = project.definitions(word).filter(isOutermost);
  const named = free.filter((each) => isModuleNamed(each, last.text));
  const inModule = named.length === 0 && /^(?:crate|super)$/.test(last.text) ? free : named;
  const module = project.imports
    .importsOf(project.sourceOf(last).file)
    .find((each) => each.import.specifier === last.text && holders.length === 0);
  // Other languages can add methods to a foreign type, or see a type without importing it.
  return (
    (module && resolveExport(project, module.files, word)) ??
    guessedMeaning([...inModule, ...listMembers(project, word)])
  );
}

/** A JavaScript class may have a static member and another of the same name. Unless the receiver tells, it is either. */
function keepStaticOrNot(project: ReferenceProject, receiver: Node, types: Inferred[], found: Meaning): Meaning {
  const [first] = found.declarations;
  if (project.family !== "javascript" || !first) return found;
  const classes = listTypeNodes(types)
    .flatMap((type) => listLineage(project, type))
    .filter(({ type }) => /class/.test(type));
  const members = classes.flatMap((type) => listOwnMembers(project, type, first.text));
  if (!members.some(isStatic) || members.every(isStatic)) return found;
  const isOfClass = namesClass(project, receiver);
  return { ...found, declarations: members.filter((each) => isOfClass === undefined || isStatic(each) === isOfClass) };
}

/** Whether an expression is a class and not an instance, if it shows that. A variable may hold either. */
function namesClass(project: ReferenceProject, value: Node): boolean | undefined {
  if (value.type === "new_expression") return false;
  if (/^(?:this|super)$/.test(value.type)) {
    const member = findAncestor(value, /^(?:method|(?:public_)?field)_definition$|^class_static_block$/);
    return member?.children.some(({ type }) => type === "static");
  }
  const name = findLastName(value);
  const declarations = name ? resolveName(project, name).declarations : [];
  return declarations.some(({ parent }) => /class/.test(parent?.type ?? "")) || undefined;
}

function dropUncalledMethods(project: ReferenceProject, name: Node, meaning: Meaning): Meaning {
  const isAfterDot = /^(?:\.|\??->)$/.test(name.previousSibling?.type ?? "");
  // Java's `import static shop.Cart.make` names a method without calling it.
  const isInPath = name.parent?.type === "scoped_identifier";
  // In a macro, whose arguments are not parsed, `cart.parse::<u8>()` is a call too.
  const hasTypeArguments = name.nextSibling?.type === "::";
  if (!FIELDS_ARE_APART.has(project.family) || !isAfterDot || isInPath || hasTypeArguments || isCalled(name))
    return meaning;
  const isMethod = (each: Definition | undefined) => each?.symbol.kind === "method";
  return {
    ...meaning,
    declarations: meaning.declarations.filter((each) => !isMethod(project.definitionOf(each))),
    guesses: (meaning.guesses ?? []).filter((each) => !isMethod(each)),
  };
}

const listMembers = (project: ReferenceProject, word: string) =>
  project.definitions(word).filter((each) => !isOutermost(each));

/** Resolves a member of a value that has one of these types. */
export function resolveMember(project: ReferenceProject, types: readonly Inferred[], word: string): Meaning {
  const isStandard = () => isStandardMember(project, word);
  const guess = (isOfLibrary = false): Meaning => ({ ...guessedMeaning(listMembers(project, word)), isOfLibrary });
  const answers = types.map((type): Meaning | undefined => {
    if (type.kind === "module") return resolveModuleMember(project, type.module, word);
    if (type.kind === "unknown") return guess();
    if (type.kind === "derived") return isStandard() && !type.mayBeOwn ? sureMeaning([]) : guess(type.isOfLibrary);
    if (type.kind === "foreign" && type.isOfLibrary) return { ...sureMeaning([]), isOfLibrary: true };
    // A program may add any member to a function.
    if (type.kind === "function") return /^(?:call|apply|bind|__\w+__)$/.test(word) ? sureMeaning([]) : undefined;
    if (type.kind !== "type") return isStandard() ? sureMeaning([]) : undefined;
    const members = findMember(project, type.node, word);
    if (members.length > 0) {
      // A Go struct has a field named after each type that it embeds.
      const meanings = members.map((each) =>
        each.type === "type_identifier" && project.family === "go" ? resolveName(project, each) : sureMeaning([each]),
      );
      return { ...joinMeanings(meanings), guesses: listOverriders(project, type.node, word) };
    }
    const bases = listOutsideBases(project, type.node);
    // The value may be of a class below its type.
    if (listOverriders(project, type.node, word).length > 0) return guess(bases.length > 0);
    return bases.length === 0 ? undefined : resolveMember(project, bases.map(markDerived), word);
  });
  // A check such as `isinstance` may have ruled out the types that lack the member.
  const found = answers.filter((each) => each !== undefined);
  if (found.length === 0) return guess();
  const sure = found.filter((each) => each.isSure && isFound(each));
  // `require("./cart")` is either what the file exports or the file, and the one that has the member is meant.
  if (sure.length > 0 && types.some(({ kind }) => kind === "module")) return joinMeanings(sure);
  const joined = joinMeanings(found);
  return isFound(joined) && !found.every(isFound) ? { ...joined, isSure: false } : joined;
}

/** A member that a class lacks may be its foreign base's, or one that only a class below it declares. */
const markDerived = (base: Inferred): Inferred => (base.kind === "foreign" ? { ...base, kind: "derived" } : base);

/** Whether a name is the `X` of Go's `Point{X: 1}`. In the literal of a map or a list, a key is an expression. */
export function isFieldKey(project: ReferenceProject, name: Node): boolean {
  const literal = findKeyedLiteral(name);
  return literal !== undefined && !inferLiteralType(project, literal).some(({ kind }) => kind === "collection");
}

function findKeyedLiteral({ parent }: Node): Node | undefined {
  const isKey =
    parent?.type === "literal_element" && parent.parent?.type === "keyed_element" && !parent.previousSibling;
  return (isKey && parent.parent?.parent) || undefined;
}

/** Resolves the `size` of `{ size: 1 }`, `const { size } = box` or `resize(size=1)`, or where a type declares it. */
export function resolveKey(project: ReferenceProject, name: Node): Meaning {
  const { parent, text: word } = name;
  if (!parent || findOwner(project, name)) return sureMeaning([name]);
  const literal = findKeyedLiteral(name);
  if (literal) return resolveLiteralKey(project, name, inferLiteralType(project, literal));
  const pattern = /^(?:pair|object_assignment)_pattern$/.test(parent.type) ? parent.parent : parent;
  if (pattern?.type === "object_pattern") return resolveMember(project, inferDeclared(project, pattern), word);
  if (parent.type === "keyword_argument") return resolveKeyword(project, parent.parent?.parent, word);
  if (parent.type === "jsx_attribute") return resolveAttribute(project, findField(parent.parent, "name"), word);
  if (findDeclarer(name) || name.type === "statement_identifier" || fills(name, "label")) return sureMeaning([name]);
  return guessedMeaning([]);
}

/** A library's type may be a struct, or a map whose key is one of the project's constants. */
function resolveLiteralKey(project: ReferenceProject, key: Node, types: readonly Inferred[]): Meaning {
  const field = resolveMember(project, types, key.text);
  if (isFound(field) || (types.every(({ kind }) => kind === "foreign") && isStandardMember(project, key.text)))
    return field;
  const value = resolveWord(project, key.text, key);
  const isConstant = value.declarations.some((each) => /^(?:const|var)_spec$/.test(each.parent?.type ?? ""));
  return isConstant ? { ...value, isSure: false } : field;
}

/** The `title` of `<Card title="a" />` is a member of the component's first parameter. An HTML tag's is the browser's. */
function resolveAttribute(project: ReferenceProject, tag: Node | undefined, word: string): Meaning {
  if (!tag) return guessedMeaning([]);
  if (tag.type === "identifier" && /^\p{Ll}/u.test(tag.text)) return sureMeaning([]);
  const props = inferType(project, tag).flatMap((type) =>
    type.kind === "function" ? inferParameterAt(project, type, 0) : UNKNOWN,
  );
  const meaning = resolveMember(project, props, word);
  return isFound(meaning) ? meaning : guessedMeaning([]);
}

/** Resolves the `size` of `resize(size=1)`, given the call. */
function resolveKeyword(project: ReferenceProject, call: Node | null | undefined, word: string): Meaning {
  const infer = (node: Node | undefined) => (node ? inferType(project, node) : []);
  const [first] = listParts(findField(call, "arguments")).filter(({ type }) => type !== "keyword_argument");
  const meanings = infer(findField(call, "function")).map((callee): Meaning => {
    const found = listKeywordTargets(project, callee, word);
    if (found.length > 0) return sureMeaning(found);
    // `replace(cart, size=1)` and `partial(resize, size=1)` hand the keyword on to their first argument.
    const mayHandOn = infer(first).some((type) => listKeywordTargets(project, type, word).length > 0);
    return callee.kind === "foreign" && !mayHandOn ? sureMeaning([]) : guessedMeaning([]);
  });
  return meanings.length > 0 ? joinMeanings(meanings) : guessedMeaning([]);
}

/** A keyword names a parameter of the function, or of the class's `__init__`, or else a field of a data class. */
function listKeywordTargets(project: ReferenceProject, callee: Inferred, word: string): Node[] {
  if (callee.kind !== "type" && callee.kind !== "function") return [];
  const functions =
    callee.kind === "type"
      ? findMember(project, callee.node, "__init__").flatMap(({ parent }) => parent ?? [])
      : [callee.node];
  return functions.length > 0
    ? functions.flatMap(listParameterNames).filter(({ text }) => text === word)
    : findMember(project, callee.node, word);
}
