import { readBytes } from "../../../text/bytes";
import { plainLine, stripEscapes } from "../../../text/escapes";
import { redact } from "../../../text/redact";
import { shellQuote } from "../../../text/words";
import { Rank } from "../../fact";
import { claimedLines, documentFacts, note, totalLength, wholeFact } from "../../records/documents";
import { jqPath, type ValuePath } from "../../records/value";
import type { Shape, Stream } from "../../shape";
import { type Document, findDocuments } from "./documents";

const MAX_BYTES = 8 * 1024 * 1024;
/** Longer NDJSON is a log, and the log shape reads it many times faster. */
export const MAX_NDJSON_BYTES = 512 * 1024;
/** A line this long is a document, since the log shape could show little of it. */
const LONG_LINE = 32 * 1024;
/** A smaller document among mostly other lines is a part of their log. */
const MIN_EMBEDDED = 2048;
const MAX_FILTER = 120;
const OPENER = /^\s*(?:\{\s*(?:"|\/[/*]|$)|\[\s*(?:["[{]|\/[/*]|$|(?:[-\d.]+|true|false|null|NaN),))/;

/** JSON documents and NDJSON: whole where they fit, and otherwise their schema, counts, errors and odd rows. */
export const jsonShape: Shape = {
  name: "json",
  claim(stream, hints) {
    if (!mayHoldJson(stream)) return undefined;
    const text = stripEscapes(readBytes(stream.reader.source).toString());
    const documents = documentsIn(text, stream);
    if (documents.length === 0) return undefined;

    const lines = claimedLines(documents);
    const trailers = documents
      .filter(({ trailer }) => trailer)
      .map(({ trailer, lines }) => note(`…${redact(plainLine(trailer))}`, lines[1]));
    const whole = documents.some(({ extras }) => extras === "comments") ? undefined : wholeFact(documents, hints);
    const profiled = whole && !hints.focus ? undefined : documentFacts(documents, hints, "a JSON document");
    const hasFocus = profiled?.facts.some(({ wordings }) => wordings[0]?.rank === Rank.focus);
    if (whole && !hasFocus) return { lines, facts: [whole, ...trailers] };

    // jq reads the whole output, so it suits only a plain document that has nothing around it.
    const standsAlone = documents[0]?.length === text.trim().length && !documents[0].extras;
    return {
      lines,
      facts: [...(profiled?.facts ?? []), ...trailers],
      retrieval: standsAlone ? jqArguments(profiled?.lead) : undefined,
    };
  },
};

function mayHoldJson({ reader, survey }: Stream): boolean {
  const { size } = reader.source;
  if (size > MAX_BYTES) return false;
  return survey.forms.some(({ text, first }) => {
    if (!OPENER.test(text)) return false;
    const opensBlock = /^\s*[[{][\s[{]*$/.test(text) || (first.line === 1 && text.startsWith("["));
    return size <= MAX_NDJSON_BYTES || opensBlock || first.end - first.start > LONG_LINE;
  });
}

function documentsIn(text: string, stream: Stream): Document[] {
  const found = (findDocuments(text) ?? []).filter(({ lines }) => !lines.some((line) => stream.isClaimed(line)));
  const rows = found.filter(({ lines, length }) => lines[0] === lines[1] && length <= LONG_LINE);
  if (totalLength(rows) > MAX_NDJSON_BYTES) return [];
  return totalLength(found) >= text.length / 2 ? found : found.filter(({ length }) => length >= MIN_EMBEDDED);
}

function jqArguments(lead: ValuePath | undefined): string {
  const filter = lead && jqPath(lead);
  if (!filter || filter.length > MAX_FILTER || redact(filter) !== filter) return "--jq 'keys'";
  return `--jq ${filter.includes("'") ? shellQuote(filter) : `'${filter}'`}`;
}
