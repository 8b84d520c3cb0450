/** The kinds of line in a test run. A line has the first role that it matches. */
export const ROLES = {
  totals: "The counts or the verdict of a run. Always shown.",
  failure: "Opens the report of one failure, which runs to the next line with a role. Groups: name, message.",
  failed: "Names a failed test, with no report below it. Groups: name, message.",
  start: "A test begins. What it prints is shown if it fails or never ends. Group: name.",
  passed: "A test that passed or was skipped. Group: name.",
  warning: "Opens a warning, which runs to the next line with a role.",
  output: "Opens what a test printed. Only lines that sound like trouble are kept.",
  routine: "A banner, a rule or progress. Ends a report, and is never shown.",
  noise: "A line inside a report that is never shown, and does not end it.",
} as const;
export type Role = keyof typeof ROLES;
