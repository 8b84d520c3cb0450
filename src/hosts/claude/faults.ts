import { statSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../system/env";
import { attempt } from "../../text/errors";
import type { HostFault, SetupTarget } from "../host";
import { isOurs, PREFIX } from "./changes";
import { sessionOf, transcriptsIn } from "./conversations";
import { commandRule, rulesIn } from "./rules";
import { type ClaudeSettingsLayer, layer, layersOf, projectOf, stateFile, textsIn, userFolder } from "./settings";

const MANAGED_ONLY = {
  allowManagedHooksOnly: "pith's hooks never run",
  allowManagedPermissionRulesOnly: "pith get needs approval",
};

export function claudeFaults(place: SetupTarget): HostFault[] {
  const project = place.project ?? projectOf(place);
  const layers = layersOf(place.env, project);
  const deciding = (...path: string[]) => layers.find((each) => each.get(...path) !== undefined);
  const faults: HostFault[] = [];
  const add = ({ file, scope }: ClaudeSettingsLayer, problem: string, fix: string) =>
    faults.push({ problem: `${file} ${problem}`, fix: scope === "managed" ? "ask your administrator" : fix });

  const hooks = deciding("disableAllHooks");
  if (hooks?.get("disableAllHooks") === true)
    add(hooks, "sets disableAllHooks, so pith's hooks never run", "remove it");
  for (const [key, effect] of Object.entries(MANAGED_ONLY)) {
    const setter = deciding(key);
    if (setter?.scope === "managed" && setter.get(key) === true) add(setter, `sets ${key}, so ${effect}`, "remove it");
  }
  const prefix = deciding("env", PREFIX);
  if (prefix && !isOurs(prefix.get("env", PREFIX))) {
    const fix = `run pith setup claude${prefix.scope === "project" ? " --project" : ""}, which chains the two`;
    add(prefix, `sets another ${PREFIX}, so commands' output is not digested`, fix);
  }
  const rule = commandRule([...rulesIn(layers, "deny"), ...rulesIn(layers, "ask")], "pith get 0123456789");
  // Whoever is asked about every command has chosen to be.
  if (rule?.pattern)
    add(rule.layer, `has the rule ${rule.text}, which stops pith get`, "narrow it, as to Bash(pith run *)");
  const state = layer(stateFile(place.env), "user");
  if (textsIn(state.get("projects", project, "disabledMcpServers")).includes("pith")) {
    add(state, "turns pith's MCP server off in this project", "turn it on with /mcp in Claude Code");
  }
  return faults;
}

/** When the latest session started, since a session may need no hook after that. */
export function lastSessionStart(env: Env, project?: string): number | undefined {
  const folder = userFolder(env);
  const born = (path: string) => attempt(() => statSync(path).birthtimeMs) ?? Infinity;
  const starts = transcriptsIn(env, project)
    // A transcript begins with the first prompt, which may come long after the hooks.
    .map((file) => Math.min(born(file), born(join(folder, "session-env", sessionOf(file)))));
  return starts.filter(Number.isFinite).reduce((latest, start) => Math.max(latest, start), 0) || undefined;
}
