// What C and C++ need beyond a query.

import type { Node } from "web-tree-sitter";

const HOLDS_NAME = /_declarator$|^(?:qualified_identifier|template_(?:function|method|type))$/;

/** A name may lie at any depth, as in `*(*Desk::next)(int)`. Any other node is its own name. */
export function declaredBy(node: Node, scopes: readonly Node[] = []): { name: Node; scopes: readonly Node[] } {
  if (node.type === "operator_cast") return { name: node.childForFieldName("type") ?? node, scopes };
  if (!HOLDS_NAME.test(node.type)) return { name: node, scopes };
  const inner = node.childForFieldName("declarator") ?? node.childForFieldName("name") ?? node.lastNamedChild;
  const scope = node.childForFieldName("scope");
  return inner ? declaredBy(inner, scope ? [...scopes, scope] : scopes) : { name: node, scopes };
}
