// Rules are Starlark programs, so Codex itself is asked what they decide.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";
import * as v from "valibot";
import type { Env } from "../../system/env";
import { namesIn } from "../../system/private-files";
import { attempt, PithError } from "../../text/errors";
import type { Rules, Where } from "../host";
import { codexFolder, projectFolders } from "./files";
import { profileRules } from "./profile";

const Verdict = v.object({
  decision: v.optional(v.string()),
  matchedRules: v.array(
    v.object({ prefixRuleMatch: v.object({ matchedPrefix: v.array(v.string()), decision: v.string() }) }),
  ),
});

export function codexRules(where: Where): Rules {
  return {
    path: profileRules(where),
    command(words) {
      const { decision, rule } = decide(words, where);
      if (decision === "forbidden") return rule;
      // pith cannot ask, and Codex did not see the command in order to.
      if (decision === "prompt") throw needsApproval(`Codex's rule ${rule} asks about ${words[0]}`);
      if (decision === undefined && isForcedRemoval(words)) throw needsApproval("Codex itself checks each rm -f");
      return undefined;
    },
  };
}

/** The strictest decision of the rules that match, if any do. */
export function decide(words: readonly string[], where: Where): { decision?: string; rule?: string } {
  const files = ruleFiles(where);
  if (files.length === 0) return {};
  const args = ["execpolicy", "check", ...files.flatMap((file) => ["--rules", file]), "--", ...words];
  const program = findCodex(where.env);
  if (!program) throw needsApproval("codex is not on the PATH, so its rules cannot be checked");
  const { stdout } = spawnSync(program, args, { env: where.env, encoding: "utf8", input: "", timeout: 20_000 });
  const verdict = attempt(() => v.parse(Verdict, JSON.parse(stdout)));
  if (!verdict) throw needsApproval(`codex execpolicy check could not apply ${files.join(", ")}`);
  const { decision, matchedRules } = verdict;
  const match = matchedRules.find(({ prefixRuleMatch }) => prefixRuleMatch.decision === decision)?.prefixRuleMatch;
  return { decision, rule: `prefix_rule(pattern=${JSON.stringify(match?.matchedPrefix)}, decision="${decision}")` };
}

const needsApproval = (cause: string) => new PithError("refused", `${cause}; nothing was run, so run it without pith`);

function ruleFiles(where: Where): string[] {
  return ["/etc/codex", codexFolder(where.env), ...projectFolders(where)].flatMap((layer) => {
    const names = attempt(() => namesIn(join(layer, "rules"))) ?? [];
    return names.filter((name) => name.endsWith(".rules")).map((name) => join(layer, "rules", name));
  });
}

/** A login shell may drop Codex from the PATH, but Codex then adds a folder of tools that lies beside its program. */
function findCodex(env: Env): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const beside = folders.filter((folder) => basename(folder) === "codex-path").map((folder) => join(folder, "../bin"));
  return [...beside, ...folders].map((folder) => join(folder, "codex")).find(existsSync);
}

/** With no rule for it, Codex asks about this or refuses it. `execpolicy check` does not say so. */
function isForcedRemoval([program, ...args]: readonly string[]): boolean {
  const options = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return program === "rm" && options.some((option) => /^(?:--force$|-[a-zA-Z]*f)/.test(option));
}
