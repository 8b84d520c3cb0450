// The yaml shape: finds YAML documents in the output. The records folder words them, as it does JSON.

import { sumBy } from "../../../text/lists";
import { type Fact, Rank } from "../../fact";
import { documentFacts, fitsWhole, type SourceDocument, wholeFact } from "../../records/documents";
import { type Shape, type Stream, toRanges } from "../../shape";
import type { Line } from "../../stream";

import { isBlankOrComment, isDocumentMarker, YamlReader } from "./parse";

const MAX_BYTES = 5 * 1024 * 1024;
const MAX_LINES = 200_000;
/** Other lines, such as a warning, that may come before the first document. */
const MAX_PREAMBLE = 5;
/** The share of the lines that must read as YAML. */
const MIN_SHARE = 0.7;
const MIN_CONTAINERS = 3;
/** `name:` or `- name: value`. Values that are padded into a column, as from `kubectl describe`, do not match. */
const OPENER = /^(?:- +)?["']?[\w$][\w$./@-]*["']?:(?: \S|$)/;

/** Documents are shown as their own text if that fits, else as all their values, else in summary. */
export const yamlShape: Shape = {
  name: "yaml",
  claim(stream, hints) {
    const start = firstLine(stream);
    if (start === undefined) return undefined;
    const lines = stream.lines().filter(({ number }) => number >= start);
    const reader = new YamlReader(lines, 0);
    const documents = readDocuments(reader, lines);
    if (reader.at < lines.length * MIN_SHARE || reader.nested + documents.length <= MIN_CONTAINERS) return undefined;

    const read = lines.slice(0, reader.at);
    const whole = hints.focus
      ? undefined
      : (sourceFact(read, hints.budget) ?? wholeFact(documents, hints, "# YAML documents"));
    const facts = whole ? [whole] : documentFacts(documents, hints, "a YAML document").facts;
    return { lines: toRanges(read.map(({ number }) => number)), facts, retrieval: `${start}-` };
  },
};

/** The number of the line where the first document starts, with any comments above it. */
function firstLine(stream: Stream): number | undefined {
  const { forms, lineCount } = stream.survey;
  if (stream.reader.source.size > MAX_BYTES || lineCount > MAX_LINES) return undefined;
  let preamble = 0;
  let start: number | undefined;
  for (const { text, first } of forms) {
    if (stream.isClaimed(first.line)) continue;
    start ??= first.line;
    if (OPENER.test(text)) return start;
    if (isBlankOrComment(text) || isDocumentMarker(text)) continue;
    if (++preamble > MAX_PREAMBLE) break;
    start = undefined;
  }
  return undefined;
}

function readDocuments(reader: YamlReader, lines: readonly Line[]): SourceDocument[] {
  const documents: SourceDocument[] = [];
  for (;;) {
    const from = reader.at;
    const value = reader.container(0);
    const own = lines.slice(from, reader.at).filter(({ text }) => !isBlankOrComment(text));
    const length = sumBy(own, ({ text }) => text.length);
    if (value) documents.push({ value, length, lines: [own[0]?.number ?? 1, own.at(-1)?.number ?? 1], trailer: "" });
    if (!isDocumentMarker(lines[reader.at]?.text ?? "")) return documents;
    reader.at++;
  }
}

/** The text itself, if it fits. It is preferred to the values, since it has the comments too. */
function sourceFact(lines: readonly Line[], budget: number): Fact | undefined {
  const text = lines.map(({ text }) => text).join("\n");
  if (!fitsWhole(text, budget)) return undefined;
  return {
    lines: [lines[0]?.number ?? 1, lines.at(-1)?.number ?? 1],
    wordings: [{ text, rank: Rank.summary, shows: lines.length }],
  };
}
