// Tells what a name does where it stands in a syntax tree: it is called, declared, a key or a member. The grammars
// name their nodes alike, so one set of patterns serves every language.

import type { Node } from "web-tree-sitter";

const NAME = /^(?!scoped_|nested_|qualified_).*identifier(?:_pattern)?$|^(?:name|constant|word|variable_name)$/;
const ACCESSOR = /^(?:\??\.|\??->|::|&\.|optional_chain)$/;
/** Adds type arguments or punctuation to a name, and nothing else. */
const WRAPPER = /^(?:generic_(?:name|function|type)|template_(?:function|method)|navigation_suffix|command_name)$/;
const CALL = /call|invocation|new_expression|creation_expression|^command$|^decorator$|^jsx_(?:opening|self_closing)/;
const PATTERN =
  /pattern$|^(?:pattern|expression|variable)_list$|^(?:pointer|array|reference)_declarator$|^variable_name$/;
const DECLARER = /param|decla|definition$|_item$|_spec$|signature$|^(?:class|method|module|function_expression)$/;
const BINDER =
  /^(?:for_|enhanced_for|foreach|range_clause|catch_|arrow_function|lambda_expression|(?:assignment|named_expression|(?:type_switch|receive)_statement|mapped_type_clause|type_alias|internal_module|method_elem|generator_function)$)/;
/** These declare only with a keyword or `:=`. Without one, `for (key in table)` assigns to a variable from outside. */
const MAY_ASSIGN = /^(?:for_in_statement|range_clause|receive_statement)$/;
const DEFINITION =
  /function|method|class|interface|struct|enum|trait|module|constructor|^mod_|^type_(?:alias|spec|item)/;

/** The first of these fields that the node has. */
export const findField = (node: Node | null | undefined, ...names: string[]): Node | undefined =>
  names.map((name) => node?.childForFieldName(name)).find(Boolean) ?? undefined;

/** Whether the node is one of these fields of its parent. */
export const fills = (node: Node, ...names: string[]) =>
  names.some((name) => node.parent?.childrenForFieldName(name).some((child) => child?.id === node.id));

/** A node's children that are neither punctuation nor comments. */
export const listParts = (node: Node | null | undefined): Node[] =>
  node?.namedChildren.filter(({ type }) => !type.endsWith("comment")) ?? [];

/** Of a Python function or class. */
export const listDecorators = ({ parent }: Node) =>
  parent?.type === "decorated_definition" ? listParts(parent).slice(0, -1) : [];

/** The nearest node above this one whose type matches. */
export function findAncestor(node: Node, type: RegExp): Node | undefined {
  let above = node.parent;
  while (above && !type.test(above.type)) above = above.parent;
  return above ?? undefined;
}

export const holdsNode = (outer: Node | null | undefined, { tree, startIndex }: Node): boolean =>
  outer?.tree === tree && outer.startIndex <= startIndex && startIndex < outer.endIndex;

/** Whether the node is this word as an identifier, and not a word of a comment or a string. */
export const isName = (node: Node, word = node.text) => NAME.test(node.type) && node.text === word;

/**
 * Whether a name is like the `size` of `{ size: 1 }` or `f(size=1)`, which never means the `size` in the scope around
 * it.
 */
export const isKeyOrLabel = (node: Node) =>
  /^(?:(?:private_)?property|field|statement)_identifier$/.test(node.type) ||
  (/^(?:keyword_)?argument$/.test(node.parent?.type ?? "") && fills(node, "name")) ||
  (node.parent?.type === "keyword_pattern" && !node.previousSibling);

function climbWrappers(node: Node): Node {
  const { parent } = node;
  return parent && WRAPPER.test(parent.type) && parent.firstNamedChild?.id === node.id ? climbWrappers(parent) : node;
}

/** Finds the `cart` of `cart.total`, given `total`. */
export function findReceiver(name: Node): Node | undefined {
  const node = climbWrappers(name);
  if (node.type === "navigation_suffix") return node.previousSibling ?? undefined;
  const before = findNodeBefore(node);
  // An arrow also stands before the result of a function or a lambda.
  const isOfResult = before?.type === "->" && !/field|member/.test(node.parent?.type ?? "");
  const isMember =
    (ACCESSOR.test(before?.type ?? "") && !isOfResult) || node.parent?.type === "method_index_expression";
  return (isMember && before && findNodeBefore(before)) || undefined;
}

/** A chain of calls may have a comment, or Python's backslash, on either side of a dot. */
function findNodeBefore(node: Node): Node | null {
  let before = node.previousSibling;
  while (before?.isExtra) before = before.previousSibling;
  return before;
}

/** The `total` of `total` and of `cart.total`. */
export function findLastName(node: Node | null | undefined): Node | undefined {
  if (!node || isName(node)) return node ?? undefined;
  const last = node.lastNamedChild;
  return last && isName(last) && findReceiver(last) ? last : undefined;
}

export function isCalled(name: Node): boolean {
  const node = climbWrappers(name);
  const { parent, nextSibling: after } = node;
  if (!parent || ACCESSOR.test(after?.type ?? "")) return false;
  // Rust leaves the arguments of a macro unparsed.
  if (parent.type === "token_tree") return after?.text.startsWith("(") ?? false;
  if (CALL.test(parent.type)) return !/^call_(?:sig|suffix)/.test(parent.type) && !fills(node, "argument");
  return findReceiver(name) !== undefined && CALL.test(climbWrappers(parent).parent?.type ?? "") && isCalled(parent);
}

/** The node that declares this name, if the name is not a use. */
export function findDeclarer(name: Node): Node | undefined {
  // Python's `case Cart() as cart`.
  if (name.parent?.type === "as_pattern" && name.type === "identifier" && name.previousSibling?.type === "as")
    return name.parent;
  let node = name;
  for (; node.parent && PATTERN.test(node.parent.type); node = node.parent) {
    if (fills(node, "right", "key", "type", "size")) return undefined;
  }
  const { parent } = node;
  if (!parent) return undefined;
  if (isOddDeclaration(node, parent)) return parent;
  if (!DECLARER.test(parent.type) && !BINDER.test(parent.type)) return undefined;
  if (MAY_ASSIGN.test(parent.type) && !parent.children.some(({ type }) => /^(?::=|const|let|var|using)$/.test(type)))
    return undefined;
  const isListed =
    /parameters$|^(?:(?:typed_)?parameter|variable_declaration)$/.test(parent.type) && !fills(node, "type");
  const fields = ["name", "pattern", "declarator", "left", "parameter", "property", "alias"];
  return isListed || fills(node, ...fields) ? parent : undefined;
}

/** The `file` of `with open() as file`, the `rest` of `case [rest]`, the `T` of `infer T`, and the `A` of `type A = B`. */
function isOddDeclaration(node: Node, parent: Node): boolean {
  if (parent.type === "dotted_name")
    return parent.childCount === 1 && /^(?:case|keyword)_pattern$/.test(parent.parent?.type ?? "");
  if (parent.type === "type") return parent.parent?.type === "type_alias_statement" && fills(parent, "left");
  return parent.type === "as_pattern_target" || (parent.type === "infer_type" && !node.previousNamedSibling);
}

/** Whether a declarer declares a function or a type, which the index knows, and not a variable. */
export const isDefinition = (declarer: Node) => DEFINITION.test(declarer.type) && !/^arrow|param/.test(declarer.type);
