// Finds which member a type means by a name, through the types that it extends. A type is the node that declares it.

import { dirname } from "node:path";
import type { Node } from "web-tree-sitter";
import { distinctBy } from "../../../text/lists";
import type { Definition } from "../../index/index";
import { inferType } from "./infer";
import { inferExpected } from "./infer-declared";
import { type Inferred, rememberByNode, UNKNOWN } from "./meaning";
import { fills, findAncestor, findDeclarer, findField, findReceiver, holdsNode, listParts } from "./name-roles";
import type { ReferenceProject } from "./project";
import { hasExactScopes } from "./scopes";

export const isTypeDefinition = ({ symbol }: Definition) =>
  /^(?:class|interface|struct|enum|trait|type|module|namespace|object|protocol|record|union)$/.test(symbol.kind);

/** Keeps the definitions in the same file, or else in a file that it imports, or else in its folder, or else all. */
export function keepNearest(project: ReferenceProject, definitions: Definition[], from: string): Definition[] {
  const rings = [
    (file: string) => file === from,
    (file: string) => project.imports.importsOf(from).some(({ files }) => files.includes(file)),
    (file: string) => dirname(file) === dirname(from),
  ];
  const ring = rings.find((holds) => definitions.some(({ file }) => holds(file)));
  return ring ? definitions.filter(({ file }) => ring(file)) : definitions;
}

function findDeclaringNode(project: ReferenceProject, definition: Definition | undefined): Node | undefined {
  const name = definition && project.nameOf(definition);
  return (name && (findDeclarer(name) ?? name.parent)) ?? undefined;
}

const MEMBER =
  /^(?:method_definition|(?:public_)?field_definition|\w+_signature|pair|enum_assignment|field_declaration|method_elem)$/;

/** The type of which a name declares a member, if it does. */
export const findOwner = rememberByNode(undefined, (project: ReferenceProject, name): Node | undefined => {
  const source = project.sourceOf(name);
  const { parent } = name;
  if (!parent || !hasExactScopes(source.family)) return findOwnerByIndex(project, name);
  const receiver = findReceiver(name);
  if (receiver && parent.type !== "qualified_type") {
    if (!isAssignedTo(parent)) return undefined;
    if (!/^(?:this|self|cls)$/.test(receiver.text)) return findOwnerByIndex(project, name);
    return listTypeNodes(inferType(project, receiver))[0];
  }
  if (parent.type === "method_declaration" && fills(name, "name")) return findOwnerByIndex(project, name);
  const member =
    source.family === "go"
      ? (findEmbedding(name) ?? (fills(name, "name") && parent))
      : fills(name, "name", "key", "property") && parent;
  const body =
    member && MEMBER.test(member.type) && member.type !== "function_signature" && member.type !== "index_signature"
      ? member.parent
      : /^(?:object|enum_body)$/.test(parent.type) && parent;
  if (body) return (/_(?:body|list)$/.test(body.type) ? body.parent : body) ?? undefined;
  // `constructor(private cart: Cart)` declares a field too.
  if (
    /_parameter$/.test(parent.type) &&
    parent.children.some(({ type }) => /^(?:accessibility_modifier|readonly)$/.test(type))
  )
    return findAncestor(parent, /^class_body$/)?.parent ?? undefined;
  const scope = source.bindings(name.text).find((each) => each.name.id === name.id)?.scope;
  if (scope?.type === "class_definition") return scope;
  return scope?.parent?.type === "internal_module" &&
    findAncestor(name, /^export_statement$|block$/)?.type === "export_statement"
    ? scope.parent
    : undefined;
});

export const isAssignedTo = (node: Node): boolean =>
  node.parent?.type === "pattern_list"
    ? isAssignedTo(node.parent)
    : /^assignment(?:_expression)?$/.test(node.parent?.type ?? "") && fills(node, "left");

/** The field of `struct { *geo.Point }`, given `Point`. */
function findEmbedding(name: Node): Node | undefined {
  let type = name;
  while (type.parent && /^(?:qualified|generic)_type$/.test(type.parent.type) && fills(type, "name", "type"))
    type = type.parent;
  return type.parent?.type === "field_declaration" && !findField(type.parent, "name") ? type.parent : undefined;
}

/** Go, Rust and JavaScript's prototypes let a method stand apart from its type, even in another file. */
function findOwnerByIndex(project: ReferenceProject, name: Node): Node | undefined {
  const definition = project.definitionOf(name);
  const owner = definition?.symbol.owners.at(-1);
  if (!definition || !owner) return undefined;
  const named = project
    .definitions(owner)
    .filter(({ symbol }) => symbol.kind !== "method" && symbol.kind !== "constructor");
  const around = named.findLast(
    ({ file, symbol }) => file === definition.file && project.symbolsAround(name).includes(symbol),
  );
  if (around) return isTypeDefinition(around) ? findDeclaringNode(project, around) : undefined;
  const inReach =
    project.family === "go"
      ? named.filter((each) => each.symbol.depth === 0 && project.isSamePackage(each.file, definition.file))
      : named;
  return findDeclaringNode(project, keepNearest(project, inReach, definition.file)[0]);
}

/** The names by which a type itself declares a member. */
export function listOwnMembers(project: ReferenceProject, type: Node, word: string): Node[] {
  const typeName = findField(type, "name")?.text ?? findField(type, "left")?.text ?? type.firstNamedChild?.text;
  const apart = project.definitions(word).filter(({ symbol }) => symbol.owners.at(-1) === typeName);
  const within = project
    .sourceOf(type)
    .named(word)
    .filter((name) => holdsNode(type, name));
  const names = distinctBy([...within, ...apart.flatMap((each) => project.nameOf(each) ?? [])], ({ id }) => id);
  return names.filter((name) => findOwner(project, name)?.id === type.id);
}

/** The member that a type has: its own, or else the nearest that it inherits. */
export function findMember(project: ReferenceProject, type: Node, word: string): Node[] {
  const found: Node[] = [];
  for (const each of listLineage(project, type)) {
    found.push(...listOwnMembers(project, each, word));
    // `self.total = 0` may only set what a type further up declares.
    if (found.some((name) => !findReceiver(name))) break;
  }
  return found;
}

/** The symbols of that name in types above or below this one, which a call may reach in place of its own. */
export function listOverriders(project: ReferenceProject, type: Node, word: string): Definition[] {
  const lineage = listLineage(project, type);
  // Any member of the name may implement an interface, since a type can satisfy one without saying so.
  const isOpen =
    lineage.some((each) => isInterface(each) && listOwnMembers(project, each, word).length > 0) &&
    listOwnMembers(project, type, word).every((each) => isInterface(findOwner(project, each)));
  return project.definitions(word).filter((each) => {
    if (each.symbol.owners.length === 0) return false;
    const name = isOpen ? undefined : project.nameOf(each);
    const owner = name && findOwner(project, name);
    return isOpen || (owner && isRelated(project, owner, [type]));
  });
}

export const isInterface = (type: Node | undefined) =>
  /interface|trait|^object_type$/.test(type?.type ?? "") ||
  /\bProtocol\b/.test(findField(type, "superclasses")?.text ?? "");

/** Whether a name declares a static member of a JavaScript class. `this.total = 0` does so in a static method. */
export function isStatic(name: Node): boolean {
  const member = findReceiver(name) ? findAncestor(name, /^method_definition$/) : name.parent;
  return member?.children.some(({ type }) => type === "static") ?? false;
}

export const includesNode = (nodes: readonly Node[], { id }: Node) => nodes.some((each) => each.id === id);

export const listTypeNodes = (types: readonly Inferred[]) =>
  types.flatMap((each) => (each.kind === "type" ? each.node : []));

/** The type and all of the project's that it extends, nearest first. */
export const listLineage = rememberByNode([], (project: ReferenceProject, type): Node[] => {
  const found = new Map([[type.id, type]]);
  for (const each of found.values())
    for (const base of listTypeNodes(listBases(project, each))) found.set(base.id, base);
  return [...found.values()];
});

/** Whether a type is one of these, or above or below one. */
export const isRelated = (project: ReferenceProject, type: Node, others: readonly Node[]) =>
  others.some(
    (other) => includesNode(listLineage(project, other), type) || includesNode(listLineage(project, type), other),
  );

/** What stands in the body of a type, and of all that it extends. Go's `type_spec` only names the type below it. */
export const listBodyParts = (project: ReferenceProject, type: Node): Node[] =>
  listLineage(project, type).flatMap((each) =>
    each.type === "type_spec" ? [] : listParts(findField(each, "body") ?? each),
  );

/** What a type extends that is no type of the project's. */
export const listOutsideBases = (project: ReferenceProject, type: Node): Inferred[] =>
  listLineage(project, type).flatMap((each) => listBases(project, each).filter(({ kind }) => kind !== "type"));

/** These add no member that a program would call. */
const EMPTY_BASE = /^(?:\w+\.)?(?:object|ABC|Generic|Protocol)\b/;

/** What a type extends, implements or embeds. An object literal extends the type that is expected where it stands. */
export const listBases = rememberByNode([], (project: ReferenceProject, type): Inferred[] => {
  if (!hasExactScopes(project.family)) return listBasesByHeading(project, type);
  const written = listWrittenBases(type).flatMap((node) => inferType(project, node));
  const expected = type.type === "object" ? inferExpected(project, type) : [];
  return [...written, ...expected.filter(({ kind }) => kind !== "unknown")];
});

/** The expressions by which a type names what it extends, implements, embeds or spreads. */
export function listWrittenBases(type: Node): Node[] {
  const parts = listParts(type);
  switch (type.type) {
    case "object":
      return parts.filter((each) => each.type === "spread_element").flatMap(listParts);
    case "type_spec":
      return type.childrenForFieldName("type");
    case "struct_type":
      return listParts(parts[0]).flatMap((field) => (findField(field, "name") ? [] : (findField(field, "type") ?? [])));
    case "interface_type":
      return parts.filter((each) => each.type === "type_elem").flatMap(listParts);
    case "class_definition":
      return listParts(findField(type, "superclasses")).filter(
        (each) => each.type !== "keyword_argument" && !EMPTY_BASE.test(each.text),
      );
    default:
      return parts
        .filter((each) => /^(?:class_heritage|extends_type_clause)$/.test(each.type))
        .flatMap(listParts)
        .flatMap((each) => (each.type.endsWith("_clause") ? listParts(each) : each))
        .filter((each) => each.type !== "type_arguments");
  }
}

/** Takes the types that a signature names, apart from type arguments: `Base` in `class Cart<T> extends Base<T>`. */
function listBasesByHeading(project: ReferenceProject, type: Node): Inferred[] {
  const { file } = project.sourceOf(type);
  const symbol = project.symbolsAround(findField(type, "name") ?? type).at(-1);
  const findTypes = (name: string, from: string) =>
    keepNearest(project, project.definitions(name).filter(isTypeDefinition), from).flatMap((definition) =>
      asType(findDeclaringNode(project, definition)),
    );
  if (!symbol) return [];
  const named = (readHeading({ file, symbol }, project).match(/[\w$]+/g) ?? []).filter((name) => name !== symbol.name);
  // Rust names a type's traits apart from it, in `impl Priced for Cart`.
  const traits = project.index.definitions(symbol.name).flatMap((each) => {
    const trait = each.symbol.kind === "impl" && /(\w+)\s+for\s/.exec(readHeading(each, project))?.[1];
    return trait && includesNode(listTypeNodes(findTypes(symbol.name, each.file)), type)
      ? findTypes(trait, each.file)
      : [];
  });
  return [...named.flatMap((name) => findTypes(name, file)), ...traits];
}

/** A signature up to its body, without type arguments. */
function readHeading({ file, symbol }: Definition, project: ReferenceProject): string {
  let heading = project.text(file).slice(...symbol.signature);
  while (/<[^<>]*>/.test(heading)) heading = heading.replace(/<[^<>]*>/g, "");
  return heading.split("{")[0] ?? "";
}

export const asType = (node: Node | null | undefined): Inferred[] => (node ? [{ kind: "type", node }] : []);

const HAS_OWN_THIS =
  /^(?:class_body|method_definition|(?:generator_)?function(?:_expression|_declaration)?|object_type|interface_body)$/;

/** The type of a `this` parameter: the function's own, or for a callback, that of the signature which it has to fit. */
function inferWrittenThis(project: ReferenceProject, routine: Node): Inferred[] | undefined {
  const readThis = (signature: Node) => {
    const given = listParts(findField(signature, "parameters")).find(
      (each) => findField(each, "pattern")?.type === "this",
    );
    return given && inferType(project, findField(given, "type") ?? given);
  };
  const own = readThis(routine);
  if (own || routine.parent?.type !== "arguments") return own;
  return inferExpected(project, routine).flatMap(
    (type) => (type.kind === "function" && readThis(type.node)) || UNKNOWN,
  );
}

/** The type that `this` or `self` has at a node, if that is known. */
export function findSelfTypes(project: ReferenceProject, at: Node): Inferred[] {
  if (project.family === "python") return asType(findAncestor(at, /^class_definition$/));
  if (project.family === "javascript") {
    const holder = findAncestor(at, HAS_OWN_THIS);
    if (holder?.type.endsWith("_body")) return asType(holder.parent);
    const given = holder && inferWrittenThis(project, holder);
    if (given) return given;
    // `function Cart() {}` is a constructor. Any other function is a method only by where it is put.
    if (holder?.type === "function_declaration" && /^\p{Lu}/u.test(findField(holder, "name")?.text ?? ""))
      return asType(holder);
    const key =
      holder?.type === "method_definition"
        ? findField(holder, "name")
        : (findField(holder?.parent, "key") ?? findField(findField(holder?.parent, "left"), "property"));
    if (holder?.type === "method_definition" && holder.parent?.type === "class_body")
      return asType(holder.parent.parent);
    return asType(key && findOwner(project, key));
  }
  const { file } = project.sourceOf(at);
  for (const symbol of project.symbolsAround(at).reverse()) {
    const name = symbol.kind === "method" ? project.nameOf({ file, symbol }) : undefined;
    const type = isTypeDefinition({ file, symbol })
      ? findDeclaringNode(project, { file, symbol })
      : name && findOwner(project, name);
    if (type) return asType(type);
  }
  return [];
}
