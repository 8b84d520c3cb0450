import { basename, join } from "node:path";
import { PithError } from "../../text/errors";
import { shellQuote } from "../../text/words";
import type { Host, HostStart, ProxyAddresses, Redirection, SetupChange, SetupTarget } from "../host";
import { pathLine } from "../session-start";
import { claudeFaults, claudeFoldObstacle, lastSessionStart, modChanges, modStores } from "./faults";
import { claudeHook, DIGESTED_TOOLS } from "./hook";
import { claudeRules } from "./rules";
import {
  claudeFolder,
  findClaudeProject,
  personalSettingsFile,
  readClaudeSettings,
  readServerLayer,
  stateFile,
} from "./settings";

export const claude: Host = {
  name: "claude",
  title: "Claude Code",
  testedWith: "2.1.358",
  program: "claude",
  folder: claudeFolder,
  changes: claudeChanges,
  leftovers: modStores,
  hook: claudeHook,
  shellScript: (command) => `eval ${shellQuote(command)} < /dev/null && pwd -P >| /dev/null`,
  faults: claudeFaults,
  folds: true,
  foldObstacle: claudeFoldObstacle,
  lastUsed: lastSessionStart,
  rules: claudeRules,
  behindProxy: claudeBehindProxy,
};

export const PREFIX_VARIABLE = "CLAUDE_CODE_SHELL_PREFIX";
const NEXT_PREFIX = "PITH_NEXT_PREFIX";

function claudeChanges(place: SetupTarget): SetupChange[] {
  const { env, project, launcher, shell, store } = place;
  const file = personalSettingsFile(env, project);
  const hook = { type: "command", command: `${shellQuote(launcher)} hook claude` };
  // The host sets the PATH anew for each command, and then reads this file.
  const extendPath = pathLine(place);
  const pathHook = { type: "command", command: `printf '%s\\n' ${shellQuote(extendPath)} >> "$CLAUDE_ENV_FILE"` };
  const next = earlierPrefix(place);
  const prefix = join(claudeFolder(env), "pith/libexec/pith-shell");
  return [
    { file: prefix, why: "keep commands running if pith is deleted", wholeFile: prefixText(shell) },
    { file, why: "digest commands' large output", at: ["env", PREFIX_VARIABLE], set: prefix },
    ...(next ? [{ file, why: `keep running ${next} as a shell prefix`, at: ["env", NEXT_PREFIX], set: next }] : []),
    {
      file,
      why: "digest large results of MCP tools and Grep",
      at: ["hooks", "PostToolUse"],
      append: { matcher: DIGESTED_TOOLS, hooks: [hook] },
    },
    {
      file,
      why: "put pith on the commands' PATH, and state the profiles and checkpoints",
      at: ["hooks", "SessionStart"],
      append: { hooks: [pathHook, hook] },
    },
    { file, why: "allow pith get", at: ["permissions", "allow"], append: "Bash(pith get *)" },
    { file, why: "allow the MCP tool get", at: ["permissions", "allow"], append: "mcp__pith__get" },
    { file, why: "let the sandbox write to the store", at: ["sandbox", "filesystem", "allowWrite"], append: store },
    {
      file: stateFile(env),
      why: "serve pith's tools over MCP",
      at: [...(project ? ["projects", project] : []), "mcpServers", "pith"],
      set: { type: "stdio", command: launcher, args: ["mcp", "--host", "claude"] },
    },
    ...modChanges(place),
  ];
}

/** The host fails every command if its prefix is missing, so that lies beside its settings, and needs nothing else. */
function prefixText(shell: string): string {
  return `#!/bin/sh
# Written by pith setup, and removed by pith setup --undo. It is Claude Code's shell prefix.
pith_file=${shellQuote(shell)}
if [ -s "$pith_file" ] && [ -r "$pith_file" ]; then . "$pith_file"; fi

# pith is gone. An earlier prefix runs the script, or else the shell whose snapshot it loads.
case $${NEXT_PREFIX} in
  "" | */pith-shell) ;;
  *" -"*) exec "\${${NEXT_PREFIX}% -*}" "-\${${NEXT_PREFIX}##* -}" "$1" ;;
  *) exec "$${NEXT_PREFIX}" "$1" ;;
esac
case \${1%% && *} in */snapshot-zsh-*) pith_kind=zsh ;; *) pith_kind=bash ;; esac
for pith_shell in "$CLAUDE_CODE_SHELL" "$SHELL" $pith_kind; do
  case \${pith_shell##*/} in *$pith_kind*) command -v "$pith_shell" >/dev/null && exec "$pith_shell" -c "$1" ;; esac
done
exec /bin/sh -c "$1"
`;
}

export const isPithPrefix = (prefix: unknown) => typeof prefix === "string" && basename(prefix) === "pith-shell";

/** The prefix that would count if ours were not there. */
function earlierPrefix({ env, project }: SetupTarget): string | undefined {
  const layers = readClaudeSettings(env, project).filter(({ scope }) => scope !== "managed");
  const sources = [...layers.map((layer) => (name: string) => layer.get("env", name)), (name: string) => env[name]];
  const prefixes = sources.map((read) =>
    isPithPrefix(read(PREFIX_VARIABLE)) ? read(NEXT_PREFIX) : read(PREFIX_VARIABLE),
  );
  return prefixes.find((prefix): prefix is string => typeof prefix === "string");
}

const BASE_URL_VARIABLE = "ANTHROPIC_BASE_URL";
const CLOUDS = ["BEDROCK", "MANTLE", "ANTHROPIC_AWS", "VERTEX", "ANTHROPIC_GOOGLE_CLOUD", "FOUNDRY"].map(
  (cloud) => `CLAUDE_CODE_USE_${cloud}`,
);

/** The `env` of its settings outranks the environment, and `--settings` outranks all but the managed ones. */
function claudeBehindProxy({ env, cwd, args }: HostStart, { through }: ProxyAddresses): Redirection {
  const layers = readClaudeSettings(env, findClaudeProject({ env, cwd }));
  const layerWith = (name: string) => layers.find((layer) => typeof layer.get("env", name) === "string");
  const variable = (name: string) => `${layerWith(name)?.get("env", name) ?? env[name] ?? ""}`;
  const cloud = CLOUDS.find((name) => /^(?:1|true|yes|on)$/i.test(variable(name)));
  if (cloud) throw new PithError("refused", `with ${cloud}, Claude Code would pass the proxy by; start it plainly`);
  // With an address of the user's, Claude Code no longer fetches that policy.
  const policy = readServerLayer(env);
  if (!variable(BASE_URL_VARIABLE) && Object.keys(policy.get() ?? {}).length > 0)
    throw new PithError(
      "refused",
      `behind the proxy, Claude Code would drop the policy in ${policy.file}; start it plainly`,
    );

  const base = variable(BASE_URL_VARIABLE) || "https://api.anthropic.com";
  const pointing = { [BASE_URL_VARIABLE]: through(base) };
  const layer = layerWith(BASE_URL_VARIABLE);
  if (!layer) return { env: pointing };
  const refusal = (why: string) => new PithError("refused", `${layer.file} sets ${BASE_URL_VARIABLE}, ${why}`);
  if (layer.scope === "managed") throw refusal("so Claude Code would pass the proxy by; start it plainly");
  if (args.some((arg) => /^--setting(?:s|-sources)(?:=|$)/.test(arg)))
    throw refusal("which the proxy cannot follow with --settings or --setting-sources; export it instead");
  // Claude Code heeds a project only once it is trusted, and we would be sending it credentials before that.
  if (layer.scope === "project" && env[BASE_URL_VARIABLE] !== base)
    throw refusal("and credentials would go there; if you trust it, export the same value");
  return { env: pointing, args: ["--settings", JSON.stringify({ env: pointing }), ...args] };
}
