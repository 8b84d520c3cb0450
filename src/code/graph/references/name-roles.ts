// Tells what a name does where it stands in a syntax tree: it is called, declared, imported or a member. The grammars
// name their nodes alike, so one set of patterns serves every language.

// What a name does where it stands. Grammars name their nodes alike, so patterns serve every language.
import type { Node } from "web-tree-sitter";

const NAME = /identifier(?:_pattern)?$|^(?:name|constant|word|variable_name)$/;
const ACCESSOR = /^(?:\??\.|\??->|::|&\.|optional_chain)$/;
/** Adds type arguments or punctuation to a name, and nothing else. */
const WRAPPER = /^(?:generic_(?:name|function|type)|template_(?:function|method)|navigation_suffix|command_name)$/;
const CALL = /call|invocation|new_expression|creation_expression|^command$|^decorator$|^jsx_(?:opening|self_closing)/;
const PATTERN =
  /pattern$|^(?:pattern|expression|variable)_list$|^(?:pointer|array|reference)_declarator$|^variable_name$/;
const DECLARER = /param|decla|definition$|_item$|_spec$|signature$|^(?:class|method|module|function_expression)$/;
const BINDER = /^(?:for_|enhanced_for|foreach|range_clause|catch_|arrow_function|lambda_expression|assignment$)/;
const DEFINITION =
  /function|method|class|interface|struct|enum|trait|module|constructor|^mod_|^type_(?:alias|spec|item)/;
const SCOPE =
  /block$|body$|^compound_statement$|for\w*_(?:statement|expression|loop)$|^(?:catch_clause|(?:lambda|closure)_(?:expression|literal)|func_literal)$/;
const ROUTINE =
  /(?:function|method|constructor|class|interface|type_alias)(?!_(?:call|invocation|\w*param))|signature$|_type$|^(?:impl|struct)_item/;
const IMPORT =
  /^(?:import_(?:\w+_)?(?:statement|declaration|header)|import|(?:namespace_)?use_declaration|using_directive)$/;

const field = (node: Node, ...names: string[]) => names.map((name) => node.childForFieldName(name)).find(Boolean);
const fills = (node: Node, ...names: string[]) =>
  names.some((name) => node.parent?.childrenForFieldName(name).some((child) => child?.id === node.id));

/** Whether the node is this word as an identifier, and not a word of a comment or a string. */
export const isName = (node: Node, word: string) => node.text === word && NAME.test(node.type);

/**
 * Whether a name is like the `size` of `{ size: 1 }` or `f(size=1)`, which never means the `size` in the scope around
 * it.
 */
export const isKeyOrLabel = (node: Node) =>
  /^(?:(?:private_)?property|field|statement)_identifier$/.test(node.type) ||
  (/^(?:keyword_)?argument$/.test(node.parent?.type ?? "") && fills(node, "name"));

function climbWrappers(node: Node): Node {
  const { parent } = node;
  return parent && WRAPPER.test(parent.type) && parent.firstNamedChild?.id === node.id ? climbWrappers(parent) : node;
}

/** Finds the `cart` of `cart.total`, given `total`. */
export function findReceiver(name: Node): Node | undefined {
  const node = climbWrappers(name);
  if (node.type === "navigation_suffix") return node.previousSibling ?? undefined;
  const before = node.previousSibling;
  const isMember = ACCESSOR.test(before?.type ?? "") || node.parent?.type === "method_index_expression";
  return (isMember && before?.previousSibling) || undefined;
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
  let node = name;
  for (; node.parent && PATTERN.test(node.parent.type); node = node.parent) {
    if (fills(node, "right", "key", "type", "size")) return undefined;
  }
  const { parent } = node;
  if (!parent || !(DECLARER.test(parent.type) || BINDER.test(parent.type))) return undefined;
  const isListed =
    /parameters$|^(?:(?:typed_)?parameter|variable_declaration)$/.test(parent.type) && !fills(node, "type");
  return isListed || fills(node, "name", "pattern", "declarator", "left", "parameter", "property") ? parent : undefined;
}

/** Whether a declarer declares a function or a type, which the index knows, and not a variable. */
export const isDefinition = (declarer: Node) => DEFINITION.test(declarer.type) && !/^arrow|param/.test(declarer.type);

/** Finds the node within which a variable can be seen: its block or, without block scope, its function. */
export function findVariableScope(declarer: Node, hasBlockScope: boolean): Node {
  const inner = hasBlockScope ? SCOPE : /^lambda$|comprehension$/;
  let node = declarer;
  while (node.parent && !ROUTINE.test(node.type) && !inner.test(node.type)) node = node.parent;
  // C's parameters stand in a declarator, beside the body.
  while (node.parent && node.type.endsWith("declarator")) node = node.parent;
  return node;
}

export interface ImportedName {
  /** The statement, as 1-based lines. */
  readonly firstLine: number;
  readonly lastLine: number;
  /** The name at the other end: `default`, or `*` for the whole module. */
  readonly original: string;
  readonly alias?: string;
  /** The statement names nothing in this file: it hands the name on, or gives it another. */
  readonly isPassing: boolean;
}

/** What an import, a re-export or a `require` says of a name in it. */
export function readImport(name: Node): ImportedName | undefined {
  let statement = name.parent;
  while (
    statement &&
    /import|export_[csn]|namespace_export|use_|scoped_|dotted_|qualified_|pattern$/.test(statement.type)
  ) {
    if (IMPORT.test(statement.type) || statement.type === "export_statement") break;
    statement = statement.parent;
  }
  if (!statement) return undefined;
  const isExport = statement.type === "export_statement" && field(statement, "source") !== undefined;
  const required = /^(?:await\s+import|require)\s*\([^()]*\)(?:\.(\w+))?$/.exec(
    statement.type === "variable_declarator" ? (field(statement, "value")?.text ?? "") : "",
  );
  if (!isExport && !required && !IMPORT.test(statement.type)) return undefined;
  const { original, alias } = readAlias(name);
  const whole = /^(?:import_clause|import_require_clause|variable_declarator)$/.test(name.parent?.type ?? "");
  return {
    firstLine: statement.startPosition.row + 1,
    lastLine: statement.endPosition.row + 1,
    original: whole ? (required?.[1] ?? "default") : (original ?? name.text),
    ...(alias && { alias }),
    isPassing: isExport || alias !== undefined,
  };
}

/** In `a as b`, `a` has an alias and `b` has an original. */
export function readAlias(name: Node): { original?: string; alias?: string } {
  const isLast = /^(?:dotted_name|scoped_identifier)$/.test(name.parent?.type ?? "") && !name.nextSibling;
  const node = (isLast && name.parent) || name;
  const links = (link: Node | null) =>
    link?.type === "as" || (link?.type === ":" && node.parent?.type === "pair_pattern");
  if (links(node.previousSibling)) return { original: lastWord(node.previousSibling?.previousSibling?.text ?? "") };
  return links(node.nextSibling) ? { alias: node.nextSibling?.nextSibling?.text ?? "" } : {};
}

const lastWord = (path: string) => path.split(/[.:\\]/).at(-1) ?? path;
