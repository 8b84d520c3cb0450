// Follows a type parameter in the two places where that takes no solving: an alias that wraps its argument, as
// `type Draft<T> = Partial<T>` does, and a function that returns what it is given, as `first<T>(items: T[]): T` does.

import type { Node } from "web-tree-sitter";
import { HOLDER, LIST, makeList, selectItems } from "./collections";
import { inferType, joinIntersection } from "./infer";
import { listParameters } from "./infer-declared";
import type { Inferred } from "./meaning";
import { findDeclarer, findField, findLastName, listParts } from "./name-roles";
import type { ReferenceProject } from "./project";
import { resolveName } from "./resolve";

/** What each type parameter stands for, by its name. */
type Arguments = ReadonlyMap<string, Inferred[]>;

const listTypeParameters = (declarer: Node | null | undefined): string[] =>
  listParts(findField(declarer, "type_parameters")).flatMap((each) => findField(each, "name")?.text ?? []);

/** Aliases may name each other in a circle. */
const MOST_ALIASES = 4;

/** Infers `Draft<Cart>`, if the head names a generic alias. */
export function inferGenericAlias(
  project: ReferenceProject,
  head: Node,
  inferGiven: () => Inferred[][],
  depth = 0,
): Inferred[] | undefined {
  const name = project.family === "javascript" && depth < MOST_ALIASES ? findLastName(head) : undefined;
  const [declaration, ...others] = name ? resolveName(project, name).declarations : [];
  const alias = declaration && others.length === 0 ? findDeclarer(declaration) : undefined;
  const value = alias?.type === "type_alias_declaration" ? findField(alias, "value") : undefined;
  if (!value) return undefined;
  const names = listTypeParameters(alias);
  return substitute(project, value, new Map(inferGiven().map((types, at) => [names[at] ?? "", types])), depth + 1);
}

/** Infers a call of a generic function whose result is written with the type of a parameter, or of its items. */
export function inferGenericResult(
  project: ReferenceProject,
  routine: Node,
  values: readonly Node[],
): Inferred[] | undefined {
  const result = findField(routine, "return_type")?.firstNamedChild;
  const names = listTypeParameters(routine);
  if (!result || names.length === 0 || project.family !== "javascript") return undefined;
  const given = new Map<string, Inferred[]>();
  for (const [at, parameter] of listParameters(routine).entries()) {
    const [value, written] = [values[at], findField(parameter, "type")?.firstNamedChild];
    const item = written && findItemType(written);
    const name = (item ?? written)?.text ?? "";
    if (!value || !names.includes(name) || findField(parameter, "pattern")?.type === "rest_pattern") continue;
    const types = item ? selectItems(project, inferType(project, value)) : inferType(project, value);
    // Where the argument's type is not known, the parameter's constraint says more.
    if (!given.has(name) && types.length > 0 && types.every(({ kind }) => kind !== "unknown")) given.set(name, types);
  }
  return given.size > 0 ? substitute(project, result, given, 0) : undefined;
}

/** The `T` of `T[]` or `Array<T>`. */
function findItemType(written: Node): Node | undefined {
  const [first, second] = listParts(written);
  if (written.type === "readonly_type") return first && findItemType(first);
  if (written.type === "array_type") return first;
  return written.type === "generic_type" && LIST.test(first?.text ?? "") ? listParts(second)[0] : undefined;
}

function substitute(project: ReferenceProject, written: Node, given: Arguments, depth: number): Inferred[] {
  const infer = (part: Node) => substitute(project, part, given, depth);
  const parts = listParts(written);
  const item = findItemType(written);
  if (item) return makeList(infer(item));
  if (/^(?:union|parenthesized)_type$/.test(written.type)) return parts.flatMap(infer);
  if (written.type === "intersection_type") return joinIntersection(parts.map(infer));
  const [head, list] = written.type === "generic_type" ? parts : [];
  const [first] = listParts(list);
  if (!head || !first) return given.get(written.text) ?? inferType(project, written);
  if (HOLDER.test(head.text)) return infer(first);
  return inferGenericAlias(project, head, () => listParts(list).map(infer), depth) ?? inferType(project, written);
}
