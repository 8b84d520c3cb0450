// JSON taken apart and put together as text, so that what is not changed keeps its spelling. Parsing would round big integers.

import { type Node, parseTree } from "jsonc-parser";

type Changes = Readonly<Record<string, string | undefined>>;

export const arrayOf = (items: readonly string[]) => `[${items.join(",")}]`;

/** The items of an array. Any other value has none. */
export function itemsOf(json = ""): string[] {
  return childrenOf(json, "array").map((item) => textOf(item, json));
}

/** The members of an object. Any other value has none. */
export function membersOf(json = ""): Changes {
  return Object.fromEntries(
    childrenOf(json, "object").map(({ children: [key, value] = [] }) => [key?.value, value && textOf(value, json)]),
  );
}

/** An `undefined` member is left out. */
export function objectOf(members: Changes): string {
  const pairs = Object.entries(members).flatMap(([key, value]) => (value ? `${JSON.stringify(key)}:${value}` : []));
  return `{${pairs.join(",")}}`;
}

export const textBlock = (text: string) => JSON.stringify({ type: "text", text });

function childrenOf(json: string, type: Node["type"]): Node[] {
  const root = parseTree(json);
  return root?.type === type ? (root.children ?? []) : [];
}

const textOf = ({ offset, length }: Node, json: string) => json.slice(offset, offset + length);
