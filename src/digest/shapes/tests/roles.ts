import { type Groups, matchRole, type Pack } from "../../packs/pack";

/** The kinds of line in a test run. */
export const ROLES = {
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

export interface Marker {
  readonly role: (typeof BOUNDARIES)[number];
  readonly pack: Pack;
  readonly groups: Groups;
}

/** One runner may quote another, as CTest does GoogleTest, so every pack is asked about every line. */
export function markerOf(text: string, packs: readonly Pack[]): Marker | undefined {
  for (const pack of packs) {
    for (const role of BOUNDARIES) {
      const groups = matchRole(pack, role, text);
      if (groups) return { role, pack, groups };
    }
  }
  return undefined;
}
