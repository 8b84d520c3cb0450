// Follows a type parameter in the two places where that takes no solving: an alias that wraps its argument, as
// `type Draft<T> = Partial<T>` does, and a function that returns what it is given, as `first<T>(items: T[]): T` does.

import type { Node } from "web-tree-sitter";
import { HOLDER, LIST, makeList, selectItems } from "./collections";
import { inferType, joinIntersection } from "./infer";
import { listParameters } from "./infer-declared";
import { type Inferred, UNKNOWN } from "./meaning";
import { includesNode } from "./members";
import { findDeclarer, findField, findLastName, listParts } from "./name-roles";
import type { ReferenceProject } from "./project";
import { resolveName } from "./resolve";

/** What each type parameter stands for, by its name. */
type Arguments = ReadonlyMap<string, Inferred[]>;

const listTypeParameters = (declarer: Node | null | undefined): string[] =>
  listParts(findField(declarer, "type_parameters")).flatMap((each) => findField(each, "name")?.text ?? []);

/** Infers `Draft<Cart>`, if the head names a generic alias. `open` are the aliases that this stands within. */
export function inferGenericAlias(
  project: ReferenceProject,
  head: Node,
  inferGiven: () => Inferred[][],
  open: readonly Node[] = [],
): Inferred[] | undefined {
  const name = project.family === "javascript" ? findLastName(head) : undefined;
  const [declaration, ...others] = name ? resolveName(project, name).declarations : [];
  const alias = declaration && others.length === 0 ? findDeclarer(declaration) : undefined;
  const value = alias?.type === "type_alias_declaration" ? findField(alias, "value") : undefined;
  if (!alias || !value) return undefined;
  if (includesNode(open, alias) || open.length >= MOST_ALIASES) return UNKNOWN;
  const names = listTypeParameters(alias);
  const given = new Map(inferGiven().map((types, at) => [names[at] ?? "", types]));
  return [...new Set(substitute(project, value, given, [...open, alias]))];
}

/** Each alias within another multiplies the work. */
const MOST_ALIASES = 4;

/** Infers a call of a generic function by its type arguments, or else by the values that have a parameter's type. */
export function inferGenericResult(project: ReferenceProject, routine: Node, call: Node): Inferred[] | undefined {
  const result = findField(routine, "return_type")?.firstNamedChild;
  const names = listTypeParameters(routine);
  if (!result || names.length === 0 || project.family !== "javascript") return undefined;
  const written = listParts(findField(call, "type_arguments"));
  const inferArgument = (name: string, at: number) =>
    written[at] ? inferType(project, written[at]) : inferFromValues(project, routine, call, name);
  // Where nothing is known of an argument, the parameter's constraint says more.
  const given = names
    .map((name, at) => [name, inferArgument(name, at)] as const)
    .filter(([, types]) => types.some(({ kind }) => kind !== "unknown"));
  return given.length > 0 ? substitute(project, result, new Map(given), []) : undefined;
}

/** The types of the values that are passed as `T` or as `T[]`. */
function inferFromValues(project: ReferenceProject, routine: Node, call: Node, name: string): Inferred[] {
  const values = listParts(findField(call, "arguments"));
  return listParameters(routine).flatMap((parameter, at) => {
    const [value, written] = [values[at], findField(parameter, "type")?.firstNamedChild];
    const item = written && findItemType(written);
    if (!value || !written) return [];
    // A callback is mostly given a `T`, and decides nothing.
    if ((item ?? written).text !== name)
      return written.type !== "function_type" && written.text.split(/\W+/).includes(name) ? UNKNOWN : [];
    if (findField(parameter, "pattern")?.type === "rest_pattern")
      return values.slice(at).flatMap((each) => inferType(project, each));
    return item ? selectItems(project, inferType(project, value)) : inferType(project, value);
  });
}

/** A type parameter that is bound to a class from outside may stand for one of the project's below it. */
export const widenBound = (bound: Inferred[]): Inferred[] =>
  bound.map((each) =>
    each.kind === "foreign" || each.kind === "derived" ? { ...each, kind: "derived", mayBeOwn: true } : each,
  );

/** The `T` of `T[]` or `Array<T>`. */
function findItemType(written: Node): Node | undefined {
  const [first, second] = listParts(written);
  if (written.type === "readonly_type") return first && findItemType(first);
  if (written.type === "array_type") return first;
  return written.type === "generic_type" && LIST.test(first?.text ?? "") ? listParts(second)[0] : undefined;
}

function joinsParameters(project: ReferenceProject, written: Node): boolean {
  if (written.type === "intersection_type") return listParts(written).every((part) => joinsParameters(project, part));
  const isName = written.type === "type_identifier";
  return isName && resolveName(project, written).declarations[0]?.parent?.type === "type_parameter";
}

function substitute(project: ReferenceProject, written: Node, given: Arguments, open: readonly Node[]): Inferred[] {
  const infer = (part: Node) => substitute(project, part, given, open);
  const parts = listParts(written);
  const item = findItemType(written);
  if (item) return makeList(infer(item));
  if (/^(?:union|parenthesized)_type$/.test(written.type)) return parts.flatMap(infer);
  // In `A & B`, either value may bring a member, so a side that is not known still counts.
  if (written.type === "intersection_type")
    return joinsParameters(project, written) ? parts.flatMap(infer) : joinIntersection(parts.map(infer));
  const [head, list] = written.type === "generic_type" ? parts : [];
  const [first] = listParts(list);
  if (!head || !first) return given.get(written.text) ?? inferType(project, written);
  if (HOLDER.test(head.text)) return infer(first);
  return inferGenericAlias(project, head, () => listParts(list).map(infer), open) ?? inferType(project, written);
}
