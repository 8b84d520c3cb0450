// opencode lets an MCP tool run unasked, so its rules about files would not hold for pith's tools by themselves.

import { asTable, type Permission } from "./permissions";

const WRITING_TOOLS = ["pith_edit", "pith_change"];
const READING_TOOLS = ["pith_read", "pith_find", "pith_more"];

/** Of opencode's own agent that may not edit. */
export const PLAN_PERMISSION = Object.fromEntries(WRITING_TOOLS.map((tool) => [tool, "deny"]));

/**
 * Gives those tools the blanket rule for `edit`, unless a rule names them or denies everything. The last match wins,
 * so they go next to that rule. `outer` is what holds for all agents.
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
 * The server is not told which agent calls it, so it cannot apply an agent's own rules for paths. pith's tools
 * therefore get the strictest of them, and the agent still has opencode's tools for the other files.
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
