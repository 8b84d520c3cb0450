import { join } from "node:path";
import { shellQuote } from "../../text/words";
import type { Host, HostFault, SetupChange, SetupTarget } from "../host";
import { latestBegun } from "../transcripts";
import { geminiFolder, settingsOf, textsIn } from "./files";
import { geminiHook } from "./hook";
import { geminiRules, ruleAgainstReading, SHELL } from "./policies";
import { geminiBehindProxy } from "./proxy";

export const gemini: Host = {
  name: "gemini",
  title: "Gemini CLI",
  testedWith: "0.72.0",
  program: "gemini",
  mark: "GEMINI_CLI",
  folder: geminiFolder,
  changes,
  hook: geminiHook,
  faults,
  lastUsed: (env) => latestBegun(join(geminiFolder(env), "tmp"), [/./, /^chats$/, /^session-/]),
  rules: geminiRules,
  behindProxy: geminiBehindProxy,
  bindsReasoning: true,
};

function changes({ env, project, launcher }: SetupTarget): SetupChange[] {
  const folder = project ? join(project, ".gemini") : geminiFolder(env);
  const file = join(folder, "settings.json");
  const pith = shellQuote(launcher);
  const hook = (event: string, why: string, matcher?: string, guard = ""): SetupChange => {
    // Gemini blocks the call if a hook fails, as it would where the launcher is missing, such as in a container.
    const command = `${guard}${pith} hook gemini 2>/dev/null || true`;
    const hooks = [{ type: "command", name: "pith", command }];
    return { file, why, at: ["hooks", event], append: matcher ? { matcher, hooks } : { hooks } };
  };
  const unlessOnPath = `command -v pith >/dev/null || PITH_LAUNCHER=${pith} `;
  const server = { command: launcher, args: ["mcp", "--host", "gemini"] };
  const policy = { file: join(folder, "policies/pith.toml"), why: "allow retrieval", wholeFile: retrievalPolicy(pith) };
  return [
    hook("AfterTool", "digest large results of commands and MCP tools", `^(${SHELL}|mcp_.*)$`),
    hook("BeforeTool", "find pith get where pith is not on the PATH", `^${SHELL}$`, unlessOnPath),
    hook("SessionStart", "give the model the active profiles"),
    { file, why: "serve pith's tools over MCP", at: ["mcpServers", "pith"], set: server },
    // Gemini reads no policies from a project.
    ...(project ? [] : [policy]),
  ];
}

const retrievalPolicy = (pith: string) => `# Written by pith setup. At priority 0, your own rules outrank these.

[[rule]]
mcpName = "pith"
toolName = "get"
decision = "allow"
priority = 0

[[rule]]
toolName = "${SHELL}"
commandPrefix = ["pith get", ${JSON.stringify(`${pith} get`)}]
modes = ["default", "autoEdit", "yolo"]
decision = "allow"
priority = 0
`;

function faults(place: SetupTarget): HostFault[] {
  const where = { env: place.env, cwd: place.project ?? place.cwd };
  const settings = settingsOf(where);
  const rule = ruleAgainstReading(join(geminiFolder(place.env), "tmp/pith.txt"), where);
  const policyPaths = textsIn(settings("policyPaths"));
  const faultIf = (isSo: unknown, problem: string, fix: string) => (isSo ? [{ problem, fix }] : []);
  return [
    ...faultIf(settings("hooksConfig", "enabled")[0] === false, "hooks are off", "set hooksConfig.enabled to true"),
    ...faultIf(
      textsIn(settings("hooksConfig", "disabled")).includes("pith"),
      "pith's hooks are disabled",
      'remove "pith" from hooksConfig.disabled',
    ),
    ...faultIf(
      rule,
      `results pass whole, since the rule ${rule} stops read_file, which delivers a view`,
      `allow read_file under ${join(geminiFolder(place.env), "tmp")}`,
    ),
    ...faultIf(
      !place.project &&
        policyPaths.length > 0 &&
        !policyPaths.some((path) => /\.gemini\/policies(?:\/|\/pith\.toml)?$/.test(path)),
      "policyPaths hides the policy that allows pith get",
      `add ${join(geminiFolder(place.env), "policies/pith.toml")} to policyPaths`,
    ),
  ];
}
