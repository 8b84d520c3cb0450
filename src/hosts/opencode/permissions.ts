// opencode's `permission` setting: tools, then patterns. Both may hold wildcards, and the last rule that fits wins.

import { matchesWildcard } from "../permissions/wildcard";

export type Patterns = Readonly<Record<string, string>>;
export type Permission = Readonly<Record<string, string | Patterns>>;

/** A bare action stands for `{ "*": action }`, at either level. */
export const asTable = <T extends object>(value: string | T): T | Patterns =>
  typeof value === "string" ? { "*": value } : value;

/** Lifts a blanket "ask" from retrieval. Every deny stands, as does every rule that names something. */
export function allowRetrieval(permission: string | Permission): Permission {
  // A rule sees a command together with its redirections, and those write files.
  const inShell = lift(asTable(permission), "bash", { "pith get *": "allow", "pith get *>*": "ask" });
  return lift(inShell, "pith_get", { "*": "allow" });
}

function lift(permission: Permission, tool: string, ours: Patterns): Permission {
  // This fits the tool's name alone, yet is a key of our own, which can stand anywhere in the order.
  const key = `${tool} *`;
  const entries = Object.entries(permission);
  const index = entries.findLastIndex(
    ([name, value]) => (name === "*" || (name === tool && tool === "bash")) && "*" in asTable(value),
  );
  const rules = Object.entries(asTable(entries[index]?.[1] ?? {}));
  const [blanket, ...later] = rules.slice(rules.findIndex(([pattern]) => pattern === "*"));
  if (blanket?.[1] !== "ask" || key in permission) return permission;
  // The user's later rules are repeated after ours, so that they still win.
  const added = Object.entries(ours).filter(([pattern]) => !later.some(([theirs]) => theirs === pattern));
  return Object.fromEntries(entries.toSpliced(index + 1, 0, [key, Object.fromEntries([...added, ...later])]));
}

/** A final ` *` also fits no arguments at all. */
export function fitsRule(pattern: string, text: string): boolean {
  const forms = [pattern, pattern.replace(/ \*$/, "")];
  const slashed = (each: string) => each.replaceAll("\\", "/");
  return forms.some((form) => matchesWildcard(slashed(form), slashed(text), { anyOne: true }));
}
