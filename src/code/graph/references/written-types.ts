// Reads the types that are only text to the parser: Python's quoted ones, and those of a language with no rules here.

import type { Node } from "web-tree-sitter";
import { inferMeaning, inferMember, orUnknown } from "./infer";
import { type Inferred, UNKNOWN } from "./meaning";
import { findSelfTypes } from "./members";
import { fills, findAncestor, findField, findLastName } from "./name-roles";
import type { ReferenceProject } from "./project";
import { resolveWord } from "./resolve";

export const isGenericName = (node: Node) =>
  /^(?:\p{Lu}\p{Ll}|(?:list|dict|set|frozenset|tuple|type|deque|defaultdict)$)/u.test(findLastName(node)?.text ?? "");

/** Whether a Python string stands for a type, as in `cart: "Cart"`, `List["Cart"]` and `cast("Cart", value)`. */
export function isQuotedType(string: Node): boolean {
  let node = string;
  while (
    node.parent &&
    /^(?:list|tuple|binary_operator|union_type|parenthesized_expression|type)$/.test(node.parent.type)
  )
    node = node.parent;
  const { parent } = node;
  const generic =
    parent?.type === "type_parameter"
      ? parent.previousNamedSibling
      : parent?.type === "subscript" && findField(parent, "value");
  if (generic) {
    const isFirst = node.previousSibling?.type === "[";
    return (
      isGenericName(generic) &&
      !/\bLiteral$/.test(generic.text) &&
      (isFirst || !/\bAnnotated$/.test(generic.text)) &&
      (parent?.type !== "subscript" || TYPING.test(generic.text) || Boolean(findAncestor(node, /^type$/)))
    );
  }
  if (
    node.type === "type" ||
    (parent?.type === "assignment" && /TypeAlias$/.test(findField(parent, "type")?.text ?? ""))
  )
    return true;
  const callee = findField(findAncestor(node, /^call$/), "function")?.text ?? "";
  if (parent?.type === "keyword_argument") return /\bTypeVar$/.test(callee) && fills(node, "value");
  return parent?.type === "argument_list" && /\bcast$/.test(callee) && !node.previousNamedSibling;
}

/** Outside an annotation, `Colors["Red"]` may as well be a lookup. */
const TYPING =
  /\b(?:Optional|Union|List|Dict|Set|Tuple|Type|Callable|Sequence|Iterable|Iterator|Mapping|list|dict|set|tuple|type)$/;

/** The words and marks of a type that do not change whose methods it has. */
const NOISE = /\b(?:const|mut|dyn|impl|struct|None)\b|'\w+\s|[\s&*?"']/g;
const OPTIONAL = /^(?:\w+\.)?(?:Optional|Type|type)\[(.*)\]$/;

/** Infers a type from its text, as if that stood at a node. */
export function inferWrittenName(project: ReferenceProject, written: string, at: Node): Inferred[] {
  const type = written.replace(NOISE, "").replace(/^\|+|\|+$/g, "");
  const path = /^((?:\w+(?:::|\.))*\w+)(?:<[^|]*>|\[[^|]*\])?$/.exec(OPTIONAL.exec(type)?.[1] ?? type)?.[1];
  const [first, ...members] = path?.split(/::|\./) ?? [];
  if (!first) return UNKNOWN;
  const types = members.reduce(
    (holder, word) => inferMember(project, holder, word),
    inferMeaning(project, resolveWord(project, first, at)),
  );
  return types.every(({ kind }) => kind === "type")
    ? types
    : first === "Self"
      ? orUnknown(findSelfTypes(project, at))
      : UNKNOWN;
}
