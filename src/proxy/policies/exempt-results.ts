// Which results the policies leave alone, told by a tool's name and by what the user said in them.

import type { Call } from "../../fold/history";
import { userWordsIn } from "../../fold/speakers";
import { isInstructionTool } from "../../fold/tools";

/** The words of a tool's name, however its host spells it: `MultiEdit`, `read_file`, `mcp__fs__read-file`. */
export function isNamed(tool: string, words: ReadonlySet<string>): boolean {
  return tool.split(/[^A-Za-z]+|(?<=[a-z])(?=[A-Z])/).some((word) => words.has(word.toLowerCase()));
}

/** Their results are instructions or the user's own words, which hold for the whole conversation. */
const INSTRUCTING = new Set(["skill", "question", "user", "plan"]);
/** Their results were asked for by name, or are another model's prose. */
export const READING = new Set("read view open cat file files fetch webfetch task agent".split(" "));
export const SEARCHING = new Set(["grep"]);
export const WRITING = new Set("edit multiedit editor write patch replace create".split(" "));

/** Whether its result must stay as it is: a skill, standing rules, or words of the user, as on a refused call. */
export function holdsInstructions(
  { tool, result }: Pick<Call, "tool" | "result">,
  instructionTools: readonly string[] = [],
): boolean {
  if (isNamed(tool, INSTRUCTING) || isInstructionTool(tool, instructionTools)) return true;
  return userWordsIn({ tool, input: undefined, result }).length > 0;
}
