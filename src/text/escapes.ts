// Removes what a terminal would not show: colours, redrawn text and control bytes.

// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are this module's subject

export const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f\ufeff]/;
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f]/g;

export function stripEscapes(text: string): string {
  return text.includes("\x1b") ? text.replace(ESCAPE, "") : text;
}

/** One line as a terminal would leave it: no colour, only the last redraw, and control bytes spelled out. */
export function plainLine(line: string): string {
  const bare = line.endsWith("\r") ? line.slice(0, -1) : line;
  if (!CONTROL.test(bare)) return bare;
  const redraws = stripEscapes(line.replace(/^\ufeff/, "")).split("\r");
  const last = redraws.findLast((redraw) => redraw.trim() !== "") ?? "";
  return last.replace(UNPRINTABLE, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
