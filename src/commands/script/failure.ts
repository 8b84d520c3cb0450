import { clip } from "../../text/clip";
import { redact } from "../../text/redact";

/** The name of the script in stacks. */
export const SCRIPT_NAME = "script.js";
const WIDTH = 4000;
const SEEKS_THE_HOST = /'(?:require|process|fetch|Buffer|setTimeout|Deno|Bun)' is not defined|could not load module/;

/** What a script threw, with its own line. */
export function failureOf(thrown: string, stack: string, code: string, names: readonly string[]): string {
  const line = Number(stack.split(`${SCRIPT_NAME}:`)[1]?.match(/^\d+/));
  const isImport = thrown.startsWith("SyntaxError") && /^\s*import\b/.test(code.split("\n")[line - 1] ?? "");
  const hint = isImport || SEEKS_THE_HOST.test(thrown) ? `; a script has only console.log and ${names.join(", ")}` : "";
  return `${line ? `line ${line}: ` : ""}${clip(redact(thrown), WIDTH)}${hint}`;
}
