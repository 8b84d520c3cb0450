import { CHARACTERS_PER_TOKEN } from "../../digest/budget";
import { ALL_LINES } from "../../text/ranges";
import { asText } from "../../text/saved-text";
import type { PackSet } from "../packs/pack-set";
import { fitsBudget } from "./budget";
import { type OutputPaging, readPage } from "./read";
import { countLines } from "./select";
import { shownLines } from "./shown";
import type { RunTarget, StoredStream } from "./target";

const STATUS_TOKENS = 20;

/** The view of what a run has printed so far. */
export function runView({ status, failed, streams }: RunTarget, paging: OutputPaging, packs: PackSet): string {
  const printed = streams.filter(({ source }) => source.size > 0);
  if (printed.length === 0) return `[pith] ${status}, no output\n`;
  const inputs = printed.map(({ handle, source }) => ({ source, address: () => handle }));
  const outcomes = packs.digest(inputs, { budget: paging.budget, status, failed });
  const views = outcomes.map((outcome) => ("text" in outcome ? outcome.text : undefined));

  const heading = views.some((view) => view?.includes(status)) ? "" : `[pith] ${status}\n`;
  const share = (paging.budget - STATUS_TOKENS) / printed.length;
  return heading + printed.map((stream, index) => views[index] ?? whole(stream, { ...paging, budget: share })).join("");
}

/** A stream that no view would improve: all of it, or its first page. */
function whole(stream: StoredStream, paging: OutputPaging): string {
  const source = asText(stream.source);
  const text = source.size <= paging.budget * CHARACTERS_PER_TOKEN && `${shownLines(source).join("\n")}\n`;
  if (text && fitsBudget(text, paging.budget)) return text;
  return readPage({ ...stream, source }, { ...paging, ranges: ALL_LINES, column: 1, lines: countLines(source) }).text;
}
