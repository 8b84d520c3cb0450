// Cuts a test run into sections at the lines that have a role, and follows each test from its start to its result.

import { type Groups, matchRole, type Pack } from "../../packs/pack";
import type { Line } from "../../stream";

/** The kinds of line in a test run, as a pack's author reads of them. */
export const TEST_ROLES = {
  totals: "The counts or the verdict of a run. Always shown.",
  passed: "A test that passed or was skipped. Group: name.",
  failure:
    "Opens the report of one failure, which runs to the next line with a role. Groups: name, message. With a message alone, it is named after the last `failed` line.",
  failed: "Names a failed test, whose report is elsewhere if it has one. Groups: name, message.",
  start: "A test begins. What it prints is its report if it fails or never ends. Group: name.",
  heading: "Names the tests below it, up to the next heading. Shown only with a failure. Group: name.",
  warning: "A warning. The lines indented below it are left out.",
  output: "Opens what a test printed, which is shown in brief.",
  routine: "A banner, a rule or progress. Ends a report, and is never shown.",
  noise: "Within a report or directly below a line with a role: never shown, and ends nothing.",
  stacked: "A failure with no report of its own shares that of the failure directly below, if both match this.",
  closing: "A failure that matches this, has no report and follows one indented deeper is only that one's suite.",
  title: "Directly below the first line of a report, the rest of the test's name.",
  cause: "In a report, says what went wrong. Indented lines above it count as quoted source, and are left out.",
} as const;

/** The roles that end whatever came before them, in the order in which they are tried. */
const BOUNDARIES = [
  "totals",
  "passed",
  "failure",
  "failed",
  "start",
  "heading",
  "warning",
  "output",
  "routine",
] as const;

interface RoleMatch {
  readonly role: (typeof BOUNDARIES)[number];
  readonly pack: Pack;
  readonly groups: Groups;
}

/**
 * The role that starts a section at this line, if any. One runner may quote another, as CTest does GoogleTest, so every
 * pack is asked about every line.
 */
export function findTestRole(text: string, packs: readonly Pack[]): RoleMatch | undefined {
  for (const pack of packs) {
    for (const role of BOUNDARIES) {
      const groups = matchRole(pack, role, text);
      if (groups) return { role, pack, groups };
    }
  }
  return undefined;
}

/** A line with a role, and the lines that belong to it. */
export interface TestSection extends RoleMatch {
  readonly head: Line;
  readonly body: Line[];
}

export interface TestRun {
  readonly sections: readonly TestSection[];
  /** Lines with text that belong to no section. */
  readonly strays: readonly Line[];
}

/** The last section keeps only this many lines. Nothing closes it, so it may have run into another command's output. */
const UNCLOSED_LINES = 24;

const RULE = /^\s*[-=]{20,}$/;

export const indentWidth = (text: string) => text.length - text.trimStart().length;
export const isBlankLine = ({ text }: Line) => text.trim() === "";

/** Cuts a run at the lines that have a role. */
export function splitSections(lines: readonly Line[], packs: readonly Pack[]): TestRun {
  const sections: TestSection[] = [];
  const strays: Line[] = [];
  let open: TestSection | undefined;
  for (const line of lines) {
    const marker = isBlankLine(line) ? undefined : findTestRole(line.text, packs);
    if (marker) {
      open = { ...marker, head: line, body: [] };
      if (marker.role === "passed" || marker.role === "failed" || marker.role === "failure") dropHeadings(strays, line);
      sections.push(open);
    } else if (open && continues(open, line)) {
      open.body.push(line);
    } else {
      open = undefined;
      if (!isBlankLine(line) && !RULE.test(line.text)) strays.push(line);
    }
  }
  const overrun = open?.body.splice(UNCLOSED_LINES).filter((line) => !isBlankLine(line)) ?? [];
  return { sections, strays: strays.concat(overrun) };
}

/** Whether a line without a role belongs to the open section. */
function continues({ role, head, body, pack }: TestSection, line: Line): boolean {
  if (role === "start") return true;
  if (role === "warning" || role === "failed")
    return !isBlankLine(line) && indentWidth(line.text) > indentWidth(head.text);
  if (role !== "failure" && role !== "output") return matchRole(pack, "noise", line.text) !== undefined;
  // An indented section ends at the margin, unless its title stands there.
  const { text: first } = body[0] ?? line;
  const isNested = indentWidth(head.text) > 1 && !(indentWidth(first) === 0 && matchRole(pack, "title", first));
  if (isNested) return isBlankLine(line) || indentWidth(line.text) > 0;
  return role === "failure" || !isBlankLine(line);
}

/**
 * Takes the names of suites out of the strays. They stand right above their tests, each indented less than the next.
 */
function dropHeadings(strays: Line[], test: Line): void {
  for (let below = test, above = strays.at(-1); above; below = above, above = strays.at(-1)) {
    const indent = indentWidth(above.text);
    if (above.number !== below.number - 1 || indent === 0 || indent >= indentWidth(below.text)) return;
    strays.pop();
  }
}

/** What happened between the start of each test and its result. */
interface Running {
  /** What each failed test printed. */
  readonly printedBy: Map<TestSection, Line[]>;
  /** What the other tests printed. */
  readonly printed: Line[];
  readonly unfinished: readonly TestSection[];
}

/** Pairs each `start` line with its test's result. Tests may run in parallel, and so interleave. */
export function followTests(sections: readonly TestSection[]): Running {
  const printedBy = new Map<TestSection, Line[]>();
  const printed: Line[][] = [];
  const open = new Map<string, TestSection[]>();
  let latest = "";
  for (const section of sections) {
    const { role, groups } = section;
    // A result with no name is that of the test that began last.
    const name = groups.name ?? latest;
    if (role === "start") {
      latest = name;
      const starts = open.get(name) ?? [];
      starts.push(section);
      open.set(name, starts);
    } else if (role === "passed" || role === "failed" || role === "failure") {
      const lines = open.get(name)?.flatMap(({ body }) => body) ?? [];
      if (role === "passed" || !groups.name) printed.push(lines);
      else if (lines.length > 0) printedBy.set(section, lines);
      open.delete(name);
    }
  }
  // Where a runner has no word for a pass, a test is over once anything else begins.
  const isOver = (start: TestSection) => !start.pack.lines.passed && start !== sections.at(-1);
  const unfinished = [...open.values()].flatMap((starts) => starts.filter((start) => !isOver(start)).slice(0, 1));
  for (const starts of open.values()) printed.push(starts.flatMap(({ body }) => body));
  return { printedBy, printed: printed.flat().filter((line) => !isBlankLine(line)), unfinished };
}
