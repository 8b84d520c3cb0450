import { bytesShownBy } from "../hosts/calling-host";
import type { LedgerLine } from "../store/ledger";
import { CHARACTERS_PER_TOKEN } from "../text/page";
import type { Report } from "./report";

export type ReportLine<Kind> = LedgerLine & { readonly kind: Kind };

/** One gain or one cost. Every figure in a report is a sum of these. */
export interface LedgerEffect {
  readonly kind: "saving" | keyof Report["costs"];
  /** The line that tells when and where. */
  readonly line: LedgerLine;
  readonly command?: string;
  readonly policy?: string;
  /** The index of the fold that it belongs to. */
  readonly fold?: string;
  /** Of a policy's saving, the requests that it stands for. */
  readonly requests?: number;
  /** At cache prices. */
  readonly tokens: number;
  readonly dollars?: number;
}

/** One rate for what was left out and what was read back, so that reading everything back can never be a gain. */
export const bytesToTokens = (bytes: number): number => bytes / CHARACTERS_PER_TOKEN;

/** Only exact bytes come unpaged. They usually go to a file, but are taken to reach the model up to the host's limit. */
export function retrievedTokens({ mode, host, shownBytes }: ReportLine<"get">): number {
  return bytesToTokens(mode === "raw" ? bytesShownBy(host, { bytes: shownBytes }) : shownBytes);
}

export function minutesBetween(earlier: LedgerLine, later: LedgerLine): number {
  return (Date.parse(later.time) - Date.parse(earlier.time)) / 60_000;
}

type View = ReportLine<"run" | "digest">;

const RERUN_MINUTES = 5;

/** What showing some output saved. `previous` is the output before it in the same project. */
export function viewEffects(line: View, previous: View | undefined): LedgerEffect[] {
  const { command, host, rawBytes, rawLines, exit, shownBytes } = line;
  const unshortened = bytesShownBy(host, { bytes: rawBytes, lines: rawLines, exit });
  if (previous && isRerun(line, previous)) {
    return [{ kind: "reruns", line, command, tokens: bytesToTokens(line.passed ? unshortened : shownBytes) }];
  }
  return line.passed || rawBytes === 0
    ? []
    : [{ kind: "saving", line, command, tokens: bytesToTokens(unshortened - shownBytes) }];
}

/** The same command with the same outcome, straight after a view: the view did not answer the question. */
function isRerun(line: View, previous: View): boolean {
  const isSame =
    line.command === previous.command && line.exit === previous.exit && line.rawBytes === previous.rawBytes;
  return isSame && !previous.passed && minutesBetween(previous, line) <= RERUN_MINUTES;
}
