import { matchRole, type Pack } from "../../packs/pack";
import type { Line } from "../../stream";
import { type Marker, markerOf } from "./roles";

/** A line with a role, and the lines that belong to it. */
export interface TestSection extends Marker {
  readonly head: Line;
  readonly body: Line[];
}

export interface Outline {
  readonly sections: readonly TestSection[];
  /** Lines with text that belong to no section. */
  readonly strays: readonly Line[];
}

/** With nothing to close it, a section may have run into another command's output. */
const UNCLOSED_LINES = 24;

const RULE = /^\s*[-=]{20,}$/;

export const indentOf = (text: string) => text.length - text.trimStart().length;
export const isBlank = ({ text }: Line) => text.trim() === "";

/** Cuts a run at the lines that have a role. */
export function outline(lines: readonly Line[], packs: readonly Pack[]): Outline {
  const sections: TestSection[] = [];
  const strays: Line[] = [];
  let open: TestSection | undefined;
  for (const line of lines) {
    const marker = isBlank(line) ? undefined : markerOf(line.text, packs);
    if (marker) {
      open = { ...marker, head: line, body: [] };
      if (marker.role === "passed" || marker.role === "failed" || marker.role === "failure") dropHeadings(strays, line);
      sections.push(open);
    } else if (open && continues(open, line)) {
      open.body.push(line);
    } else {
      open = undefined;
      if (!isBlank(line) && !RULE.test(line.text)) strays.push(line);
    }
  }
  const overrun = open?.body.splice(UNCLOSED_LINES).filter((line) => !isBlank(line)) ?? [];
  return { sections, strays: strays.concat(overrun) };
}

function continues({ role, head, body, pack }: TestSection, line: Line): boolean {
  if (role === "start") return true;
  if (role === "warning" || role === "failed") return !isBlank(line) && indentOf(line.text) > indentOf(head.text);
  if (role !== "failure" && role !== "output") return matchRole(pack, "noise", line.text) !== undefined;
  // An indented section ends at the margin, unless its title stands there.
  const { text: first } = body[0] ?? line;
  const isNested = indentOf(head.text) > 1 && !(indentOf(first) === 0 && matchRole(pack, "title", first));
  if (isNested) return isBlank(line) || indentOf(line.text) > 0;
  return role === "failure" || !isBlank(line);
}

/** The names of suites stand directly above their tests, each indented less than the next. */
function dropHeadings(strays: Line[], test: Line): void {
  for (let below = test, above = strays.at(-1); above; below = above, above = strays.at(-1)) {
    const indent = indentOf(above.text);
    if (above.number !== below.number - 1 || indent === 0 || indent >= indentOf(below.text)) return;
    strays.pop();
  }
}
