import { bytesShownBy } from "../hosts/calling-host";
import { type Effect, minutesBetween, type ReportLine, tokensIn } from "./effect";

type View = ReportLine<"run" | "digest">;

const RERUN_MINUTES = 5;

/** What showing some output saved. `previous` is the output before it in the same project. */
export function viewEffects(line: View, previous: View | undefined): Effect[] {
  const { command, host, rawBytes, rawLines, exit, shownBytes } = line;
  const unshortened = bytesShownBy(host, { bytes: rawBytes, lines: rawLines, exit });
  if (previous && isRerun(line, previous)) {
    return [{ kind: "reruns", line, command, tokens: tokensIn(line.passed ? unshortened : shownBytes) }];
  }
  return line.passed || rawBytes === 0
    ? []
    : [{ kind: "saving", line, command, tokens: tokensIn(unshortened - shownBytes) }];
}

/** The same command with the same outcome, straight after a view: the view did not answer the question. */
function isRerun(line: View, previous: View): boolean {
  const isSame =
    line.command === previous.command && line.exit === previous.exit && line.rawBytes === previous.rawBytes;
  return isSame && !previous.passed && minutesBetween(previous, line) <= RERUN_MINUTES;
}
