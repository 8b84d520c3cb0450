// Applies the deny and ask rules that an organisation gives Copilot CLI. A user's own are flags, and in no file.

import { join } from "node:path";
import { homeFolder } from "../../system/env";
import { repositoryRoot } from "../../system/paths";
import type { HostCall, Rules } from "../host";
import { escapeGlob, matchesGlob } from "../permissions/wildcard";
import { type ListedRule, listedRules } from "../settings-file";

const MANAGED_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/GitHubCopilot" : "/etc/github-copilot";

export function copilotRules({ env, cwd, startsServer }: HostCall, folder = MANAGED_FOLDER): Rules {
  const file = join(folder, "managed-settings.json");
  const denied = listedRules(file, "deny");
  const asked = listedRules(file, "ask").map((rule) => ({ ...rule, text: `${rule.text} (pith cannot ask)` }));
  const roots = { "//": "/", "/": repositoryRoot(cwd), "~/": homeFolder(env), "./": cwd };
  const covers = ({ pattern }: ListedRule, path: string) => {
    const [prefix, root] = Object.entries(roots).find(([each]) => pattern.startsWith(each)) ?? [];
    return matchesGlob(prefix && root ? `${escapeGlob(root)}/${pattern.slice(prefix.length)}` : `**/${pattern}`, path);
  };
  // Under a rule for all commands, the host has asked about this call of pith, which shows the command.
  const forCommands = [...denied, ...asked.filter(({ pattern }) => pattern !== "*" && !startsServer)];
  return {
    command: (words) =>
      forCommands.find(({ tool, pattern }) => /^(?:Shell|Bash)$/.test(tool) && fitsCommand(pattern, words.join(" ")))
        ?.text,
    path(path, access) {
      // An edit shows a file's text, so a rule for reading binds it too.
      const tools = access === "read" ? ["Read"] : ["Read", "Edit", "Write"];
      return [...denied, ...asked].find((rule) => tools.includes(rule.tool) && covers(rule, path))?.text;
    },
    pathsBindCommands: true,
  };
}

/** `git push *` is a prefix. Any other pattern is the exact text. */
function fitsCommand(pattern: string, line: string): boolean {
  return pattern === "*" || (pattern.endsWith(" *") ? `${line} `.startsWith(pattern.slice(0, -1)) : pattern === line);
}
