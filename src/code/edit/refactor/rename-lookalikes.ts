// Tells which of a renamed member's namesakes may have to keep one name with it, though no declaration ties them.

import type { Node } from "web-tree-sitter";
import { inferExpected } from "../../graph/references/infer-declared";
import {
  findMember,
  findOwner,
  includesNode,
  isInterface,
  listBodyParts,
  listLineage,
  listOutsideBases,
  listOwnMembers,
  listTypeNodes,
} from "../../graph/references/members";
import { findField, findReceiver, listDecorators, listParts } from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";

/** TypeScript's interfaces and Python's protocols are satisfied by whatever has their members. */
export function mayHaveToFit(
  project: ReferenceProject,
  namesake: Node,
  renamed: Node,
  owners: readonly Node[],
): boolean {
  const type = findOwner(project, namesake);
  if (!type || findReceiver(namesake)) return false;
  const kinds = [namesake, renamed].map(classifyMember);
  if (kinds.includes("function") && kinds.includes("plain")) return false;
  // Go converts one struct to another only if their fields have the same names.
  if (project.family === "go")
    return type.type === "struct_type" && owners.some((owner) => describeFields(owner) === describeFields(type));
  const isKeyed = type.type === "object" && owners.some((owner) => isTakenByKeys(project, owner));
  if (
    isKeyed &&
    listLineage(project, type).every(
      (each, at) => at === 0 || listOwnMembers(project, each, namesake.text).length === 0,
    )
  )
    return true;
  if (type.type === "object")
    return (
      listLineage(project, type)
        .slice(1)
        .every((base) => listOwnMembers(project, base, namesake.text).length === 0) &&
      listTypeNodes(inferExpected(project, type)).every((base) => isAboveOwner(project, base, owners)) &&
      listOutsideBases(project, type).every(({ kind }) => kind === "derived") &&
      !isDescriptor(type) &&
      (owners.some(isInterface) || (owners.length > 0 && isCompoundName(namesake.text)))
    );
  // A class that extends a value, such as `self.Base`, may extend any of them.
  const mayOverride = /class/.test(type.type) && listOutsideBases(project, type).some(({ kind }) => kind === "unknown");
  if (mayOverride && owners.some((owner) => /class/.test(owner.type))) return true;
  return owners.some((owner) => resembles(project, type, owner) || resembles(project, owner, type));
}

/** Whether a type has a member of each name that an interface demands. */
export function satisfies(project: ReferenceProject, type: Node, face: Node): boolean {
  const demanded = listMemberNames(project, face).filter((name) => name.nextSibling?.type !== "?");
  // A library's type that it embeds may bring the rest.
  const hasOutsideBase = listOutsideBases(project, type).some((each) => each.kind === "foreign" && each.isOfLibrary);
  return hasOutsideBase || demanded.every(({ text }) => findMember(project, type, text).length > 0);
}

const listMemberNames = (project: ReferenceProject, face: Node) =>
  listBodyParts(project, face).flatMap((member) => findField(findField(member, "definition") ?? member, "name") ?? []);

/** Any type satisfies an interface of optional members, so a class is taken to mean one only if it has half of them. */
function resembles(project: ReferenceProject, type: Node, face: Node): boolean {
  if (!isInterface(face)) return hasAbstractMethodsOf(project, type, face);
  if (!satisfies(project, type, face)) return false;
  const names = listMemberNames(project, face);
  const shared = names.filter(({ text }) => findMember(project, type, text).length > 0);
  return isInterface(type) || names.some((name) => name.nextSibling?.type !== "?") || 2 * shared.length >= names.length;
}

/** A Python class may stand in for an abstract one that it does not extend. One method in common shows nothing. */
function hasAbstractMethodsOf(project: ReferenceProject, type: Node, base: Node): boolean {
  const demanded = listMemberNames(project, base).filter(
    ({ parent }) => parent && listDecorators(parent).some(({ text }) => text.endsWith("abstractmethod")),
  );
  return demanded.length > 1 && demanded.every(({ text }) => findMember(project, type, text).length > 0);
}

/** Whether a member is surely a function, or surely a number, a string or a boolean. */
function classifyMember({ parent, previousSibling }: Node): "function" | "plain" | undefined {
  if (/^[gs]et$/.test(previousSibling?.type ?? "")) return undefined;
  const written = findField(parent, "type")?.firstNamedChild;
  if (/^method_/.test(parent?.type ?? "") || written?.type === "function_type") return "function";
  return /^(?:number|string|boolean)$/.test(written?.text ?? "") ? "plain" : undefined;
}

/** Where a base type is expected, as for `Options extends Base`, a literal may be meant as any type below it. */
const isAboveOwner = (project: ReferenceProject, base: Node, owners: readonly Node[]) =>
  owners.some((owner) => includesNode(listLineage(project, owner), base));

const isDescriptor = ({ parent }: Node) =>
  /^(?:Object|Reflect)\.defineProperty$/.test(findField(parent?.parent, "function")?.text ?? "");

/** Whether the project says `keyof Cart`, by which strings and the keys of other types depend on a type's names. */
export function isTakenByKeys(project: ReferenceProject, type: Node): boolean {
  const name = (findField(type, "name") ?? findField(type.parent, "name"))?.text;
  if (project.family !== "javascript" || !name) return false;
  const listKeyed = (file: string) => [...project.text(file).matchAll(/\bkeyof\s+(?:typeof\s+)?([\w$]+)/g)];
  return project.index
    .filesWith(name)
    .some((file) => project.covers(file) && listKeyed(file).some(([, keyed]) => keyed === name));
}

const describeFields = (struct: Node) =>
  listParts(struct.firstNamedChild)
    .flatMap((field) => field.childrenForFieldName("name").map(({ text }) => text))
    .join();

/** Whether a name has several words, as `addCoupon` and `add_coupon` have. Two types seldom share one by chance. */
export const isCompoundName = (name: string) => /[\p{Ll}\d]\p{Lu}|\p{Lu}{2}\p{Ll}|[^_]_[^_]/u.test(name);
