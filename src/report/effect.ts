import { bytesShownBy } from "../hosts/calling-host";
import type { LedgerLine } from "../store/ledger";
import { CHARACTERS_PER_TOKEN } from "../text/page";
import type { Report } from "./report";

export type ReportLine<Kind> = LedgerLine & { readonly kind: Kind };

/** One gain or one cost. Every figure in a report is a sum of these. */
export interface Effect {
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
export const tokensIn = (bytes: number): number => bytes / CHARACTERS_PER_TOKEN;

/** Only exact bytes come unpaged. They usually go to a file, but are taken to reach the model up to the host's limit. */
export function retrievedTokens({ mode, host, shownBytes }: ReportLine<"get">): number {
  return tokensIn(mode === "raw" ? bytesShownBy(host, { bytes: shownBytes }) : shownBytes);
}

export function minutesBetween(earlier: LedgerLine, later: LedgerLine): number {
  return (Date.parse(later.time) - Date.parse(earlier.time)) / 60_000;
}
