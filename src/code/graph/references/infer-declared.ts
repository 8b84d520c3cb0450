// Infers a type from its surroundings: what a declaration gives a name, and what a place expects of a literal.

import type { Node } from "web-tree-sitter";
import { listReassignments } from "./assignments";
import { makeList, passesItem, selectItems, selectLooped, selectPart } from "./collections";
import { inferFixture } from "./fixtures";
import { widenBound } from "./generics";
import { inferMember, inferType, orUnknown } from "./infer";
import { inferResult } from "./infer-calls";
import { BUILT_IN, holdsOwnValue, type Inferred, rememberByNode, UNKNOWN } from "./meaning";
import { asType, findMember, findSelfTypes, isTypeDefinition, listBases, listTypeNodes } from "./members";
import {
  fills,
  findAncestor,
  findDeclarer,
  findField,
  findLastName,
  findReceiver,
  isDefinition,
  listDecorators,
  listParts,
} from "./name-roles";
import type { ReferenceProject } from "./project";
import { hasExactScopes } from "./scopes";

/** The type of what these names declare. A written type outranks the values that are assigned. */
export function inferDeclarations(project: ReferenceProject, names: readonly Node[]): Inferred[] {
  const targets = names
    .filter((name) => !bindsItself(name))
    .map((name) => (findReceiver(name) ? (name.parent ?? name) : name));
  const typed = targets.filter(({ parent }) => findField(parent, "type"));
  // Python's `rows: Mapping` says nothing of the project's class that is assigned to it later.
  const isVague = (each: Node) =>
    project.family === "python" && inferDeclared(project, each).every(({ kind }) => kind === "foreign");
  const all = !typed.every(isVague) ? typed : [...targets, ...names.flatMap((name) => listRetypings(project, name))];
  const found = all.flatMap((each) => inferDeclared(project, each));
  return names.length > 0 ? orUnknown(found) : [];
}

/** `this.add = this.add.bind(this)` leaves the method what it was. */
function bindsItself(name: Node): boolean {
  const target = findReceiver(name) && name.parent;
  return Boolean(target) && findField(target?.parent, "right")?.text === `${target?.text}.bind(this)`;
}

/** TypeScript fixes a variable's type by its first value, unless that is `null` or may be `any`. */
function listRetypings(project: ReferenceProject, name: Node): Node[] {
  const later = listReassignments(project, name);
  const first = later.length > 0 && isTypeScript(project, name) ? inferDeclared(project, name) : [];
  if (first.length === 0 || first.some(({ kind }) => kind === "derived")) return later;
  // Another class with the same members may still be put there.
  return later.filter(({ parent }) => findField(parent, "right")?.type === "new_expression");
}

const isTypeScript = (project: ReferenceProject, node: Node) => /\.[cm]?tsx?$/.test(project.sourceOf(node).file);

const LIST_PATTERN = /^(?:array_pattern|pattern_list|tuple_pattern|list_pattern|expression_list)$/;
const TYPE_DECLARER = /class|^(?:interface|enum)_declaration$|^(?:internal_module|type_spec)$/;
const GETTER = /^@(?:\w+\.)?\w*property\b/;

/** The type that a name, or a pattern of names, gets where it is declared. */
export const inferDeclared = rememberByNode(UNKNOWN, (project: ReferenceProject, node): Inferred[] => {
  const infer = (part: Node | null | undefined) => (part ? inferType(project, part) : UNKNOWN);
  const { parent } = node;
  if (!parent) return UNKNOWN;
  const whole = () => inferDeclared(project, parent);
  if (parent.type === "object") return infer(node);
  if (parent.type === "object_pattern") {
    const key = findField(node, "key", "left") ?? node;
    return node.type === "rest_pattern" ? whole() : inferMember(project, whole(), key.text);
  }
  if (LIST_PATTERN.test(parent.type)) {
    const isAlone =
      parent.type === "expression_list" && parent.namedChildCount === 1 && parent.parent?.type !== "range_clause";
    if (/rest|splat/.test(node.type)) return UNKNOWN;
    // The commas are counted, since JavaScript's `[, cart]` leaves a place out.
    const at = parent.children.filter(({ type, startIndex }) => type === "," && startIndex < node.startIndex).length;
    return isAlone ? whole() : selectPart(project, whole(), at);
  }
  if (/^(?:pair|assignment|object_assignment|rest)_pattern$|^(?:pointer|reference)_declarator$/.test(parent.type))
    return whole();
  if (/splat_pattern$/.test(parent.type)) return makeList(UNKNOWN);
  if (parent.type === "as_pattern_target") return inferAlias(project, parent);
  if (/^for_|^range_clause$/.test(parent.type) && hasExactScopes(project.family))
    return findField(parent, "operator")?.text === "in"
      ? BUILT_IN
      : selectLooped(project, infer(findField(parent, "right")));
  if (fills(node, "name") && isDefinition(parent)) return inferDefinition(project, node, parent);
  if (!hasExactScopes(project.family) && project.definitionOf(node) && findDeclarer(node) === undefined)
    return inferDefinition(project, node, parent);

  const typed =
    /declarator$/.test(parent.type) && !findField(parent, "type") && project.family !== "javascript"
      ? parent.parent
      : parent;
  // In Go's `const ( Small Size = iota; Large )`, a constant with no value repeats the one before it.
  const repeated = parent.type === "const_spec" && !findField(parent, "value") && findRepeated(parent, node);
  if (repeated) return inferDeclared(project, repeated);
  const written = findField(typed, "type", "constraint");
  const declared = written && !/TypeAlias$|\bFinal$/.test(written.text) ? infer(written) : UNKNOWN;
  if (parent.type === "variadic_parameter_declaration") return makeList(declared);
  if (declared.some(({ kind }) => kind !== "unknown"))
    return parent.type === "type_parameter" && /\p{Lu}/u.test(written?.text ?? "") ? widenBound(declared) : declared;
  // TypeScript gives a parameter the type of its default, unless it is a callback's.
  const hasDefault =
    parent.type === "required_parameter" &&
    findField(parent, "value") &&
    /^(?:method_definition|function_declaration)$/.test(parent.parent?.parent?.type ?? "") &&
    isTypeScript(project, node);
  if (/param|^arrow_function$/.test(parent.type) && (written || !hasDefault))
    return written ? inferGuarded(project, node) : inferParameter(project, node);
  const value =
    findField(parent, "value", "right") ?? (hasExactScopes(project.family) ? undefined : parent.lastNamedChild);
  // A later assignment gives `let cart` its type.
  if (!value || value.id === node.id) return written || parent.type !== "variable_declarator" ? UNKNOWN : [];
  const names = parent.childrenForFieldName("name").filter(({ isNamed }) => isNamed);
  return names.length > 1
    ? selectPart(
        project,
        infer(value),
        names.findIndex(({ id }) => id === node.id),
      )
    : infer(value);
});

function findRepeated(spec: Node, name: Node): Node | undefined {
  const listNames = (each?: Node) => each?.childrenForFieldName("name").filter(({ isNamed }) => isNamed) ?? [];
  const earlier = listParts(spec.parent).findLast(
    (each) => each.startIndex < spec.startIndex && findField(each, "value"),
  );
  return listNames(earlier)[listNames(spec).findIndex(({ id }) => id === name.id)];
}

/** Within `isCart(value: any): value is Cart`, the members that are looked for are a cart's. */
function inferGuarded(project: ReferenceProject, parameter: Node): Inferred[] {
  const routine = parameter.parent?.parent?.parent;
  const predicate = findField(routine, "return_type")?.descendantsOfType("type_predicate")[0];
  const guarded = findField(predicate, "name")?.text === parameter.text ? findField(predicate, "type") : undefined;
  const types = guarded ? inferType(project, guarded) : UNKNOWN;
  return types.every(({ kind }) => kind === "type") ? orUnknown(types) : UNKNOWN;
}

function inferDefinition(project: ReferenceProject, name: Node, declarer: Node): Inferred[] {
  if (declarer.type.startsWith("type_alias")) {
    const value = findField(declarer, "value", "type");
    return value ? inferType(project, value) : UNKNOWN;
  }
  const definition = hasExactScopes(project.family) ? undefined : project.definitionOf(name);
  if (definition ? isTypeDefinition(definition) : TYPE_DECLARER.test(declarer.type)) return asType(declarer);
  const decorators = listDecorators(declarer);
  const accessor = name.previousSibling?.type;
  if (accessor === "set" || decorators.some(({ text }) => /\.(?:setter|deleter)$/.test(text))) return [];
  const isGetter = accessor === "get" || decorators.some(({ text }) => GETTER.test(text));
  return isGetter ? inferResult(project, declarer) : [{ kind: "function", node: declarer }];
}

/** Python's `except Refusal as error`, and `with open_cart() as cart`. */
function inferAlias(project: ReferenceProject, target: Node): Inferred[] {
  const value = target.parent?.firstNamedChild;
  const isWith = findAncestor(target, /^with_item$|_clause$/)?.type === "with_item";
  return (value ? inferType(project, value) : UNKNOWN).flatMap((type) => {
    if (type.kind === "collection") return type.items;
    const enter =
      isWith &&
      type.kind === "type" &&
      ["__enter__", "__aenter__"].flatMap((word) => findMember(project, type.node, word));
    return enter ? orUnknown(enter.flatMap(({ parent }) => (parent ? inferResult(project, parent) : []))) : type;
  });
}

export const listParameters = (routine: Node): Node[] => {
  const only = findField(routine, "parameter");
  return only
    ? [only]
    : listParts(findField(routine, "parameters")).filter((each) => findField(each, "pattern")?.type !== "this");
};

export const listParameterNames = (routine: Node): Node[] =>
  listParameters(routine).map((each) => findField(each, "name") ?? each.firstNamedChild ?? each);

/** A parameter with no written type: Python's `self`, a test's fixture, or that of a callback. */
function inferParameter(project: ReferenceProject, name: Node): Inferred[] {
  const routine = findAncestor(name, /function|^(?:lambda|method_definition)$/);
  if (!routine) return UNKNOWN;
  // A callback's parameter has the type of what it is called with.
  const isGuard = findField(routine, "return_type")?.type === "type_predicate_annotation";
  if (isGuard && routine.parent?.type !== "arguments") return inferGuarded(project, name);
  const at = listParameters(routine).findIndex((each) => each.id === name.id || each.id === name.parent?.id);
  if (project.family === "python") {
    const isMethod = findAncestor(routine, /^(?:class|function)_definition$/)?.type === "class_definition";
    return isMethod && at === 0 && /^_*(?:self|cls)_*$/.test(name.text)
      ? findSelfTypes(project, routine)
      : inferFixture(project, name, routine);
  }
  const method =
    routine.parent?.type === "arguments" ? findLastName(findField(routine.parent.parent, "function")) : undefined;
  const receiver = method && findReceiver(method);
  const holders = receiver ? inferType(project, receiver) : UNKNOWN;
  if (holders.every(({ kind }) => kind === "collection") && passesItem(method?.text ?? "", at))
    return orUnknown(selectItems(project, holders));
  // `import("./cart").then((cart) => …)` is given the module.
  const isFirstCallback = at === 0 && !routine.previousNamedSibling;
  if (method?.text === "then" && isFirstCallback && holders.every(({ kind }) => kind === "module"))
    return orUnknown(holders);
  return orUnknown(inferExpected(project, routine).flatMap((type) => inferParameterAt(project, type, at)));
}

/** The written type of a function's parameter. A library's function may pass anything. */
export function inferParameterAt(project: ReferenceProject, callee: Inferred, at: number): Inferred[] {
  if (callee.kind === "foreign" || callee.kind === "derived") return [{ ...callee, kind: "derived" }];
  if (callee.kind === "type")
    return findMember(project, callee.node, "constructor").flatMap(({ parent }) =>
      parent ? inferParameterAt(project, { kind: "function", node: parent }, at) : [],
    );
  const parameters = callee.kind === "function" ? listParameters(callee.node) : [];
  const parameter = parameters[Math.min(at, parameters.length - 1)];
  const written = findField(parameter, "type");
  if (!written) return UNKNOWN;
  if (findField(parameter, "pattern")?.type === "rest_pattern")
    return selectItems(project, inferType(project, written));
  return at < parameters.length ? inferType(project, written) : [];
}

/** The type that TypeScript expects of an object literal or a function, by where it stands. */
export const inferExpected = rememberByNode(UNKNOWN, (project: ReferenceProject, node): Inferred[] => {
  const infer = (part: Node | null | undefined) => (part ? inferType(project, part) : UNKNOWN);
  const { parent } = node;
  const inferKey = (object: Node | null | undefined, key: Node | undefined) =>
    object && key && listTypeNodes(listBases(project, object)).length > 0
      ? inferMember(project, listBases(project, object), key.text)
      : UNKNOWN;
  if (node.type === "method_definition")
    return inferKey(parent?.type === "object" ? parent : undefined, findField(node, "name"));
  switch (parent?.type) {
    case "parenthesized_expression":
    case "ternary_expression":
    case "binary_expression":
    case "await_expression":
      return inferExpected(project, parent);
    case "as_expression":
    case "satisfies_expression": {
      const written = infer(listParts(parent)[1]);
      return written.every(({ kind }) => kind === "unknown") ? inferExpected(project, parent) : written;
    }
    case "array":
      return selectItems(project, inferExpected(project, parent));
    case "pair":
      return inferKey(parent.parent, findField(parent, "key"));
    case "assignment_expression":
      return findField(parent, "left")?.text.includes("exports")
        ? UNKNOWN
        : infer(findField(parent, "left")).filter((each) => !("node" in each) || each.node.id !== node.id);
    case "arguments": {
      const at = listParts(parent).findIndex(({ id }) => id === node.id);
      const callee = findField(parent.parent, "function", "constructor");
      const method = findLastName(callee);
      const holders = method && /^(?:push|unshift|add|set)$/.test(method.text) ? infer(findReceiver(method)) : UNKNOWN;
      if (holders.every(({ kind }) => kind === "collection")) return selectItems(project, holders);
      // `Array.from(carts, (cart) => …)` may give a callback what it was given itself.
      const earlier = node.type === "object" ? [] : listParts(parent).slice(0, at);
      const mayBeOwn = [...infer(callee).filter(({ kind }) => kind === "derived"), ...earlier.flatMap(infer)].some(
        holdsOwnValue,
      );
      return infer(callee)
        .flatMap((type) => inferParameterAt(project, type, at))
        .map((type) => (type.kind === "derived" ? { ...type, mayBeOwn } : type));
    }
    case "return_statement":
    case "arrow_function": {
      const routine = findAncestor(node, /function|^method_definition$/);
      const written = findField(routine, "return_type");
      if (written || !routine) return infer(written);
      return inferExpected(project, routine).flatMap((type) =>
        type.kind === "function" ? infer(findField(type.node, "return_type")) : UNKNOWN,
      );
    }
    default:
      return infer(findField(parent, "type"));
  }
});
