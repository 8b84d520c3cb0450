// Infers what a call gives: the result of a function of the project, an instance, or what a library may hand back.

import type { Node } from "web-tree-sitter";
import { callCollection, makeList, makeTuple, selectItems } from "./collections";
import { inferGenericResult, widenBound } from "./generics";
import { inferMeaning, inferSuper, inferType, orUnknown } from "./infer";
import { BUILT_IN, holdsOwnValue, type Inferred, UNKNOWN } from "./meaning";
import { asType, findMember, listOutsideBases } from "./members";
import { findModule, readLoadedModule, resolveExport } from "./modules";
import { findAncestor, findField, findLastName, findReceiver, listParts } from "./name-roles";
import { readOutsideName } from "./outside-names";
import type { ReferenceProject } from "./project";
import { hasExactScopes } from "./scopes";

/** The language's own functions that give their first argument back, or a collection of its items. */
const KEEPS_ARGUMENT =
  /^(?:new|make|append|cast|type|(?:deep)?copy|sorted|reversed|list|tuple|set|frozenset|iter|freeze|from|resolve)$/;
/** These give what their arguments hold, even where the type of those is not known. */
const GIVES_ITEMS =
  /^(?:min|max|zip|filter|map|reduce|chain|choice|heappop|getattr|values|entries|assign|all|race|structuredClone)$/;
/** These give back a value of any class that was made elsewhere. */
const GIVES_ANY = /^(?:\w*[pP]ickle\.loads?|eval|asyncio\.(?:run|wait_for|gather))$/;
/** Python's containers, which may be filled with anything later. The group holds those that have keys. */
const CONTAINER = /^(?:((?:default)?dict|OrderedDict|ChainMap|Weak\w+Dictionary)|list|set|WeakSet|deque|\w*Queue)$/;

export function inferCall(project: ReferenceProject, call: Node): Inferred[] {
  const callee = findField(call, "function");
  const given = findField(call, "arguments");
  const [first, ...others] = given?.type === "generator_expression" ? [given] : listParts(given);
  const loaded = readLoadedModule(call);
  if (loaded !== undefined) return inferLoadedModule(project, loaded, call);
  if (!callee) return UNKNOWN;
  if (callee.text === "pytest.raises") return [{ kind: "foreign", isOfLibrary: true }];
  if (callee.text === "super") return inferSuper(project, call);
  const name = findLastName(callee);
  const receiver = name && findReceiver(name);
  // Rust's `Cart::new()` is a cart by convention.
  if (receiver && name.text === "new" && !hasExactScopes(project.family)) return inferType(project, receiver);
  if (/^Object\.(?:keys|entries|values)$/.test(callee.text))
    return makeList(name?.text === "keys" ? BUILT_IN : UNKNOWN);
  if (receiver && name.text === "toString" && project.family === "javascript") return BUILT_IN;
  const ofCollection = receiver && callCollection(project, inferType(project, receiver), name.text);
  if (ofCollection) return ofCollection;
  return inferType(project, callee).flatMap((type): Inferred[] => {
    if (type.kind === "function")
      return inferGenericResult(project, type.node, call) ?? inferResult(project, type.node);
    if (type.kind === "type") return isOwnName(callee, type.node) ? [type] : inferCallOfValue(project, type.node);
    if (type.kind === "module") return [];
    if (type.kind !== "foreign" && type.kind !== "derived") return type.kind === "collection" ? [type] : UNKNOWN;
    const argument = first ? inferType(project, first) : UNKNOWN;
    if (first && KEEPS_ARGUMENT.test(name?.text ?? "")) return argument;
    const container = project.family === "python" ? CONTAINER.exec(name?.text ?? "") : null;
    if (container) return makeList(UNKNOWN, container[1] ? UNKNOWN : undefined);
    if (name?.text === "next" && first) return selectItems(project, argument);
    if (name?.text === "enumerate") return makeList(makeTuple([BUILT_IN, selectItems(project, argument)]));
    if (name?.text === "TypeVar") {
      const bound = others.find((each) => findField(each, "name")?.text === "bound");
      return bound ? widenBound(inferType(project, findField(bound, "value") ?? bound)) : UNKNOWN;
    }
    if (hasFixedResult(project, callee)) return [{ ...type, kind: "derived" }];
    // What is given one of the project's values, or its types, may give it back.
    const inputs = [...(first ? [first] : []), ...others, ...listParts(findField(call, "type_arguments"))].flatMap(
      (each) => inferType(project, each),
    );
    if (inputs.some((each) => each.kind === "type" && each.node.type !== "object")) return UNKNOWN;
    const mayBeOwn =
      GIVES_ITEMS.test(name?.text ?? "") || GIVES_ANY.test(callee.text) || [type, ...inputs].some(holdsOwnValue);
    return [{ ...type, kind: "derived", mayBeOwn }];
  });
}

/** The packages of Go's standard library that have generic functions. */
const GENERIC_PACKAGE = /^(?:cmp|errors|iter|maps|reflect|slices|sync|unique|weak|math\/rand\/v2)$/;

/** Whether a function is one of Go's standard library that cannot return a type of the project's. */
function hasFixedResult(project: ReferenceProject, callee: Node): boolean {
  const outside = project.family === "go" ? readOutsideName(project, callee) : undefined;
  return outside?.specifier !== undefined && outside.isStandard && !GENERIC_PACKAGE.test(outside.specifier);
}

/** Whether an expression names the class itself, and not a value of it. */
export function isOwnName(expression: Node, type: Node): boolean {
  const name = findLastName(findField(expression, "value", "operand") ?? expression)?.text;
  return (
    name === findField(type, "name")?.text || /^(?:cls|__class__)$/.test(name ?? "") || /^type\(/.test(expression.text)
  );
}

function inferCallOfValue(project: ReferenceProject, type: Node): Inferred[] {
  const methods = findMember(project, type, "__call__").flatMap(({ parent }) => parent ?? []);
  const bases = listOutsideBases(project, type);
  // A Python value that cannot be called is the class, as with `kind: type[Cart]`.
  if (project.family === "python" && methods.length === 0 && bases.length === 0) return asType(type);
  const functions = bases.flatMap((each) => (each.kind === "function" ? each.node : []));
  return orUnknown([...methods, ...functions].flatMap((each) => inferResult(project, each)));
}

function inferLoadedModule(project: ReferenceProject, specifier: string, call: Node): Inferred[] {
  const module = findModule(project, specifier, project.sourceOf(call).file);
  if (!module) return specifier.startsWith(".") ? UNKNOWN : [{ kind: "foreign", isOfLibrary: true }];
  const exported = call.text.startsWith("require") && resolveExport(project, module.files, "default");
  return [{ kind: "module", module }, ...(exported ? inferMeaning(project, exported) : [])];
}

const ANY_FUNCTION = /function|^(?:method_definition|lambda|func_literal)$/;

/** What a function returns: its declared type, or else the types of its `return` statements. */
export function inferResult(project: ReferenceProject, routine: Node): Inferred[] {
  const declared = findField(routine, "return_type", "result");
  if (declared) return orUnknown(inferType(project, declared));
  const body = findField(routine, "body");
  if (!body || body.descendantsOfType(["yield", "yield_expression"]).length > 0) return UNKNOWN;
  if (!body.type.endsWith("block")) return inferType(project, body);
  const returns = body
    .descendantsOfType("return_statement")
    .filter((each) => findAncestor(each, ANY_FUNCTION)?.id === routine.id);
  return orUnknown(returns.flatMap(listParts).flatMap((value) => inferType(project, value)));
}
