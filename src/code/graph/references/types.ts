// The type of a value, where the source spells it out.
import type { Node } from "web-tree-sitter";

const NOISE = /\b(?:const|mut|dyn|impl|struct|readonly|null|undefined|None)\b|'\w+\s|[\s&*?"']|^:/g;
/** Passes calls on to what it holds. */
const HOLDER = /^(?:\w+(?:::|\.))*(?:Arc|Rc|Box|Pin|Optional|Readonly|Partial|unique_ptr|shared_ptr)[<[](.*)[>\]]$/;
const UNTYPED = /^(?:any|Any|unknown|object|Object|var|auto|dynamic|Self|this)$/;

function typeName(written: string): string | undefined {
  const type = written.replace(NOISE, "").replace(/^\|+|\|+$/g, "");
  const held = HOLDER.exec(type)?.[1];
  if (held) return typeName(held);
  if (/^[^|]*\[\]$/.test(type)) return "Array";
  const name = /^((?:\w+(?:::|\.))*[\w$]+)(?:<[^|]*>|\[[^|]*\])?$/.exec(type)?.[1];
  return name && !UNTYPED.test(name) ? name : undefined;
}

/** Of `new Cart()`, `Cart()`, `Cart::new()`, `&Cart{}`, `x as Cart`, or a literal. */
export function typeOfValue(value: Node | null): string | undefined {
  if (!value) return undefined;
  if (/^(?:array|list|string|template_string|regex|dictionary)$/.test(value.type)) return "Array";
  if (/^(?:parenthesized_expression|unary_expression|expression_list)$/.test(value.type))
    return value.namedChildCount === 1 ? typeOfValue(value.firstNamedChild) : undefined;
  if (value.type === "as_expression") return typeName(value.lastChild?.text ?? "");
  if (/^(?:new|object_creation|struct)_expression$|^composite_literal$/.test(value.type))
    return typeName(value.firstNamedChild?.text ?? "");
  const callee = /^call(?:_expression)?$/.test(value.type) ? value.childForFieldName("function")?.text : undefined;
  return /^((?:\w+::)*[A-Z]\w*)(?:::new)?$/.exec(callee ?? "")?.[1];
}

export function typeOfDeclared(name: Node, declarer: Node): string | undefined {
  // A part of a pattern does not have the type of the whole.
  if (/pattern/.test(name.type + name.parent?.type) || /^for|^range/.test(declarer.type)) return undefined;
  const typed = /declarator$/.test(declarer.type) && !declarer.childForFieldName("type") ? declarer.parent : declarer;
  const written = typed?.childForFieldName("type")?.text;
  const value = declarer.childForFieldName("value") ?? declarer.lastNamedChild;
  return (written && typeName(written)) || typeOfValue(value);
}
