// Source code and prose. They have no routine lines to drop, so a view is their first page.

import { clip } from "../../../text/clip";
import { places } from "../../../text/lines";
import { sumBy } from "../../../text/lists";
import { estimateTokens } from "../../../text/tokens";
import { Rank, type Wording } from "../../fact";
import type { Claim, Shape, Stream } from "../../shape";

/** `total += price;`, `// a comment` or `import os` */
const CODE = /[{}()[\];,:>]$| = |^\s*(?:\/\/|\/?\*|#|--|(?:import|from|return|def|class|end|if|else|use|let)\b)/;
/** Two of the commonest English words, or a run of letters from a script other than Latin. */
const PROSE = /(?:\b(?:the|of|and|to|an?|is|in|that|for|with)\b.*){2}|[\u0370-\ud7ff]{6}/;
/** A time, a search hit (`a.c:4:`), a stack frame or a duration (`(12 ms)`). */
const MACHINE_MADE = /\d\d:\d\d:\d\d|^\S+:\d+[:-]|^\s+at |[[(]\d[\d.]* ?m?s[\])]$/;
const JUDGED_FORMS = 400;
const JUDGED_WIDTH = 200;
/** The selector is offered about this many lengths of page. */
const PAGE_LENGTHS = 24;

/** A file that the command was run to print. It is asked early, since source may quote any tool's output. */
export const printedFileShape: Shape = {
  name: "page",
  reads: "anything",
  acceptsTimedLines: true,
  claim(stream, { printsFiles, budget }) {
    return printsFiles && shareWritten(stream) > 0.25 ? claimAsPage(stream, budget) : undefined;
  },
};

/** Output of any other command that reads like a document. It is asked late, and needs stronger signs. */
export const pageShape: Shape = {
  name: "page",
  reads: "anything",
  claim(stream, { failed, budget }) {
    if (failed || !stream.isUntouched) return undefined;
    return shareVaried(stream) > 0.5 && shareWritten(stream) > 0.8 ? claimAsPage(stream, budget) : undefined;
  },
};

/** The share of lines that are unlike any other. */
function shareVaried(stream: Stream): number {
  const forms = listJudgedForms(stream);
  return Math.max(forms.length / sumBy(forms, ({ count }) => count), stream.survey.forms.length / stream.lineCount);
}

/** The share of lines that read like code or prose. */
function shareWritten(stream: Stream): number {
  const forms = listJudgedForms(stream);
  const written = forms.filter(({ text }) => isWritten(text.slice(0, JUDGED_WIDTH).trimEnd()));
  return sumBy(written, ({ count }) => count) / sumBy(forms, ({ count }) => count);
}

function listJudgedForms({ survey }: Stream) {
  return survey.forms.slice(0, JUDGED_FORMS).filter(({ text }) => text.trim() !== "");
}

function isWritten(text: string): boolean {
  return !MACHINE_MADE.test(text) && (CODE.test(text) || PROSE.test(text));
}

function claimAsPage(stream: Stream, budget: number): Claim {
  const lines = [1, stream.lineCount] as const;
  return { lines: [lines], facts: [{ lines, wordings: wordFirstPages(stream, budget) }] };
}

/** Words ever longer first pages, so that the selector can take the longest that fits. */
function wordFirstPages({ reader, lineCount }: Stream, budget: number): Wording[] {
  const wordings: Wording[] = [];
  const add = (text: string, shows: number) =>
    wordings.push({ text, rank: Rank.routine, shows, continuation: `${shows === lineCount ? 1 : shows + 1}-` });
  let [text, tokens] = ["", 0];
  for (const place of places(reader.source)) {
    const line = `${place.line}: ${reader.text(place)}`;
    // The start of a long first line is offered too, in case the whole of it does not fit.
    if (place.line === 1 && line.length > budget / 4) add(clip(line, budget / 4), 0);
    text += place.line === 1 ? line : `\n${line}`;
    tokens += estimateTokens(`${line}\n`);
    if (tokens > budget) break;
    if (place.line === lineCount || tokens >= (wordings.length * budget) / PAGE_LENGTHS) add(text, place.line);
  }
  return wordings;
}
