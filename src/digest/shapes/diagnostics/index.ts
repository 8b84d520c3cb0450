import { matchRole, packsFor } from "../../packs/pack";
import { rangesOf, type Shape } from "../../shape";
import { unreadLines } from "../../totals";
import { problemFacts } from "./facts";
import { generalPack, LIKE_A_PROBLEM } from "./general";
import { withoutEchoes, withSharedOrigins } from "./groups";
import { Reader } from "./reader";
import { countFacts, summaryFacts } from "./totals";

/** Errors and warnings that name a place: the output of compilers, linkers, type checkers and linters. */
export const diagnosticsShape: Shape = {
  name: "diagnostics",
  reads: "failures",
  skipsPrintedFiles: true,
  roles: {
    problem:
      "Starts an error or a warning. Groups, all optional: message, place (such as src/a.c:4:2), severity, rule.",
    place: "Gives the place of the problem above it, in the group place.",
    file: "Heads the problems below it, with their file in the group file, or their whole place in the group at.",
    context: "Leads up to the next problem. A group place may name the user's own line behind it.",
    note: "Explains the problem above it, such as what was expected. Groups, both optional: message, place.",
    source: "Quoted source or advice under a problem. Shown while there is room.",
    summary: "The tool's totals or verdict. Always shown.",
    noise: "Routine output. Left out.",
  },
  claim(stream, hints) {
    const packs = packsFor("diagnostics", stream.sample, hints.packs);
    if (packs.length === 0 && !LIKE_A_PROBLEM.test(stream.sample)) return undefined;
    const lines = stream.lines();
    const { problems: printed, summaries, claimed } = new Reader([...packs, generalPack()], lines);
    const problems = withoutEchoes(withSharedOrigins(printed));
    const hasVerdict = summaries.some(({ text }) => packs.some((pack) => matchRole(pack, "summary", text)));
    if (problems.length === 0 && !hasVerdict) return undefined;
    const facts = problemFacts(problems, hints.failed);
    // Of a very long stream only the ends are read, and a count of those would mislead.
    const counts = unreadLines(stream) === 0 ? countFacts(problems, summaries, facts.length) : [];
    return { lines: rangesOf(claimed), facts: [...summaryFacts(summaries), ...counts, ...facts] };
  },
};
