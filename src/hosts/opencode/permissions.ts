// Reads and amends opencode's `permission` setting, as in `{ bash: { "git *": "allow" }, edit: "ask" }`. Both tools and
// patterns may hold wildcards, and the last rule that fits wins. opencode lets an MCP tool run unasked, so the plugin
// passes the user's rules about files on to pith's tools.

import { matchesWildcard } from "../permissions/wildcard";

type Patterns = Readonly<Record<string, string>>;
export type Permission = Readonly<Record<string, string | Patterns>>;

/** A bare action stands for `{ "*": action }`, at either level. */
export const asTable = <T extends object>(value: string | T): T | Patterns =>
  typeof value === "string" ? { "*": value } : value;

/**
 * Lets `pith get` and the `get` tool run unasked under a blanket "ask". Every deny stands, as does every rule that
 * names something.
 */
export function allowRetrieval(permission: string | Permission): Permission {
  // `pith get x > file` still asks, since a rule sees a command with its redirections, and those write files.
  const inShell = lift(asTable(permission), "bash", { "pith get *": "allow", "pith get *>*": "ask" });
  return lift(inShell, "pith_get", { "*": "allow" });
}

/** Inserts `ours` right after the blanket rule that covers `tool`, if that rule asks. */
function lift(permission: Permission, tool: string, ours: Patterns): Permission {
  // `bash *` fits the same tool as `bash`. As a key of our own, it can stand anywhere in the order.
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

/** Matches a text as opencode does: `?` is any character, and `git *` also fits a bare `git`. */
export function fitsRule(pattern: string, text: string): boolean {
  const forms = [pattern, pattern.replace(/ \*$/, "")];
  const slashed = (each: string) => each.replaceAll("\\", "/");
  return forms.some((form) => matchesWildcard(slashed(form), slashed(text), { anyOne: true }));
}

const WRITING_TOOLS = ["pith_edit", "pith_change"];
const READING_TOOLS = ["pith_read", "pith_find", "pith_more"];

/** Keeps pith's writing tools from opencode's `plan` agent, which may not edit. */
export const PLAN_PERMISSION = Object.fromEntries(WRITING_TOOLS.map((tool) => [tool, "deny"]));

/**
 * Gives pith's writing tools the blanket rule for `edit`, unless a rule names them or denies everything. The last match
 * wins, so they go next to that rule. `outer` is what holds for all agents.
 */
export function guardWriting(permission: string | Permission, outer: string | Permission = {}): string | Permission {
  const own = asTable(permission);
  const verdict = asTable(own.edit ?? {})["*"];
  if (verdict !== "ask" && verdict !== "deny") return permission;
  const added = unsettled(WRITING_TOOLS, own, outer).map((tool) => [tool, verdict]);
  return Object.fromEntries(
    Object.entries(own).flatMap((entry) => (entry[0] === "edit" ? [entry, ...added] : [entry])),
  );
}

/**
 * Gives pith's tools the strictest of one agent's own rules for paths. The MCP server cannot apply those, since it is
 * not told which agent calls it. The agent still has opencode's tools for the other files.
 */
export function guardAgent(permission: string | Permission, outer: string | Permission = {}): Permission {
  const own = asTable(permission);
  const guard = (tools: readonly string[], rules: readonly string[]) => {
    const actions = rules.flatMap((name) => Object.values(asTable(own[name] ?? {})));
    const verdict = ["deny", "ask"].find((action) => actions.includes(action));
    return verdict ? unsettled(tools, own, outer).map((tool) => [tool, verdict]) : [];
  };
  return {
    ...own,
    ...Object.fromEntries([...guard(READING_TOOLS, ["read"]), ...guard(WRITING_TOOLS, ["read", "edit"])]),
  };
}

/** Those of `tools` that no rule names, unless a rule denies everything. */
function unsettled(tools: readonly string[], own: Permission, outer: string | Permission): string[] {
  const all = { ...asTable(outer), ...own };
  return all["*"] === "deny" ? [] : tools.filter((tool) => ![tool, "pith_*", "pith*"].some((name) => name in all));
}
