import { readBytes } from "../../text/bytes";
import { plainLine, stripEscapes } from "../../text/escapes";
import { redact } from "../../text/redact";
import { estimateTokens } from "../../text/tokens";
import { shellQuote } from "../../text/words";
import { type Fact, Rank } from "../fact";
import { type Document, findDocuments } from "../json/documents";
import { layOut } from "../json/layout";
import { recordFacts } from "../records/facts";
import { jqPath } from "../records/value";
import type { Hints, Shape, Stream } from "../shape";

export const MAX_BYTES = 8 * 1024 * 1024;
/** Longer NDJSON is a log, and the log shape reads it many times faster. */
export const MAX_NDJSON_BYTES = 512 * 1024;
/** Fewer documents than this are unrelated, as from `cat a.json b.json`, and not rows. */
const MIN_ROWS = 4;
/** A smaller document that is only a part of the output is a line of that output's log. */
const MIN_EMBEDDED = 2048;
const LONG_LINE = 32 * 1024;
const WHOLE_SHARE = 0.85;
const CHARACTERS_PER_TOKEN = 3.8;
const OPENER = /^\s*(?:\{\s*(?:"|$)|\[\s*(?:["[{]|$|(?:[-\d.]+|true|false|null),))/;

export const jsonShape: Shape = {
  name: "json",
  claim(stream, hints) {
    if (!mayHoldJson(stream)) return undefined;
    const text = stripEscapes(readBytes(stream.reader.source).toString());
    const found = (findDocuments(text) ?? []).filter(
      ({ lines }) => !stream.isClaimed(lines[0]) && !stream.isClaimed(lines[1]),
    );
    const isMostlyJson = found.reduce((sum, { length }) => sum + length, 0) >= text.length / 2;
    const documents = isMostlyJson ? found : found.filter(({ length }) => length >= MIN_EMBEDDED);
    const [first] = documents;
    if (first === undefined) return undefined;

    const lines = claimedLines(documents);
    const trailers = documents.flatMap(trailerFact);
    const whole = wholeFact(documents, hints);
    if (whole && !hints.focus) return { lines, facts: [whole, ...trailers] };
    const groups = documents.length < MIN_ROWS ? documents.map((document) => [document]) : [documents];
    const views = groups.map((group) => recordFacts(group, { ...hints, budget: hints.budget / groups.length }));
    const facts = views.flatMap((view, at) => [...(groups.length > 1 ? titleFact(documents[at]) : []), ...view.facts]);
    const focused = facts.some(({ wordings }) => wordings[0]?.rank === Rank.focus);
    if (whole && !focused) return { lines, facts: [whole, ...trailers] };

    // jq reads the whole output, so it suits only a document that has nothing around it.
    const filter = jqPath(views[0]?.lead ?? []);
    const suitsJq = documents.length === 1 && first.length === text.trim().length;
    const retrieval = suitsJq
      ? `--jq ${quoted(filter === "." || filter.length > 120 || redact(filter) !== filter ? "keys" : filter)}`
      : undefined;
    return { lines, facts: [...facts, ...trailers], retrieval };
  },
};

const quoted = (filter: string) => (filter.includes("'") ? shellQuote(filter) : `'${filter}'`);

function mayHoldJson({ reader, survey }: Stream): boolean {
  const { size } = reader.source;
  if (size > MAX_BYTES) return false;
  return survey.forms.some(({ text, first }) => {
    if (!OPENER.test(text)) return false;
    const goesOn = !/[\]}]\s*$/.test(text) && text.length < 3;
    return size <= MAX_NDJSON_BYTES || goesOn || first.end - first.start > LONG_LINE;
  });
}

function claimedLines(documents: readonly Document[]): [number, number][] {
  const ranges: [number, number][] = [];
  for (const { lines } of documents) {
    const open = ranges.at(-1);
    if (open && lines[0] <= open[1] + 1) open[1] = lines[1];
    else ranges.push([...lines]);
  }
  return ranges;
}

/** Every value, if that fits. */
function wholeFact(documents: readonly Document[], { budget }: Hints): Fact | undefined {
  const room = budget * WHOLE_SHARE;
  // Indentation and repeated keys shrink a lot, but not without limit.
  if (documents.reduce((sum, { length }) => sum + length, 0) > room * 60) return undefined;
  const text = redact(layOut(documents.map(({ value }) => value)));
  if (text.length > room * CHARACTERS_PER_TOKEN || estimateTokens(text) > room) return undefined;
  const ranges = claimedLines(documents);
  const shows = ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  return { wordings: [{ text, rank: Rank.summary, shows }], lines: [ranges[0]?.[0] ?? 1, ranges.at(-1)?.[1] ?? 1] };
}

function titleFact(document: Document | undefined): Fact[] {
  return document
    ? [{ wordings: [{ text: "a JSON document", rank: Rank.summary, shows: 0 }], lines: document.lines, label: "line" }]
    : [];
}

function trailerFact({ trailer, lines: [, last] }: Document): Fact[] {
  const text = `…${redact(plainLine(trailer))}`;
  return trailer ? [{ wordings: [{ text, rank: Rank.summary, shows: 0 }], lines: [last, last], label: "line" }] : [];
}
