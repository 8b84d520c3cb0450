import type { DiffHunk } from "./hunk";

const TOKEN = /\w+|[^\w\s]/g;
const WIDTH = 400;

export const tokensOf = (change: string): readonly string[] => change.slice(1, WIDTH).match(TOKEN) ?? [];

/** The tokens that a hunk takes away or brings in, each after its sign. Every hunk of a rename has the same. */
export function editOf({ changes }: DiffHunk): string[] {
  const balance = new Map<string, number>();
  for (const change of changes) {
    for (const token of tokensOf(change)) balance.set(token, (balance.get(token) ?? 0) + (change[0] === "-" ? -1 : 1));
  }
  return [...balance].flatMap(([token, count]) => (count === 0 ? [] : (count < 0 ? "-" : "+") + token)).sort();
}
