import { basename, join } from "node:path";
import { shellQuote } from "../../text/words";
import type { SetupChange, SetupTarget } from "../host";
import { pathLine } from "../path-line";
import { modChanges } from "./fold";
import { DIGESTED_TOOLS } from "./hook";
import { layersOf, ownSettings, stateFile, userFolder } from "./settings";

export const PREFIX = "CLAUDE_CODE_SHELL_PREFIX";
const NEXT_PREFIX = "PITH_NEXT_PREFIX";

export function claudeChanges(place: SetupTarget): SetupChange[] {
  const { env, project, launcher, shell, store } = place;
  const file = ownSettings(env, project);
  const hook = { type: "command", command: `${shellQuote(launcher)} hook claude` };
  // The host sets the PATH anew for each command, and then reads this file.
  const extendPath = pathLine(place);
  const pathHook = { type: "command", command: `printf '%s\\n' ${shellQuote(extendPath)} >> "$CLAUDE_ENV_FILE"` };
  const next = earlierPrefix(place);
  const prefix = join(userFolder(env), "pith/libexec/pith-shell");
  return [
    { file: prefix, why: "keep commands running if pith is deleted", wholeFile: prefixText(shell) },
    { file, why: "digest commands' large output", at: ["env", PREFIX], set: prefix },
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

export const isOurs = (prefix: unknown) => typeof prefix === "string" && basename(prefix) === "pith-shell";

/** The prefix that would count if ours were not there. */
function earlierPrefix({ env, project }: SetupTarget): string | undefined {
  const layers = layersOf(env, project).filter(({ scope }) => scope !== "managed");
  const sources = [...layers.map((layer) => (name: string) => layer.get("env", name)), (name: string) => env[name]];
  const prefixes = sources.map((read) => (isOurs(read(PREFIX)) ? read(NEXT_PREFIX) : read(PREFIX)));
  return prefixes.find((prefix): prefix is string => typeof prefix === "string");
}
