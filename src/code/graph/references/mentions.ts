// What one file says of the names in it.
import type { Node, Tree } from "web-tree-sitter";
import type { Span } from "../../parse/symbol";
import {
  declarerOf,
  type Imported,
  importedBy,
  isCalled,
  isDefinition,
  isLabel,
  isName,
  receiverOf,
  renaming,
  scopeOf,
} from "./syntax";
import { typeOfDeclared, typeOfValue } from "./types";

/** A name, with the import or the variable that gives it its meaning there. */
export interface Name {
  readonly name: string;
  readonly offset: number;
  readonly imported?: Imported | undefined;
  readonly variableLine?: number | undefined;
}

/** What stands before the dot. `value` has a known type, and `name` may be a type, a module or any variable. */
export type Receiver =
  | { readonly kind: "self" | "super" | "unknown" }
  | ({ readonly kind: "value" | "name"; readonly module?: Name } & Name);

export interface Mention extends Name {
  readonly line: number;
  readonly isCall: boolean;
  readonly receiver?: Receiver | undefined;
  /** The name that this one takes in `a as b`. */
  readonly alias?: string | undefined;
}

interface Binding {
  readonly node: Node;
  readonly scope: Node;
  readonly declarer?: Node;
  readonly imported?: Imported;
}

const WORD = /[\p{L}\p{N}_$]+/gu;
const FUNCTION_SCOPED = new Set(["python", "ruby", "php"]);
/** A variable never hides a method of the same name. */
const CALLS_ARE_APART = new Set(["java", "php", "bash"]);

/** The uses of one name, or of every name in some spans. Declarations, comments and strings are left out. */
export function mentionsIn(tree: Tree, text: string, language: string, wanted: string | readonly Span[]): Mention[] {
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

  function bindingsOf(word: string): Binding[] {
    const bindings =
      known.get(word) ??
      named(word).flatMap((node): Binding[] => {
        const imported = importedBy(node);
        if (imported) return imported.isPassing ? [] : [{ node, scope: root, imported }];
        const declarer = declarerOf(node);
        if (!declarer || isDefinition(declarer)) return [];
        return [{ node, declarer, scope: scopeOf(declarer, !FUNCTION_SCOPED.has(language)) }];
      });
    known.set(word, bindings);
    return bindings;
  }

  /** The innermost binding, and of those in one scope, the last before the use. */
  function bindingAt(word: string, offset: number, admits = ({ node }: Binding) => !isLabel(node)) {
    const visible = bindingsOf(word)
      .filter((binding) => binding.scope.startIndex <= offset && offset < binding.scope.endIndex && admits(binding))
      .sort((a, b) => a.scope.startIndex - b.scope.startIndex);
    const innermost = visible.filter(({ scope }) => scope.id === visible.at(-1)?.scope.id);
    return innermost.findLast(({ node }) => node.startIndex <= offset) ?? innermost[0];
  }

  function bound(name: string, offset: number): Name {
    const binding = bindingAt(name, offset);
    const variableLine = binding?.declarer && binding.node.startPosition.row + 1;
    return { name, offset, imported: binding?.imported, variableLine };
  }

  function describe(receiver: Node): Receiver {
    const offset = receiver.startIndex;
    if (/^(?:\$?this|self|Self|cls|static)$/.test(receiver.text)) return { kind: "self" };
    if (/^(?:super(?:\(\))?|parent::)$/.test(receiver.text)) return { kind: "super" };
    const [, self, path = ""] = /^(this\.)?((?:[\w$]+(?:::|\.))*[\w$]+)!?$/.exec(receiver.text) ?? [];
    const binding = bindingAt(path, offset, self ? ({ node }) => isLabel(node) : undefined);
    const type = binding?.declarer ? typeOfDeclared(binding.node, binding.declarer) : typeOfValue(receiver);
    const [name, module] = (type ?? (self ? "" : path)).split(/::|\./).reverse();
    if (!name) return { kind: "unknown" };
    const kind = type ? "value" : "name";
    return module ? { kind, name, offset, module: bound(module, offset) } : { kind, ...bound(name, offset) };
  }

  function mention(node: Node): Mention[] {
    const { text: name, startIndex: offset } = node;
    const place = { name, offset, line: node.startPosition.row + 1, isCall: false };
    const imported = importedBy(node);
    if (imported) return [{ ...place, imported, alias: imported.alias }];
    const receiver = receiverOf(node);
    if (!receiver && (isLabel(node) || declarerOf(node))) return [];
    const isCall = isCalled(node);
    if (receiver) return [{ ...place, isCall, receiver: describe(receiver) }];
    const { original = name, alias } = node.parent?.type === "export_specifier" ? renaming(node) : {};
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
