import { counted } from "../../text/words";
import { type Fact, Rank } from "../fact";
import type { LineRange, Stream } from "../shape";

/** Shapes get only both ends of a very long stream, and then their totals must not pass for those of the whole. */
export function totalsFact(stream: Stream, lines: LineRange, totals: string): Fact {
  let unread = -stream.lines().length;
  for (let line = 1; line <= stream.survey.lineCount; line++) if (!stream.isClaimed(line)) unread++;
  const text = unread > 0 ? `${totals} (without ${counted(unread, "line")} in the middle)` : totals;
  return { lines, wordings: [{ text, rank: Rank.summary, shows: 0 }] };
}
