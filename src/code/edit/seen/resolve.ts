import { loadAnchorSnapshot } from "../../../store/anchors";
import type { Context } from "../../../system/context";
import { clip } from "../../../text/clip";
import { PithError } from "../../../text/errors";
import { formatRanges, type LineRange, parseRanges } from "../../../text/ranges";
import { pluralize } from "../../../text/words";
import { makeUnmaskedExcerpt, splitLines } from "../../excerpt";
import { formatPithCommand, toShownPath } from "../../read/open-file";
import { readSource, type Source } from "../../source";
import { noteSeen } from "./anchors";
import { followLines, mapLines } from "./line-map";
import type { TextLines } from "./sections";

export interface Anchored {
  /** Absolute. */
  readonly path: string;
  /** As it is now. */
  readonly source: Source;
  /** In `source`. */
  readonly lines: LineRange;
  readonly hasMoved: boolean;
  /** The same lines as they were read. */
  readonly read: TextLines;
}

const DOUBTS = { changed: "has changed", ambiguous: "cannot be told from similar text" };
const REFUSAL_TOKENS = 1000;

/** Where the lines that `ANCHOR:12-15` named are now. Any doubt is a refusal that holds the current text. */
export function resolveAnchor(at: string, context: Context): Anchored {
  const [, anchor, range] = /^(\d+):([\d:-]+)$/.exec(at.trim()) ?? [];
  const [wanted] = range ? parseRanges([range]) : [];
  if (!anchor || !wanted) {
    const given = JSON.stringify(clip(at, 60));
    throw new PithError("usage", `bad anchor ${given}: write the digits that pith read printed, then :12 or :12-15`);
  }
  const snapshot = loadAnchorSnapshot(context.env, anchor);
  if (!snapshot)
    throw new PithError("not-found", `anchor ${anchor} is unknown or has expired; pith read gives a new one`);
  const name = toShownPath(snapshot.path, context);
  const source = readSource(name, context);
  const seen = splitLines(snapshot.text);
  const target = { first: wanted.first, last: wanted.last === Infinity ? seen.length : wanted.last };
  const highest = Math.max(target.first, target.last);
  if (highest > seen.length) {
    const length = pluralize(seen.length, "line");
    throw new PithError("not-found", `${name} had ${length} at ${anchor}, and no line ${highest}; name earlier lines`);
  }
  const read = { text: snapshot.text, lines: target };
  if (source.text === snapshot.text) return { path: source.path, source, lines: target, hasMoved: false, read };

  const { lines, doubt } = followLines(mapLines(snapshot.text, source.text), target);
  if (!doubt) return { path: source.path, source, lines, hasMoved: lines.first !== target.first, read };
  const fresh = noteSeen(source, [lines], context);
  const { text, rest } = makeUnmaskedExcerpt(source.text, [lines], REFUSAL_TOKENS, true);
  const more = rest.length > 0 ? `[rest: ${formatPithCommand("read", [`${name}:${formatRanges(rest)}`], [])}]` : "";
  const cause = `${name}:${formatRanges([target])} ${DOUBTS[doubt]} since it was read`;
  throw new PithError("refused", `${cause}; it is now${fresh ? `, at ${fresh}` : ""}:\n${text}${more}`.trimEnd());
}
