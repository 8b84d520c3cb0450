import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../system/env";
import { attempt } from "../../text/errors";
import { valueAt } from "../../text/values";
import { shellQuote } from "../../text/words";
import type { Host, HostFault, SetupTarget, Where } from "../host";
import { pluginHook, pluginSource } from "../plugin";
import { rivalAmong, yieldingTo } from "../plugin/rivals";
import { installedPlugins, isSet, readConfig, xdgFolder } from "./config";
import { opencodeBehindProxy } from "./proxy";
import { rules } from "./rules";
import { SHELLS, standInFile, standInScript } from "./stand-in";

export const opencode: Host = {
  name: "opencode",
  title: "opencode",
  testedWith: "1.19.5",
  program: "opencode",
  folder,
  changes: ({ project, env, launcher, shell }) => [
    {
      file: join(project ? join(project, ".opencode") : folder(env), "plugins/pith.js"),
      why: "fold old turns, digest large results, add pith's tools, put pith on the shell's PATH, and allow pith get",
      wholeFile: pluginSource("opencode", launcher),
    },
    ...SHELLS.map((name) => ({
      file: standInFile(launcher, name),
      why: `capture what opencode runs in ${name}`,
      wholeFile: standInScript(name, shellQuote(shell)),
    })),
  ],
  hook: yieldingTo(foldObstacle, pluginHook),
  faults,
  folds: true,
  foldObstacle,
  lastUsed,
  mark: "OPENCODE",
  rules,
  behindProxy: opencodeBehindProxy,
};

function folder(env: Env): string {
  return env.OPENCODE_CONFIG_DIR || xdgFolder(env);
}

/** opencode logs this line just before it loads its plugins. */
function lastUsed(env: Env): number | undefined {
  const file = join(xdgFolder(env, "XDG_DATA_HOME", ".local/share"), "log/opencode.log");
  const log = attempt(() => readFileSync(file, "latin1")) ?? "";
  const time = [...log.matchAll(/^timestamp=(\S+) \S+ \S+ message=bootstrapping /gm)].at(-1)?.[1];
  return Date.parse(time ?? "") || undefined;
}

function foldObstacle(where: Where): HostFault | undefined {
  return rivalAmong(installedPlugins(where), /experimental\.chat\.messages\.transform/);
}

function faults(place: SetupTarget): HostFault[] {
  const found = ["OPENCODE_PURE", ...(place.project ? ["OPENCODE_DISABLE_PROJECT_CONFIG"] : [])]
    .filter((name) => isSet(place.env[name]))
    .map((name) => ({ problem: `${name} keeps opencode from loading the plugin`, fix: `unset ${name}` }));
  if (valueAt(readConfig(place), ["mcp", "pith", "enabled"]) === false)
    found.push({ problem: "opencode's settings turn off pith's tools", fix: 'remove "pith" from "mcp" there' });
  const rule = attempt(() => rules(place).command?.(["pith", "get", "0123456789"]));
  if (rule)
    found.push({
      problem: `opencode's rule ${rule} denies pith get, which views print`,
      fix: 'add "pith get *": "allow" as the last rule for bash',
    });
  return found;
}
