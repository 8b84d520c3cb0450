// Codex as a host. It gives a hook neither all of a command's output nor, in code mode, a way to replace it, so
// commands are captured through the shell's start-up files.

import { join } from "node:path";
import type { Env } from "../../system/env";
import { valueAt } from "../../text/values";
import { shellQuote } from "../../text/words";
import type { Host, SetupChange, SetupTarget } from "../host";
import { sessionStartReply } from "../session-start";
import { latestBegun } from "../transcripts";
import { codexFaults, hasProfile } from "./faults";
import { codexFolder, configIn, scopeOf, settingIn, WRITABLE } from "./files";
import { codexBehindProxy } from "./proxy";
import { codexRules } from "./rules";
import { POLICY, STARTUP_VARIABLES, startupChanges } from "./startup";

/** Codex keeps all but a few variables from an MCP server. These say where the store and the settings are. */
const SERVER_VARIABLES = ["PITH", "PITH_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "CODEX_HOME"];

export const codex: Host = {
  name: "codex",
  title: "Codex",
  testedWith: "0.177.3",
  program: "codex",
  mark: "CODEX_THREAD_ID",
  folder: codexFolder,
  changes,
  hook: {
    answer: (event, pith) =>
      valueAt(event, ["hook_event_name"]) === "SessionStart" ? sessionStartReply(event, pith) : undefined,
  },
  shellVariables,
  faults: codexFaults,
  // Without a profile the hook gives only the checkpoint, and need not be approved.
  lastUsed: (env) =>
    hasProfile({ env, cwd: "/" })
      ? latestBegun(join(codexFolder(env), "sessions"), [/^\d+$/, /^\d+$/, /^\d+$/, /^rollout-/])
      : undefined,
  rules: codexRules,
  behindProxy: codexBehindProxy,
  bindsReasoning: true,
};

function changes(place: SetupTarget): SetupChange[] {
  const { launcher, store } = place;
  const folder = scopeOf(place);
  const pith = shellQuote(launcher);
  const settings = [
    {
      why: "serve pith's tools over MCP",
      at: ["mcp_servers", "pith"],
      set: { command: launcher, args: ["mcp", "--host", "codex"], env_vars: SERVER_VARIABLES },
    },
    {
      why: "let bash find pith, whatever PATH the login shell sets",
      at: [POLICY, "set", "BASH_FUNC_pith%%"],
      set: `() { ${pith} "$@"; }`,
    },
    { why: "let the sandbox write to the store", at: WRITABLE, append: store },
  ];
  return [
    ...startupChanges(place),
    ...settings.filter(({ at }) => !wouldHideUsers(at, place)).map((change) => ({ file: configIn(folder), ...change })),
    {
      file: join(folder, "hooks.json"),
      why: "give the model the active profiles, and a checkpoint after compaction",
      at: ["hooks", "SessionStart"],
      append: { matcher: "startup|clear|compact", hooks: [{ type: "command", command: `${pith} hook codex` }] },
    },
  ];
}

/** The user's own start-up files are left out, since a trial is not the place to run them. */
function shellVariables(place: SetupTarget): Env {
  const inForce = (name: string) => [name, settingIn(scopeOf(place), [POLICY, "set", name])];
  return { ...Object.fromEntries([...STARTUP_VARIABLES, "SHLVL"].map(inForce)), CODEX_TOOL_CALL_ID: "trial" };
}

/** A project's tables are merged with the user's, but its list replaces theirs. */
function wouldHideUsers(at: readonly string[], place: SetupTarget): boolean {
  if (settingIn(scopeOf(place), at) !== undefined) return false;
  const roots = at === WRITABLE && settingIn(codexFolder(place.env), at);
  return Array.isArray(roots) && roots.some((root) => root !== place.store);
}
