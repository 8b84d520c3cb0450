import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { namesIn } from "../system/private-files";
import { attempt } from "../text/errors";
import type { Json } from "../text/values";
import { shellQuote } from "../text/words";
import type { HookServices, SetupTarget } from "./host";
import { stringAt } from "./transcript";

/** The reply to `SessionStart` in Claude Code and Codex, which send it again after each compaction. */
export function sessionStartReply(event: unknown, pith: HookServices): Json | undefined {
  const transcript = stringAt(event, "source") === "compact" && stringAt(event, "transcript_path");
  const texts = [pith.standingText(), transcript && pith.checkpoint(transcript)];
  const additionalContext = texts.filter(Boolean).join("\n\n");
  return additionalContext ? { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext } } : undefined;
}

/** For a host that lets nothing replace the output of a command. */
export const RUN_NOTE =
  "Put `pith run --` before a command that may print a lot, such as a build, tests or logs. It keeps the exit status, " +
  "stores all the output and prints a digest with a handle. `pith get HANDLE` reads more: add lines such as 10-40, " +
  "or --grep PATTERN.";

/** The shell line that lets `pith` be found. */
export const pathLine = ({ launcher }: SetupTarget) => `export PATH="$PATH":${shellQuote(dirname(launcher))}`;

/**
 * When the newest of some files was made, with one pattern for each name on the way to them.
 * Not when it was changed: a transcript goes on changing long after its session's hook has fired.
 */
export function newestCreationTime(path: string, [pattern, ...deeper]: readonly RegExp[]): number | undefined {
  if (!pattern) return attempt(() => statSync(path).birthtimeMs);
  const names = (attempt(() => namesIn(path)) ?? []).filter((name) => pattern.test(name));
  return (
    names.reduce((latest, name) => Math.max(latest, newestCreationTime(join(path, name), deeper) ?? 0), 0) || undefined
  );
}
