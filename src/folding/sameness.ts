// Tells a conversation from another with the same fingerprint: the same words and calls, but other results, notes,
// images or folder. A fold made for the one must never be sent in the other.

import { statedFolder } from "../fold/actions";
import type { Call, Fold, History } from "../fold/history";
import { classifyVoice, userWordsIn } from "../fold/speakers";
import { sha256 } from "../text/hash";

/** What hosts leave of an old result that they clear themselves. Gemini CLI keeps its start above the notice. */
const CLEARED =
  /^\[[^\n\]]{0,80}\b(?:cleared|pruned)\b[^\n\]]{0,80}\]$|^<tool_output_masked>|^.{0,80}output too large/is;
const COLLAPSED = "\n... [Tool output collapsed ";

/** Whether the host has replaced a call's result by a notice of its own. */
export function wasCleared({ result }: Call): boolean {
  return result !== undefined && (CLEARED.test(result.text.slice(0, 400)) || result.text.includes(COLLAPSED));
}

/** A short hash of each thing that a fold's record was written from, and that its fingerprint leaves out. */
export function markContent(history: History, { keptFrom, madeAt }: Fold, folder: string | undefined): string[] {
  const old = history.turns.slice(0, keptFrom);
  const marks = [`in ${folder ?? statedFolder({ opening: history.opening, turns: old })}`];
  for (const [turn, { calls, after }] of history.turns.slice(0, madeAt).entries()) {
    for (const [place, call] of calls.entries()) {
      const { text = "", isError = false, attachments = [] } = call.result ?? {};
      // A kept result is sent as the host has it, so the record depends only on whether its call failed.
      if (turn >= keptFrom) marks.push(`${turn} ${place} ${isError}`);
      else if (!wasCleared(call)) {
        // Hosts add and move reminders at the end of a result.
        const output = text.trimEnd().endsWith("</system-reminder>") ? text.split("<system-reminder>", 1)[0] : text;
        marks.push(
          `${turn} ${place} ${sha256(output?.trim() ?? "")}`,
          ...userWordsIn(call),
          ...attachments.map(({ data }) => data),
        );
      }
    }
    for (const message of turn < keptFrom ? after : []) {
      if (["instruction", "report", "summary"].includes(classifyVoice(message))) marks.push(message.text.trim());
      for (const { data } of message.attachments ?? []) marks.push(data);
    }
  }
  return marks.map((mark) => sha256(mark).slice(0, 12));
}

/**
 * Whether a history is the one that a fold was made for. It may lack a mark, since hosts clear results, but not add
 * one.
 */
export function hasSameContent(history: History, fold: Fold, folder: string | undefined, marks: readonly string[]) {
  const known = new Set(marks);
  return markContent(history, fold, folder).every((mark) => known.has(mark));
}
