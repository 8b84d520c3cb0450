// Finds where a file hands a value over, as an argument, a result or by assignment, and in Go to what.

import type { Node } from "web-tree-sitter";
import { inferType } from "./infer";
import { findAncestor, findField, findLastName, listParts } from "./name-roles";
import type { ReferenceProject } from "./project";
import { resolveName } from "./resolve";
import type { SourceTree } from "./scopes";

const LISTS = ["arguments", "argument_list", "return_statement"];
const PAIRS = [
  "variable_declarator",
  "var_spec",
  "assignment_expression",
  "assignment_statement",
  "assignment",
  "keyed_element",
];

export function listHandedValues({ root }: SourceTree): Node[] {
  const values = root
    .descendantsOfType([...LISTS, ...PAIRS])
    .flatMap((node) => (LISTS.includes(node.type) ? listParts(node) : (findField(node, "value", "right") ?? [])));
  return values.flatMap((node) => (/^(?:expression_list|literal_element)$/.test(node.type) ? listParts(node) : node));
}

export interface Taker {
  /** The type that the project writes for the place. */
  readonly written?: Node | undefined;
  /** Or else the function or the field, from outside the project, that takes the value. */
  readonly outside?: Node | undefined;
  /** Which of the values in its list it is. */
  readonly at: number;
}

/** What takes a value that Go code hands over. */
export function findGoTaker(project: ReferenceProject, value: Node): Taker {
  const list = value.parent;
  const holder = list?.parent;
  const at = listParts(list).findIndex(({ id }) => id === value.id);
  if (list?.type === "argument_list") {
    const callee = findField(holder, "function");
    const [type] = callee ? inferType(project, callee) : [];
    if (type?.kind === "function") return { at, written: selectType(findField(type.node, "parameters"), at) };
    return { at, outside: type?.kind === "foreign" || type?.kind === "derived" ? callee : undefined };
  }
  if (holder?.type === "return_statement") {
    const routine = findAncestor(holder, /^(?:function_declaration|method_declaration|func_literal)$/);
    return { at, written: selectType(findField(routine, "result"), at) };
  }
  if (holder?.type === "var_spec") return { at, written: findField(holder, "type") };
  const target = findLastName(listParts(findField(holder, "left", "key"))[at]);
  const meaning = target && resolveName(project, target);
  if (meaning?.isOfLibrary) return { at, outside: target };
  return { at, written: meaning?.isSure ? findField(meaning.declarations[0]?.parent, "type") : undefined };
}

/** The type at one place of a list of parameters or results. `a, b int` has two places, and `...int` any number. */
function selectType(list: Node | undefined, at: number): Node | undefined {
  if (list?.type !== "parameter_list") return list;
  const places = listParts(list).flatMap((each) =>
    Array.from({ length: each.childrenForFieldName("name").length || 1 }, () => each),
  );
  return findField(places[Math.min(at, places.length - 1)], "type");
}
