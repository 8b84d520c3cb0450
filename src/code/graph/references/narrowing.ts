// Finds the classes that `isinstance`, `instanceof` or a type guard has shown a variable to be, at one place.

import type { Node } from "web-tree-sitter";
import { findLoopWithin } from "./assignments";
import { inferType } from "./infer";
import type { Inferred } from "./meaning";
import { isAssignedTo } from "./members";
import { fills, findDeclarer, findField, listParts } from "./name-roles";
import type { ReferenceProject } from "./project";

const LEAVES = /^(?:return|raise|throw|continue|break)_statement$/;

/** Gives nothing unless they are all the project's. */
export function inferNarrowed(project: ReferenceProject, name: Node): Inferred[] {
  const source = project.sourceOf(name);
  if (source.family === "go" || (source.family === "python" && !source.text.includes("isinstance"))) return [];
  for (let node = name; node.parent && !/function|lambda|^(?:class|method)_/.test(node.type); node = node.parent) {
    const [checked] = listFacts(node).flatMap(([test, holds]) => readCheck(project, test, holds, name.text));
    if (!checked) continue;
    const end = findLoopWithin(node, name)?.endIndex ?? name.startIndex;
    const isChanged = source
      .named(name.text)
      .some(
        (each) =>
          each.startIndex > checked.test.startIndex &&
          each.startIndex < end &&
          (isAssignedTo(each) || findDeclarer(each)),
      );
    const types = inferType(project, checked.type).flatMap((type) =>
      type.kind === "collection" && type.parts && source.family === "python" ? type.items : type,
    );
    return !isChanged && types.every(isClass) ? types : [];
  }
  return [];
}

const isClass = (type: Inferred) => type.kind === "type" && /class/.test(type.node.type);

type Fact = [test: Node | null | undefined, holds: boolean];

/** The tests whose outcome is known where a node runs, by its parent and by the statements before it. */
function listFacts(node: Node): Fact[] {
  const { parent } = node;
  if (fills(node, "consequence")) return [[findField(parent, "condition"), true]];
  const operator = fills(node, "right") ? findField(parent, "operator")?.text : undefined;
  if (operator && /^(?:and|&&|or|\|\|)$/.test(operator))
    return [[findField(parent, "left"), /^(?:and|&&)$/.test(operator)]];
  if (!parent?.type.endsWith("block")) return [];
  const earlier = listParts(parent).filter(({ startIndex }) => startIndex < node.startIndex);
  return earlier.reverse().flatMap((statement): Fact[] => {
    if (statement.type === "assert_statement") return [[statement.firstNamedChild, true]];
    const body = statement.type === "if_statement" ? findField(statement, "consequence") : undefined;
    const last = body?.type.endsWith("block") ? listParts(body).at(-1) : body;
    return LEAVES.test(last?.type ?? "") ? [[findField(statement, "condition"), false]] : [];
  });
}

interface Check {
  readonly test: Node;
  readonly type: Node;
}

/** The classes that a variable is of, if a test has this outcome. */
function readCheck(
  project: ReferenceProject,
  test: Node | null | undefined,
  holds: boolean,
  variable: string,
): Check[] {
  if (!test) return [];
  const parts = listParts(test);
  const operator = findField(test, "operator")?.text ?? "";
  if (test.type === "parenthesized_expression") return readCheck(project, parts[0], holds, variable);
  if (test.type === "not_operator" || operator === "!") return readCheck(project, parts[0], !holds, variable);
  if ((holds ? /^(?:and|&&)$/ : /^(?:or|\|\|)$/).test(operator))
    return parts.flatMap((part) => readCheck(project, part, holds, variable));
  const callee = findField(test, "function");
  const [value, type] = callee ? listParts(findField(test, "arguments")) : operator === "instanceof" ? parts : [];
  if (!holds || value?.text !== variable) return [];
  if (!callee || callee.text === "isinstance") return type ? [{ test, type }] : [];
  // `isCart(value)` is declared to return `value is Cart`.
  const [guard, ...others] = type ? [] : inferType(project, callee);
  const result = guard?.kind === "function" && others.length === 0 ? findField(guard.node, "return_type") : undefined;
  const guarded = findField(result?.descendantsOfType("type_predicate")[0], "type");
  return guarded ? [{ test, type: guarded }] : [];
}
