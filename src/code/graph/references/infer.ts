// Infers the type of an expression or of a written type, as far as the source spells it out. It follows names, members,
// calls and the language's own collections. Most type parameters are beyond it: see generics.ts.

import type { Node } from "web-tree-sitter";
import { distinctBy } from "../../../text/lists";
import { isAugmented, listReachingAssignments } from "./assignments";
import { inferGeneric, listIndexSignatures, makeList, makeTuple, selectItems } from "./collections";
import { inferRaised } from "./fixtures";
import { unquoteNode } from "./imported-names";
import { inferCall, isOwnName } from "./infer-calls";
import { inferDeclarations } from "./infer-declared";
import { BUILT_IN, type Inferred, isFound, type Meaning, rememberByNode, UNKNOWN } from "./meaning";
import {
  asType,
  findMember,
  findSelfTypes,
  includesNode,
  listBases,
  listBodyParts,
  listLineage,
  listOutsideBases,
  listTypeNodes,
} from "./members";
import { findAncestor, findField, findLastName, findReceiver, listParts } from "./name-roles";
import { inferNarrowed } from "./narrowing";
import type { ReferenceProject } from "./project";
import { resolveMember, resolveName } from "./resolve";
import { hasExactScopes } from "./scopes";
import { inferWrittenName, isGenericName, isQuotedType } from "./written-types";

/** These have the type of what they hold. A promise counts as its value, so `await` is one of them. */
const TRANSPARENT =
  /^(?:parenthesized_\w+|satisfies_expression|await(?:_expression)?|type(?:_annotation|_elem|_constraint|_query)?|(?:pointer|readonly|optional|reference|nullable)_type|literal_(?:element|type)|constraint|reference_expression|try_expression|keyword_argument)$/;
const NOTHING = /^(?:null|undefined|none|nil|void|never|None)$/;
const UNTYPED = /^(?:any|Any|unknown|object|Object|var|auto|dynamic|mixed)$/;
const SELF = /^(?:\$?this|self|Self|static)$/;
const LITERAL =
  /string|^(?:number|integer|float|true|false|regex|predefined_type|comparison_operator|not_operator)$|^(?:int|float|rune)_literal$/;
const FUNCTION = /^(?:arrow_function|function_expression|func_literal|lambda|function_type)$/;
const SHAPE = /^(?:object|object_type|struct_type|interface_type|class)$/;

export const inferType = rememberByNode(UNKNOWN, (project: ReferenceProject, node): Inferred[] =>
  distinctBy(inferOnce(project, node), (each) => ("node" in each ? each.node.id : each)),
);

function inferOnce(project: ReferenceProject, node: Node): Inferred[] {
  const infer = (part: Node | null | undefined) => (part ? inferType(project, part) : UNKNOWN);
  const field = (...names: string[]) => infer(findField(node, ...names));
  const { type } = node;
  const parts = listParts(node);
  const word = node.childCount <= 2 && node.endIndex - node.startIndex < 12 ? node.text : "";
  if (NOTHING.test(word)) return [];
  if (
    UNTYPED.test(word) &&
    !(word === "Object" && type === "identifier" && project.family === "javascript") &&
    !project
      .sourceOf(node)
      .lookUp(word, node)
      .some(({ declarer }) => declarer)
  )
    return UNKNOWN;
  // Python's `self` is a parameter, and Go's is any name.
  if (SELF.test(word) && (/^[Tt]his|^Self/.test(word) ? project.family !== "go" : !hasExactScopes(project.family)))
    return orUnknown(findSelfTypes(project, node));
  if (/^(?:super|parent|base)$/.test(word) && type !== "identifier") return inferSuper(project, node);
  const name = findLastName(node);
  if (name) {
    const named = inferName(project, name);
    // A Python class's `+=` may give back another class.
    const types = listTypeNodes(named).length > 0 && isAugmented(project, node) ? [...named, ...UNKNOWN] : named;
    // Python takes `t.Any` and `te.Self` from a library, but a value of that type may well be the project's.
    const isOutside = types.every(({ kind }) => kind === "foreign" || kind === "derived");
    if (isOutside && UNTYPED.test(name.text) && name.id !== node.id) return UNKNOWN;
    return isOutside && name.text === "Self" ? orUnknown(findSelfTypes(project, node)) : narrow(project, node, types);
  }
  if (TRANSPARENT.test(type))
    return parts.length === 1 || type === "satisfies_expression" ? infer(parts[0]) : parts.flatMap(infer);
  if (FUNCTION.test(type)) return [{ kind: "function", node }];
  if (SHAPE.test(type)) return parts.length === 0 && type !== "struct_type" ? UNKNOWN : asType(node);
  if (type === "string" && project.family === "python" && isQuotedType(node))
    return inferWrittenName(project, unquoteNode(node) ?? "", node);
  if (LITERAL.test(type)) return BUILT_IN;
  const operator = findField(node, "operator")?.text ?? "";
  switch (type) {
    case "call":
    case "call_expression":
      return inferCall(project, node);
    case "new_expression":
    case "object_creation_expression":
    case "struct_expression":
      return inferConstruction(project, node);
    case "composite_literal":
    case "type_assertion_expression":
    case "type_conversion_expression":
      return field("type");
    case "as_expression":
      return parts.length === 1 || UNTYPED.test(parts[1]?.text ?? "") ? infer(parts[0]) : infer(parts[1]);
    case "unary_expression":
      return operator === "<-"
        ? selectItems(project, field("operand"))
        : /^[&*]$/.test(operator)
          ? field("operand")
          : BUILT_IN;
    case "non_null_expression":
      return infer(findLastOperand(parts[0]));
    case "union_type":
      return parts.flatMap(infer);
    case "intersection_type":
      return joinIntersection(parts.map(infer));
    case "conditional_type":
      return [...field("consequence"), ...field("alternative")];
    case "lookup_type":
      return parts[1]?.firstNamedChild?.type === "string"
        ? inferMember(project, infer(parts[0]), unquoteNode(parts[1]) ?? "")
        : UNKNOWN;
    case "binary_expression":
    case "binary_operator":
    case "boolean_operator":
      if (/^(?:&&|and)$/.test(operator)) return field("right");
      if (/^(?:\|\|?|\?\?|or)$/.test(operator)) return parts.flatMap(infer);
      // Python's `folder / "a.txt"` and `"%s" % cart` are whatever the left side makes of them.
      return project.family === "python" && /^[/%]$/.test(operator) ? deriveFrom(field("left")) : UNKNOWN;
    case "ternary_expression":
      return parts.slice(1).flatMap(infer);
    case "conditional_expression":
      return project.family === "python" ? [parts[0], parts[2]].flatMap(infer) : UNKNOWN;
    case "assignment":
    case "assignment_expression":
    case "named_expression":
      return field("right", "value");
    case "expression_list":
    case "tuple":
    case "tuple_type":
      return parts.length === 1 && type === "expression_list" ? infer(parts[0]) : makeTuple(parts.map(infer));
    case "parameter_list": {
      const results = parts.flatMap((each) =>
        Array.from({ length: each.childrenForFieldName("name").length || 1 }, () => infer(findField(each, "type"))),
      );
      return results.length === 1 ? results.flat() : makeTuple(results);
    }
    case "array":
    case "list":
    case "set":
      return makeList(parts.length > 0 ? parts.flatMap(infer) : UNKNOWN);
    case "spread_element":
    case "list_splat":
      return selectItems(project, infer(parts[0]));
    case "list_comprehension":
    case "set_comprehension":
    case "generator_expression":
      return makeList(field("body"));
    case "dictionary":
    case "dictionary_comprehension":
      return makeList(UNKNOWN, UNKNOWN);
    case "array_type":
    case "slice_type":
    case "implicit_length_array_type":
      return makeList(infer(findField(node, "element") ?? parts[0]));
    case "map_type":
    case "channel_type":
      return makeList(field("value"), field("key", "value"));
    case "slice_expression":
      return field("operand");
    case "generic_type":
      return parts[0] ? inferGeneric(project, parts[0], listParts(parts[1])) : UNKNOWN;
    case "subscript":
    case "subscript_expression":
    case "index_expression":
      return inferSubscript(project, parts);
    default:
      return hasExactScopes(project.family) ? UNKNOWN : inferWrittenName(project, node.text, node);
  }
}

export const orUnknown = (types: Inferred[]) => (types.length > 0 ? types : UNKNOWN);

/** A value of `T & Priced` has the members of `Priced`, whatever `T` is. */
export function joinIntersection(parts: Inferred[][]): Inferred[] {
  const known = parts.filter((types) => types.some(({ kind }) => kind !== "unknown")).flat();
  return known.some(({ kind }) => kind === "type") ? known : parts.flat();
}

const deriveFrom = (types: readonly Inferred[]) =>
  orUnknown(
    types.flatMap((each) =>
      each.kind === "foreign" || each.kind === "derived" ? { ...each, kind: "derived" as const } : UNKNOWN,
    ),
  );

/** The grammar reads `!cart!.total` and `a || cart!.total` as if the `!` were about all that stands before it. */
const findLastOperand = (node: Node | undefined): Node | undefined =>
  /^(?:unary|binary|ternary|assignment)_expression$/.test(node?.type ?? "")
    ? findLastOperand(listParts(node).at(-1))
    : node;

/**
 * A check picks among the types that a variable was declared with. If it picks none, the variable keeps them, since the
 * class of the check may be a mixin of theirs. Only those that it extends say nothing more.
 */
function narrow(project: ReferenceProject, node: Node, declared: Inferred[]): Inferred[] {
  const checked = node.type === "identifier" && hasExactScopes(project.family) ? inferNarrowed(project, node) : [];
  if (checked.length === 0) return declared;
  const own = listTypeNodes(declared);
  const picked = own.filter((type) =>
    listTypeNodes(checked).some((each) => includesNode(listLineage(project, type), each)),
  );
  const above = listTypeNodes(checked).flatMap((each) => listLineage(project, each));
  const kept = picked.length > 0 ? picked : own.filter((type) => !includesNode(above, type));
  return [...kept.flatMap((type) => asType(type)), ...checked];
}

function inferName(project: ReferenceProject, name: Node): Inferred[] {
  const receiver = findReceiver(name);
  const holders = receiver ? inferType(project, receiver) : [];
  if (receiver && /^(?:prototype|__class__|constructor)$/.test(name.text)) return asInstances(holders);
  const raised = receiver && name.text === "value" && project.family === "python" ? inferRaised(project, receiver) : [];
  if (raised.length > 0) return raised;
  const reaching = receiver ? [] : listReachingAssignments(project, name);
  if (reaching.length > 0) return inferDeclarations(project, reaching);
  const meaning = resolveName(project, name);
  const item = inferIndexed(project, holders, meaning);
  if (item) return item;
  // Within `case *Circle:`, Go's `shape := any.(type)` is a circle.
  const typeCase =
    meaning.declarations[0]?.parent?.parent?.type === "type_switch_statement" &&
    findAncestor(name, /^(?:type|default)_case$/);
  if (typeCase)
    return orUnknown(
      typeCase
        .childrenForFieldName("type")
        .filter(({ isNamed }) => isNamed)
        .flatMap((each) => inferType(project, each)),
    );
  const isOfValue =
    receiver &&
    !/type/.test(name.parent?.type ?? "") &&
    !findAncestor(name, /^type$|statement$/)?.type.startsWith("type");
  const mayBeOwn = holders.some((each) => each.kind === "derived" && each.mayBeOwn);
  return inferMeaning(project, meaning).map((each) => {
    const isOutsideMember = each.kind === "foreign" && isOfValue && meaning.declarations.length === 0;
    return isOutsideMember || (each.kind === "derived" && mayBeOwn) ? { ...each, kind: "derived", mayBeOwn } : each;
  });
}

export function inferMeaning(
  project: ReferenceProject,
  { declarations, module, isSure, isOfLibrary }: Meaning,
): Inferred[] {
  const found: Inferred[] = [
    ...inferDeclarations(project, declarations),
    ...(module ? [{ kind: "module" as const, module }] : []),
  ];
  if (!isSure && !module) return [...found, ...(isOfLibrary ? [{ kind: "derived" as const, isOfLibrary }] : UNKNOWN)];
  return declarations.length > 0 || module ? found : [{ kind: "foreign", isOfLibrary }];
}

export function inferMember(project: ReferenceProject, types: readonly Inferred[], word: string): Inferred[] {
  const meaning = resolveMember(project, types, word);
  return inferIndexed(project, types, meaning) ?? inferMeaning(project, meaning);
}

/** With an index signature, `carts.mine` is an item, as `carts["mine"]` is. */
function inferIndexed(
  project: ReferenceProject,
  holders: readonly Inferred[],
  member: Meaning,
): Inferred[] | undefined {
  const isIndexed = !isFound(member) && holders.some((each) => listIndexSignatures(project, each).length > 0);
  return isIndexed ? selectItems(project, holders) : undefined;
}

export const inferSuper = (project: ReferenceProject, at: Node) =>
  orUnknown(listTypeNodes(findSelfTypes(project, at)).flatMap((type) => listBases(project, type)));

/** A function that is called with `new` is a type. */
const asInstances = (types: readonly Inferred[]) =>
  types.flatMap((each) => (each.kind === "function" ? asType(each.node) : each.kind === "module" ? [] : each));

function inferConstruction(project: ReferenceProject, node: Node): Inferred[] {
  const made = findField(node, "constructor", "type", "name") ?? node.firstNamedChild;
  const typeArguments = listParts(findField(node, "type_arguments"));
  return made ? orUnknown(asInstances(inferGeneric(project, made, typeArguments))) : UNKNOWN;
}

/** `carts[0]` is an item, and Python's `List[Cart]` and Go's `Stack[Cart]` are types. */
function inferSubscript(project: ReferenceProject, [value, ...indexes]: readonly Node[]): Inferred[] {
  if (!value) return UNKNOWN;
  if (indexes[0]?.type === "slice") return inferType(project, value);
  return inferType(project, value).flatMap((type): Inferred[] => {
    const keyed = type.kind === "type" && project.family === "javascript" && inferKeyed(project, type.node, indexes[0]);
    if (keyed) return keyed;
    if (type.kind === "function" || (type.kind === "type" && isOwnName(value, type.node))) return [type];
    const isGeneric =
      project.family === "python" && (type.kind === "foreign" || type.kind === "derived") && isGenericName(value);
    if (isGeneric) return inferGeneric(project, value, indexes);
    const part = type.kind === "collection" ? type.parts?.[Number(indexes[0]?.text)] : undefined;
    return part ?? selectItems(project, [type]);
  });
}

/** The member of `cart["total"]` or `cart[TOTAL]`, where the type declares it. */
function inferKeyed(project: ReferenceProject, type: Node, key: Node | undefined): Inferred[] | undefined {
  if (!key) return undefined;
  const word = /^["'](\w+)["']$/.exec(key.text)?.[1];
  if (word) return findMember(project, type, word).length > 0 ? inferMember(project, asType(type), word) : undefined;
  const written = listBodyParts(project, type)
    .map((member) => findField(member, "name")?.text === `[${key.text}]` && findField(member, "type"))
    .find(Boolean);
  return written ? inferType(project, written) : undefined;
}

/** The type of a Go literal's braces. Within a list or a map, the type may be left out: `[]Point{{X: 1}}`. */
export function inferLiteralType(project: ReferenceProject, braces: Node): Inferred[] {
  const { parent } = braces;
  const outer = parent?.type === "literal_element" ? findAncestor(parent, /^literal_value$/) : undefined;
  const isKey = parent?.parent?.type === "keyed_element" && !parent.previousSibling;
  const select = (type: Inferred) => (type.kind === "collection" ? (isKey && type.keys) || type.items : UNKNOWN);
  const types = outer
    ? inferLiteralType(project, outer).flatMap(select)
    : parent
      ? inferType(project, parent)
      : UNKNOWN;
  // `type Points []Point` is a list.
  const underlying = listTypeNodes(types).flatMap((type) =>
    findField(type, "type")?.type === "struct_type" ? [] : listOutsideBases(project, type),
  );
  return underlying.some(({ kind }) => kind === "collection") ? underlying : types;
}
