// Tells which results a policy must leave alone, by a tool's name and by what the user said in them. Each policy that
// changes results asks this itself.

import type { Call } from "../../fold/history";
import { userWordsIn } from "../../fold/speakers";
import { isInstructionTool } from "../../fold/tools";

/** The results of tools with such a word in their name are instructions or the user's own answers. */
const INSTRUCTING_WORDS = ["skill", "question", "user", "plan"];

/**
 * Whether a tool's name has one of these words, however its host spells it: `MultiEdit`, `read_file`,
 * `mcp__fs__read-file`. This is looser than the fold's `toolKind` on purpose. The fold reports what a call did, so it
 * must be sure of the one kind. A policy asks what a tool might be: `get_file_contents` is a search to the fold, but
 * its result was asked for.
 */
export function hasToolWord(tool: string, words: readonly string[]): boolean {
  return tool.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).some((word) => words.includes(word.toLowerCase()));
}

/**
 * Whether a result holds for the whole conversation, and must stay as it is: a skill, standing rules, or words of the
 * user, such as the reason for refusing a call.
 */
export function holdsInstructions(
  { tool, result }: Pick<Call, "tool" | "result">,
  instructionTools: readonly string[] = [],
): boolean {
  if (hasToolWord(tool, INSTRUCTING_WORDS) || isInstructionTool(tool, instructionTools)) return true;
  return userWordsIn({ tool, input: undefined, result }).length > 0;
}
