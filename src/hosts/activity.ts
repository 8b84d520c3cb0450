import { claudeTranscripts } from "./claude/transcript";
import { codexTranscripts } from "./codex/transcript";
import type { Activity, FinishedCommand } from "./host";
import { piTranscripts } from "./pi/transcript";
import { readTime, stringAt, type TranscriptEntry, type TranscriptFormat } from "./transcript";

/** They are listed apart from the hosts' rows, which every hook loads. */
export const TRANSCRIPT_FORMATS: readonly TranscriptFormat[] = [claudeTranscripts, codexTranscripts, piTranscripts];

/** As Claude Code and pi word it. Any other error means that the command never ran to its end. */
const EXIT_STATUS = /^Exit code (\d+)|Command exited with code (\d+)$/;

/** What the lines of a transcript tell, compacted ones included. */
export function readActivity(lines: Iterable<unknown>): Activity {
  let entryOf: ((line: unknown) => TranscriptEntry | undefined) | undefined;
  let began = Date.now();
  const calls = new Map<string | undefined, string | undefined>();
  const commands: FinishedCommand[] = [];
  for (const line of lines) {
    // Claude Code does not write its lines in the order of their times.
    began = Math.min(began, readTime(line) ?? began);
    entryOf ??= TRANSCRIPT_FORMATS.find((format) => format.recognises(line))?.reader();
    const { parts = [], ran } = entryOf?.(line) ?? {};
    if (ran) commands.push(ran);
    for (const part of parts) {
      if (part.kind === "call") calls.set(part.id, /^bash$/i.test(part.tool) ? stringAt(part.input, "command") : "");
      const command = part.kind === "result" && calls.get(part.id);
      if (!command) continue;
      const exit = part.isError ? EXIT_STATUS.exec(part.text)?.slice(1).join("") : "0";
      if (exit) commands.push({ command, exit: Number(exit), output: exit === "0" ? "" : part.text });
    }
  }
  return { began, commands };
}
