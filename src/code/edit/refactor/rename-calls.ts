// Tells Python methods of one name apart by whether they can take a call's arguments.

import type { Node } from "web-tree-sitter";
import { findField, listDecorators, listParts } from "../../graph/references/name-roles";

/** These leave a method's parameters as they are written. */
const KEEPS_PARAMETERS = /^@(?:\w+\.)?(?:abstractmethod|override|final|overload|classmethod|staticmethod)$/;

/** Whether the call of `value.name(…)` would surely fail if the name meant this declaration. */
export function cannotTakeCall(declaration: Node, name: Node): boolean {
  const method = declaration.parent;
  const call = name.parent?.parent;
  const list =
    call?.type === "call" && findField(call, "function")?.id === name.parent?.id && findField(call, "arguments");
  if (!list || method?.type !== "function_definition") return false;
  const decorators = listDecorators(method).map(({ text }) => text);
  if (!decorators.every((text) => KEEPS_PARAMETERS.test(text))) return false;
  const given = list.type === "generator_expression" ? [list] : listParts(list);
  const parameters = listParts(findField(method, "parameters")).filter(({ text }) => text !== "/");
  // The value may be the class, and the first argument then the instance.
  const counts = decorators.includes("@staticmethod") ? [0] : [0, 1];
  return counts.every((implied) => !fits(parameters, given, implied));
}

function fits(parameters: readonly Node[], given: readonly Node[], implied: number): boolean {
  const nameOf = (node: Node) => /\w+/.exec(node.text)?.[0];
  const star = parameters.findIndex(({ text }) => text.startsWith("*"));
  const positional = star < 0 ? parameters : parameters.slice(0, star);
  const keywords = given.filter(({ type }) => type === "keyword_argument").map(nameOf);
  const count = implied + given.filter(({ type }) => !/splat$|^keyword_argument$/.test(type)).length;
  const has = (pattern: RegExp) => parameters.some(({ text }) => pattern.test(text));
  if (count > positional.length && !has(/^\*\w/)) return false;
  if (!has(/^\*\*/) && keywords.some((word) => !parameters.some((each) => nameOf(each) === word))) return false;
  const isMissing = (each: Node, at: number) =>
    (at >= count || at >= positional.length) &&
    !/default/.test(each.type) &&
    !each.text.startsWith("*") &&
    !keywords.includes(nameOf(each));
  return given.some(({ type }) => type.endsWith("splat")) || !parameters.some(isMissing);
}
