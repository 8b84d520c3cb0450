import type { Shape } from "../shape";

export const diagnosticsShape: Shape = {
  name: "diagnostics",
  roles: {
    problem:
      "Starts an error or a warning. Groups, all optional: message, place (such as src/a.c:4:2), severity, rule.",
    place: "Gives the place of the problem above it, in the group place.",
    file: "Names, in the group file, the file of the problems below it, whose places start at the line number.",
    context: "Leads up to the next problem. A group place may name the user's own line behind it.",
    note: "Explains the problem above it, such as what was expected. Shown before any source.",
    source: "Quoted source or advice under a problem. Shown while there is room.",
    summary: "The tool's totals or verdict. Always shown.",
    noise: "Routine output. Left out.",
  },
  claim: () => undefined,
};
