import { pluralize } from "../text/words";
import { type Fact, Rank } from "./fact";
import type { ClaimedRange, Stream } from "./shape";

/** Shapes get only both ends of a very long stream, and then their totals must not pass for those of the whole. */
export function totalsFact(stream: Stream, lines: ClaimedRange, totals: string): Fact {
  const unread = unreadLines(stream);
  const text = unread > 0 ? `${totals} (without ${pluralize(unread, "line")} in the middle)` : totals;
  return { lines, wordings: [{ text, rank: Rank.summary, shows: 0 }] };
}

/** The same warning, for counts that are spread over several facts. */
export function caveatFacts(stream: Stream): Fact[] {
  return unreadLines(stream) > 0 ? [totalsFact(stream, [1, stream.survey.lineCount], "counted below")] : [];
}

export function unreadLines(stream: Stream): number {
  let unread = -stream.lines().length;
  for (let line = 1; line <= stream.survey.lineCount; line++) if (!stream.isClaimed(line)) unread++;
  return unread;
}
