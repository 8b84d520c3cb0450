// Finds the mentions of a name in one file, with what that file alone can tell of each: the import or variable that it
// stands for, and the type before its dot.

import type { Node, Tree } from "web-tree-sitter";
import type { Span } from "../../parse/symbol";
import {
  findDeclarer,
  findReceiver,
  findVariableScope,
  type ImportedName,
  isCalled,
  isDefinition,
  isKeyOrLabel,
  isName,
  readAlias,
  readImport,
} from "./name-roles";

/** A name, with the import or the variable that gives it its meaning there. */
export interface BoundName {
  readonly name: string;
  readonly offset: number;
  readonly imported?: ImportedName | undefined;
  readonly variableLine?: number | undefined;
}

/** What stands before the dot. `value` has a known type, and `name` may be a type, a module or any variable. */
export type Receiver =
  | { readonly kind: "self" | "super" | "unknown" }
  | ({ readonly kind: "value" | "name"; readonly module?: BoundName } & BoundName);

export interface Mention extends BoundName {
  readonly line: number;
  readonly isCall: boolean;
  readonly receiver?: Receiver | undefined;
  /** The name that this one takes in `a as b`. */
  readonly alias?: string | undefined;
}

/** An import or a variable, and the part of the file that sees it. */
interface Binding {
  readonly node: Node;
  readonly scope: Node;
  readonly declarer?: Node;
  readonly imported?: ImportedName;
}

const WORD = /[\p{L}\p{N}_$]+/gu;
/** In these languages a variable is seen in its whole function, not only in its block. */
const FUNCTION_SCOPED = new Set(["python", "ruby", "php"]);
/** In these languages a variable never hides a method of the same name. */
const CALLS_ARE_APART = new Set(["java", "php", "bash"]);

/** The uses of one name, or of every name in some spans. Declarations, comments and strings are left out. */
export function findMentions(tree: Tree, text: string, language: string, wanted: string | readonly Span[]): Mention[] {
  const root = tree.rootNode;
  const known = new Map<string, Binding[]>();

  function nameAt(offset: number, word: string): Node[] {
    const node = root.descendantForIndex(offset, offset + word.length);
    return node && isName(node, word) ? [node] : [];
  }

  function named(word: string): Node[] {
    const nodes: Node[] = [];
    for (let at = text.indexOf(word); word && at >= 0; at = text.indexOf(word, at + word.length)) {
      if (!/\w/.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""))) nodes.push(...nameAt(at, word));
    }
    return nodes;
  }

  function findBindings(word: string): Binding[] {
    const bindings =
      known.get(word) ??
      named(word).flatMap((node): Binding[] => {
        const imported = readImport(node);
        if (imported) return imported.isPassing ? [] : [{ node, scope: root, imported }];
        const declarer = findDeclarer(node);
        if (!declarer || isDefinition(declarer)) return [];
        return [{ node, declarer, scope: findVariableScope(declarer, !FUNCTION_SCOPED.has(language)) }];
      });
    known.set(word, bindings);
    return bindings;
  }

  /**
   * Finds the binding that a word has at an offset: the innermost, and of those in one scope, the last before the use.
   */
  function bindingAt(word: string, offset: number, admits = ({ node }: Binding) => !isKeyOrLabel(node)) {
    const visible = findBindings(word)
      .filter((binding) => binding.scope.startIndex <= offset && offset < binding.scope.endIndex && admits(binding))
      .sort((a, b) => a.scope.startIndex - b.scope.startIndex);
    const innermost = visible.filter(({ scope }) => scope.id === visible.at(-1)?.scope.id);
    return innermost.findLast(({ node }) => node.startIndex <= offset) ?? innermost[0];
  }

  function bound(name: string, offset: number): BoundName {
    const binding = bindingAt(name, offset);
    const variableLine = binding?.declarer && binding.node.startPosition.row + 1;
    return { name, offset, imported: binding?.imported, variableLine };
  }

  /**
   * Says what stands before a dot. In `cart.total()` after `const cart = new Cart()`, it is a value of the type `Cart`.
   */
  function describe(receiver: Node): Receiver {
    const offset = receiver.startIndex;
    if (/^(?:\$?this|self|Self|cls|static)$/.test(receiver.text)) return { kind: "self" };
    if (/^(?:super(?:\(\))?|parent::)$/.test(receiver.text)) return { kind: "super" };
    const [, self, path = ""] = /^(this\.)?((?:[\w$]+(?:::|\.))*[\w$]+)!?$/.exec(receiver.text) ?? [];
    const binding = bindingAt(path, offset, self ? ({ node }) => isKeyOrLabel(node) : undefined);
    const type = binding?.declarer ? inferDeclaredType(binding.node, binding.declarer) : inferValueType(receiver);
    const [name, module] = (type ?? (self ? "" : path)).split(/::|\./).reverse();
    if (!name) return { kind: "unknown" };
    const kind = type ? "value" : "name";
    return module ? { kind, name, offset, module: bound(module, offset) } : { kind, ...bound(name, offset) };
  }

  function mention(node: Node): Mention[] {
    const { text: name, startIndex: offset } = node;
    const place = { name, offset, line: node.startPosition.row + 1, isCall: false };
    const imported = readImport(node);
    if (imported) return [{ ...place, imported, alias: imported.alias }];
    const receiver = findReceiver(node);
    if (!receiver && (isKeyOrLabel(node) || findDeclarer(node))) return [];
    const isCall = isCalled(node);
    if (receiver) return [{ ...place, isCall, receiver: describe(receiver) }];
    const { original = name, alias } = node.parent?.type === "export_specifier" ? readAlias(node) : {};
    const meaning = bound(original, offset);
    const isHidden = !(isCall && CALLS_ARE_APART.has(language));
    return [{ ...place, ...meaning, variableLine: isHidden ? meaning.variableLine : undefined, isCall, alias }];
  }

  if (typeof wanted === "string") return named(wanted).flatMap(mention);
  return wanted
    .flatMap(([start, end]) =>
      [...text.slice(start, end).matchAll(WORD)].flatMap((word) => nameAt(start + word.index, word[0])),
    )
    .flatMap(mention);
}

/** The words and marks of a type that do not change whose methods it has. */
const NOISE = /\b(?:const|mut|dyn|impl|struct|readonly|null|undefined|None)\b|'\w+\s|[\s&*?"']|^:/g;
/** A type that passes calls on to what it holds, such as `Arc<Cart>` or `Optional[Cart]`. */
const HOLDER = /^(?:\w+(?:::|\.))*(?:Arc|Rc|Box|Pin|Optional|Readonly|Partial|unique_ptr|shared_ptr)[<[](.*)[>\]]$/;
const UNTYPED = /^(?:any|Any|unknown|object|Object|var|auto|dynamic|Self|this)$/;

/** Reduces a written type to its name: `&mut Arc<Cart>` and `Cart | null` give `Cart`. */
function parseTypeName(written: string): string | undefined {
  const type = written.replace(NOISE, "").replace(/^\|+|\|+$/g, "");
  const held = HOLDER.exec(type)?.[1];
  if (held) return parseTypeName(held);
  if (/^[^|]*\[\]$/.test(type)) return "Array";
  const name = /^((?:\w+(?:::|\.))*[\w$]+)(?:<[^|]*>|\[[^|]*\])?$/.exec(type)?.[1];
  return name && !UNTYPED.test(name) ? name : undefined;
}

/**
 * Gives the type of `new Cart()`, `Cart()`, `Cart::new()`, `&Cart{}` or `x as Cart`. Any literal counts as the built-in
 * `Array`.
 */
function inferValueType(value: Node | null): string | undefined {
  if (!value) return undefined;
  if (/^(?:array|list|string|template_string|regex|dictionary)$/.test(value.type)) return "Array";
  if (/^(?:parenthesized_expression|unary_expression|expression_list)$/.test(value.type))
    return value.namedChildCount === 1 ? inferValueType(value.firstNamedChild) : undefined;
  if (value.type === "as_expression") return parseTypeName(value.lastChild?.text ?? "");
  if (/^(?:new|object_creation|struct)_expression$|^composite_literal$/.test(value.type))
    return parseTypeName(value.firstNamedChild?.text ?? "");
  const callee = /^call(?:_expression)?$/.test(value.type) ? value.childForFieldName("function")?.text : undefined;
  return /^((?:\w+::)*[A-Z]\w*)(?:::new)?$/.exec(callee ?? "")?.[1];
}

/** Gives a variable's type from its annotation, or else from its value. */
function inferDeclaredType(name: Node, declarer: Node): string | undefined {
  // A part of a pattern does not have the type of the whole.
  if (/pattern/.test(name.type + name.parent?.type) || /^for|^range/.test(declarer.type)) return undefined;
  const typed = /declarator$/.test(declarer.type) && !declarer.childForFieldName("type") ? declarer.parent : declarer;
  const written = typed?.childForFieldName("type")?.text;
  const value = declarer.childForFieldName("value") ?? declarer.lastNamedChild;
  return (written && parseTypeName(written)) || inferValueType(value);
}
