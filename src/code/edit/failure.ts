import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { type LineRange, parseRanges } from "../../text/ranges";
import { redact } from "../../text/redact";
import { exactExcerpt } from "../excerpt";
import type { Source } from "../source";
import { noteSeen } from "./anchors/anchor";

export const MOST_PLACES = 5;
const MOST_TOKENS = 1000;

/** As pith read prints them, each place with one line around it. */
export function numbered(text: string, places: readonly LineRange[]): string {
  const padded = places.slice(0, MOST_PLACES).map(({ first, last }) => `${Math.max(1, first - 1)}-${last + 1}`);
  const [ranges, masked] = [parseRanges(padded), redact(text)];
  const shown = ranges.map((range) => exactExcerpt(masked, [range], MOST_TOKENS / ranges.length, true).text);
  return `\n${shown.join("").trimEnd()}`;
}

/** A refusal with the current text and its anchor, so that the retry needs no read. */
export function refusalAt(source: Source, places: readonly LineRange[], cause: string, context: Context): PithError {
  if (places.length === 0) return new PithError("refused", cause);
  const anchor = noteSeen(source, places.slice(0, MOST_PLACES), context);
  return new PithError("refused", `${cause}${anchor ? ` (anchor ${anchor})` : ""}:${numbered(source.text, places)}`);
}
