// The fold as seen from outside Claude Code: the files of the mod, and what would keep it from folding.

import { readFileSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { plainModelName } from "../../fold/prices";
import { hookLastFired } from "../../store/hook-marks";
import { type Env, homeFolder } from "../../system/env";
import { namesIn } from "../../system/private-files";
import { attempt } from "../../text/errors";
import { isTable } from "../../text/values";
import type { HostFault, SetupChange, SetupTarget } from "../host";
import { pluginSource } from "../plugin/answers";
import { stringAt } from "../transcript";
import { sessionOf, transcriptsIn } from "./conversations";
import { isPithPrefix, PREFIX_VARIABLE } from "./index";
import { findCommandRule, readRuleList } from "./rules";
import {
  type ClaudeSettingsLayer,
  claudeFolder,
  findClaudeProject,
  readClaudeSettings,
  readLayer,
  stateFile,
  stringsInList,
} from "./settings";

const MANAGED_ONLY = {
  allowManagedHooksOnly: "pith's hooks never run",
  allowManagedPermissionRulesOnly: "pith get needs approval",
};

export function claudeFaults(place: SetupTarget): HostFault[] {
  const project = place.project ?? findClaudeProject(place);
  const layers = readClaudeSettings(place.env, project);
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
  const prefix = deciding("env", PREFIX_VARIABLE);
  if (prefix && !isPithPrefix(prefix.get("env", PREFIX_VARIABLE))) {
    const fix = `run pith setup claude${prefix.scope === "project" ? " --project" : ""}, which chains the two`;
    add(prefix, `sets another ${PREFIX_VARIABLE}, so commands' output is not digested`, fix);
  }
  const rule = findCommandRule(
    [...readRuleList(layers, "deny"), ...readRuleList(layers, "ask")],
    "pith get 0123456789",
  );
  // Whoever is asked about every command has chosen to be.
  if (rule?.pattern)
    add(rule.layer, `has the rule ${rule.text}, which stops pith get`, "narrow it, as to Bash(pith run *)");
  const state = readLayer(stateFile(place.env), "user");
  if (stringsInList(state.get("projects", project, "disabledMcpServers")).includes("pith")) {
    add(state, "turns pith's MCP server off in this project", "turn it on with /mcp in Claude Code");
  }
  return faults;
}

/** When the latest session started, since a session may need no hook after that. */
export function lastSessionStart(env: Env, project?: string): number | undefined {
  const folder = claudeFolder(env);
  const born = (path: string) => attempt(() => statSync(path).birthtimeMs) ?? Infinity;
  const starts = transcriptsIn(env, project)
    // A transcript begins with the first prompt, which may come long after the hooks.
    .map((file) => Math.min(born(file), born(join(folder, "session-env", sessionOf(file)))));
  return starts.filter(Number.isFinite).reduce((latest, start) => Math.max(latest, start), 0) || undefined;
}

/** The name under which the store notes that the mod has loaded. */
export const MOD_MARK = "claude-mod";

const MANIFEST = { name: "pith", description: "Folds old turns, so that they are not paid for again" };
const OFF_SWITCHES = ["DISABLE_AUTO_COMPACT", "DISABLE_COMPACT", "CLAUDE_CODE_SAFE_MODE"];
/** A mod that hooks compaction and hands back messages. One that only watches has no need of that word. */
const REWRITES_HISTORY = [/\bon\(\s*["'`]session\.compact["'`]/, /\bmessages\s*[:,}]/];
const MODEL_ALIAS = /^(?:default|best|(opus|sonnet|haiku|fable)(?:plan)?)$/;
/** A host may note a session some time after it has loaded its mods. */
const GRACE_MS = 60_000;

const skillsFolder = (env: Env, project?: string) =>
  join(project ? join(project, ".claude") : claudeFolder(env), "skills");
const moduleFile = ({ env, project }: SetupTarget) => join(skillsFolder(env, project), "pith/hooks/register.js");

/** Claude Code loads a plugin from its skills folder with no further step. */
export function modChanges(place: SetupTarget): SetupChange[] {
  const folder = join(skillsFolder(place.env, place.project), "pith");
  const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`;
  return [
    { file: moduleFile(place), why: "fold old turns", wholeFile: pluginSource("claude", place.launcher) },
    { file: join(folder, "hooks/hooks.json"), why: "load that mod", wholeFile: json({ modules: ["./register.js"] }) },
    { file: join(folder, ".claude-plugin/plugin.json"), why: "name that mod", wholeFile: json(MANIFEST) },
  ];
}

/** Claude Code keeps each mod's store in a file, as in `pith_skills-dir-5a6f34ee399e.json`. */
export function modStores(folder: string): string[] {
  const stores = join(folder, "plugins/store");
  const names = (attempt(() => namesIn(stores)) ?? []).filter((name) => /^pith_skills-dir-\w+\.json$/.test(name));
  return names.map((name) => join(stores, name));
}

export function claudeFoldObstacle(place: SetupTarget): HostFault | undefined {
  const project = place.project ?? findClaudeProject(place);
  return findSettledObstacle(place.env, project) ?? modelObstacle(place.env, project) ?? unloadedModObstacle(place);
}

/** With one of these, a mod that loads all the same does not try to fold. */
export function findSettledObstacle(env: Env, project: string): HostFault | undefined {
  return settingObstacle(env, project) ?? rivalObstacle(env, project);
}

function settingObstacle(env: Env, project: string): HostFault | undefined {
  const layers = readClaudeSettings(env, project);
  const setter = (among: readonly ClaudeSettingsLayer[], value: boolean, ...path: string[]) => {
    const deciding = among.find((each) => each.get(...path) !== undefined);
    return deciding?.get(...path) === value ? deciding : undefined;
  };
  const fault = (by: ClaudeSettingsLayer | undefined, problem: string, fix: string) =>
    by && { problem: `${by.file} ${problem}`, fix: by.scope === "managed" ? "ask your administrator" : fix };
  const managed = layers.filter(({ scope }) => scope === "managed");
  const compacting = setter([...layers, readLayer(stateFile(env), "user")], false, "autoCompactEnabled");
  const switchedOff = OFF_SWITCHES.find((name) => /^(?:1|true|yes|on)$/i.test(variableIn(layers, env, name)));
  return (
    fault(setter(layers, true, "disableAllHooks"), "sets disableAllHooks, so no mod loads", "remove it") ??
    fault(
      setter(managed, true, "allowManagedHooksOnly"),
      "sets allowManagedHooksOnly, so pith's mod does not load",
      "",
    ) ??
    fault(
      setter(layers, false, "enabledPlugins", "pith@skills-dir"),
      "turns pith's mod off",
      "turn it on with /plugin",
    ) ??
    fault(compacting, "turns auto-compact off, which a fold goes through", "turn it on with /config") ??
    (switchedOff ? { problem: `${switchedOff} is set, which stops folds too`, fix: "unset it" } : undefined)
  );
}

/** The settings outrank the environment. */
function variableIn(layers: readonly ClaudeSettingsLayer[], env: Env, name: string): string {
  return `${layers.map((each) => each.get("env", name)).find((each) => each !== undefined) ?? env[name] ?? ""}`;
}

/** Goes by the model that a session starts with. The mod looks at each request's own. */
function modelObstacle(env: Env, project: string): HostFault | undefined {
  const layers = readClaudeSettings(env, project);
  const saved = layers.map((each) => each.get("model")).find((each) => typeof each === "string");
  const chosen = variableIn(layers, env, "ANTHROPIC_MODEL") || saved || "default";
  const alias = MODEL_ALIAS.exec(plainModelName(chosen));
  const model = alias
    ? variableIn(layers, env, `ANTHROPIC_DEFAULT_${(alias[1] ?? "opus").toUpperCase()}_MODEL`)
    : chosen;
  if (!model || plainModelName(model).startsWith("claude")) return undefined;
  return { problem: `the model ${model} is not named as Claude`, fix: "to fold it, start with pith proxy -- claude" };
}

/** Two mods that both replace the history would overwrite each other's. */
function rivalObstacle(env: Env, project: string): HostFault | undefined {
  const rival = pluginFolders(env, project).find(({ name, folder }) => name !== "pith" && rewritesHistory(folder));
  if (!rival) return undefined;
  const problem = `the mod ${rival.name} (${rival.folder}) rewrites the history too, so pith does not fold`;
  return { problem, fix: "turn one of the two off with /plugin" };
}

/** The plugins that would load: from the skills folders, from a marketplace, or by a variable. */
function pluginFolders(env: Env, project: string): { name: string; folder: string }[] {
  const layers = readClaudeSettings(env, project);
  const isEnabled = (id: string) => layers.map((each) => each.get("enabledPlugins", id)).find((on) => on !== undefined);
  const named = (folder: string) => {
    const name = readLayer(join(folder, ".claude-plugin/plugin.json"), "user").get("name");
    return typeof name === "string" ? [{ name, folder }] : [];
  };
  const skills = [skillsFolder(env), skillsFolder(env, project)].flatMap((parent) =>
    (attempt(() => namesIn(parent)) ?? []).flatMap((name) => named(join(parent, name))),
  );
  const installed = readLayer(join(claudeFolder(env), "plugins/installed_plugins.json"), "user").get("plugins");
  const copies = Object.entries(isTable(installed) ? installed : {})
    .flatMap(([id, each]) => (isEnabled(id) && Array.isArray(each) ? each : []))
    .flatMap((copy) => stringAt(copy, "installPath") ?? []);
  const listed = (env.CLAUDE_CODE_PLUGIN_DIRS ?? "").split(delimiter).filter(Boolean);
  return [
    ...skills.filter(({ name }) => isEnabled(`${name}@skills-dir`) !== false),
    ...[...copies, ...listed.map((path) => path.replace(/^~(?=\/)/, homeFolder(env)))].flatMap(named),
  ];
}

function rewritesHistory(folder: string): boolean {
  const modules = stringsInList(readLayer(join(folder, "hooks/hooks.json"), "user").get("modules"));
  // A module may leave the work to the files beside it.
  const sources = modules
    .map((module) => dirname(join(folder, "hooks", module)))
    .flatMap((parent) => (attempt(() => namesIn(parent)) ?? []).map((name) => join(parent, name)))
    .filter((file) => /\.[cm]?[jt]sx?$/.test(file))
    .map((file) => attempt(() => readFileSync(file, "utf8")) ?? "");
  return REWRITES_HISTORY.every((pattern) => sources.some((source) => pattern.test(source)));
}

function unloadedModObstacle(place: SetupTarget): HostFault | undefined {
  const installed = attempt(() => statSync(moduleFile(place)).mtimeMs) ?? Infinity;
  const started = lastSessionStart(place.env, place.project) ?? 0;
  if (started <= installed || started <= (hookLastFired(place.env, MOD_MARK) ?? 0) + GRACE_MS) return undefined;
  return {
    problem: "its last session did not load pith's mod",
    fix: "update Claude Code, trust the folder, and see that /plugin lists pith; then start a new session",
  };
}
