// Finds which assignments can have given a variable the value that it has at one place.

import type { Node } from "web-tree-sitter";
import { isAssignedTo } from "./members";
import { findAncestor, findField, holdsNode } from "./name-roles";
import type { ReferenceProject } from "./project";
import { type Binding, findPythonScope } from "./scopes";

const LOOP = /^(?:for|for_in|while|do)_statement$/;

/** The outermost loop around a node, within `outer`. In a loop, an assignment further down may come first. */
export function findLoopWithin(outer: Node, node: Node): Node | undefined {
  let found: Node | undefined;
  for (let each: Node | null = node; each; each = each.id === outer.id ? null : each.parent)
    if (LOOP.test(each.type)) found = each;
  return found;
}

/** JavaScript's `cart = …` declares nothing, but changes what `let cart` holds. */
export function listReassignments(project: ReferenceProject, name: Node): Node[] {
  const source = project.sourceOf(name);
  if (source.family !== "javascript" || name.parent?.type !== "variable_declarator") return [];
  return source
    .named(name.text)
    .filter((each) => isAssignedTo(each) && source.lookUp(name.text, each)[0]?.name.id === name.id);
}

/**
 * Of the assignments to a Python function's variable, those that reach a use: the last that surely ran before it, and
 * any that may have run since. Gives nothing for any other name, or for one with a written type.
 */
export function listReachingAssignments(project: ReferenceProject, use: Node): Node[] {
  const source = project.sourceOf(use);
  const bindings = source.family === "python" && use.type === "identifier" ? source.lookUp(use.text, use) : [];
  const scope = bindings[0]?.scope;
  if (bindings.length < 2 || scope?.type !== "function_definition" || findPythonScope(use).id !== scope.id) return [];
  // `a if (a := b) else c` runs in another order than it is written.
  const isPlain = ({ name, declarer }: Binding) =>
    declarer && declarer.type !== "named_expression" && name.id !== use.id && !findField(declarer, "type");
  if (!bindings.every(isPlain) || /\bnonlocal\b/.test(scope.text)) return [];
  const earlier = bindings.filter((each) => findEnd(each) <= use.startIndex);
  const last = earlier.findLast((each) => holdsNode(findRange(each), use));
  const loop = findLoopWithin((last && findRange(last)) ?? scope, use);
  const isBetween = (each: Binding) => earlier.includes(each) && each.name.startIndex >= (last?.name.startIndex ?? 0);
  return bindings.filter((each) => isBetween(each) || holdsNode(loop, each.name)).map(({ name }) => name);
}

/** Whether a Python variable is ever changed by `+=` or the like. */
export function isAugmented(project: ReferenceProject, use: Node): boolean {
  const source = project.sourceOf(use);
  const findScope = (name: Node) => source.lookUp(name.text, name)[0]?.scope.id;
  return (
    source.family === "python" &&
    use.type === "identifier" &&
    source
      .named(use.text)
      .some(
        (each) =>
          each.parent?.type === "augmented_assignment" && !each.previousSibling && findScope(each) === findScope(use),
      )
  );
}

/** An assignment takes effect after its value is worked out. */
const findEnd = ({ name, declarer }: Binding) => (findField(declarer, "right") ?? name).endIndex;

/** The block whose later statements run only after this assignment. */
function findRange({ declarer }: Binding): Node | undefined {
  if (declarer?.type === "for_statement") return findField(declarer, "body");
  return declarer?.type === "assignment" ? findAncestor(declarer, /^block$/) : undefined;
}
