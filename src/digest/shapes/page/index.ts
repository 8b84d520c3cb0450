import { clip } from "../../../text/clip";
import { places } from "../../../text/lines";
import { sumBy } from "../../../text/lists";
import { estimateTokens } from "../../../text/tokens";
import { Rank, type Wording } from "../../fact";
import type { Shape, Stream } from "../../shape";

const CODE = /[{}()[\];,:>]$| = |^\s*(?:\/\/|\/?\*|#|--|(?:import|from|return|def|class|end|if|else|use|let)\b)/;
const PROSE = /(?:\b(?:the|of|and|to|an?|is|in|that|for|with)\b.*){2}|[\u0370-\ud7ff]{6}/;
const MACHINE_MADE = /\d\d:\d\d:\d\d|^\S+:\d+[:-]|^\s+at |[[(]\d[\d.]* ?m?s[\])]$/;
const STEPS = 24;

/** Source and prose have no routine lines to drop, so they are paged from the top. */
export const pageShape: Shape = {
  name: "page",
  reads: "anything",
  claim(stream, { printsFiles, failed, budget }) {
    if (!stream.isUntouched || (failed && !printsFiles)) return undefined;
    if (!isDocument(stream, printsFiles)) return undefined;
    const { lineCount } = stream.survey;
    return { lines: [[1, lineCount]], facts: [{ lines: [1, lineCount], wordings: pages(stream, budget) }] };
  },
};

/** Whether enough lines read like code or prose. Unless a file was printed, most must also be unlike any other. */
function isDocument({ survey }: Stream, printsFiles: boolean): boolean {
  const forms = survey.forms.slice(0, 400).filter(({ text }) => text.trim() !== "");
  const lines = sumBy(forms, ({ count }) => count);
  const variety = Math.max(forms.length / lines, survey.forms.length / survey.lineCount);
  if (!printsFiles && variety <= 0.5) return false;
  const written = sumBy(forms, ({ text, count }) => (isWritten(text.slice(0, 200).trimEnd()) ? count : 0));
  return written / lines > (printsFiles ? 0.25 : 0.8);
}

function isWritten(text: string): boolean {
  return !MACHINE_MADE.test(text) && (CODE.test(text) || PROSE.test(text));
}

/** Ever longer first pages, so that the selector can take the longest that fits. */
function pages({ reader, survey }: Stream, budget: number): Wording[] {
  const wordings: Wording[] = [];
  const add = (text: string, shows: number) =>
    wordings.push({ text, rank: Rank.routine, shows, continuation: `${shows === survey.lineCount ? 1 : shows + 1}-` });
  let [text, tokens] = ["", 0];
  for (const place of places(reader.source)) {
    const line = `${place.line}: ${reader.text(place)}`;
    // In case not even the first line fits.
    if (place.line === 1 && line.length > budget / 4) add(clip(line, budget / 4), 0);
    text += place.line === 1 ? line : `\n${line}`;
    tokens += estimateTokens(`${line}\n`);
    if (tokens > budget) break;
    if (place.line === survey.lineCount || tokens >= (wordings.length * budget) / STEPS) add(text, place.line);
  }
  return wordings;
}
