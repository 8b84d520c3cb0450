// The way into the digest: turns one command's streams into views, or says why they pass whole.
//
// Each large stream is read into facts (read.ts), the facts are fitted to the budget (select.ts), and those that fit
// are printed (render.ts). A view is used only if it is safe to give and saves enough.

import { type ByteSource, readBytes } from "../text/bytes";
import { sumBy } from "../text/lists";
import { asText } from "../text/saved-text";
import { formatBytes } from "../text/words";
import {
  allowance,
  type Cost,
  estimateCost,
  estimateCostWithin,
  fits,
  minus,
  plus,
  sum,
  times,
  UNBOUNDED,
} from "./budget";
import { addExcerpts, type SourceOpener } from "./excerpts";
import type { Fact } from "./fact";
import { type Licence, mayShorten } from "./noise";
import { BUILT_IN_PACKS } from "./packs/built-in";
import { readStream } from "./read";
import { printFact, render, type View, type ViewFrame } from "./render";
import { compareWithLastRun, type EarlierRuns } from "./rerun";
import { select } from "./select";
import type { Hints, Section } from "./shape";
import { SMALL_BYTES, SOME_ADDRESS } from "./small";

export interface StreamInput {
  readonly source: ByteSource;
  /** Stores the bytes and says where. It is called only for a stream that gets a view. */
  address(): string;
  /** Bytes at the start that the reader has already been given. */
  readonly passedOn?: number;
  /** The numbers of single lines that the reader has been given since. */
  readonly linesTold?: ReadonlySet<number>;
  /** Remarks for the view's header, such as the stream's name. */
  readonly notes?: readonly string[];
}

/** Access to the project that the command ran in, for output that was made here and now. */
export interface Surroundings {
  /** Lets a view say which failures are new since the last run. */
  readonly history?: EarlierRuns;
  /** Lets a view quote the source that a failure points at. */
  readonly openSource?: SourceOpener;
}

export interface DigestRequest extends Partial<Hints>, Surroundings {
  readonly budget: number;
  /** How the command ended, such as `exit 1`. */
  readonly status?: string;
  /** Other text that the reader has been given, and that counts against the budget. */
  readonly alreadySaid?: string;
  /** Limits what may be shortened, for a reader that may parse the output. Anything else passes whole. */
  readonly licence?: Licence;
}

/** A view, with the names of the shapes that read its stream. */
type ShapedView = View & { readonly shapes: readonly string[] };

/** A stream's view, or the reason why it passes whole. */
export type Outcome = ShapedView | { readonly passed: "small" | "no-saving" | "asked-for" | "not-noise" };

interface MeasuredStream {
  readonly input: StreamInput;
  /** The cost of the whole stream, or infinite when that is plainly too much to pass. */
  readonly raw: Cost;
  /** What the budget is charged for the start that the reader has already been given. */
  readonly passedOn: Cost;
  readonly linesPassedOn: number;
}

/** All that could go into the view of one stream. */
interface ViewContent {
  readonly frame: ViewFrame;
  readonly sections: readonly Section[];
}

/** A view that lacks only its address, so that nothing is stored for one that is not used. */
type ViewDraft = (address: string) => ShapedView;

/** A view must be at most this share of the output to be worth a possible retrieval. */
const WORTHWHILE = 0.75;
/** A small stream beside a large one passes whole, if it takes at most this share of the budget. */
const SMALL_SHARE = 0.4;
const LONG_LINE_BYTES = 2000;
/** In UTF-8, at most this many bytes make one of JavaScript's characters. */
const MAX_CHARACTER_BYTES = 3;
/** What the counts and the range in a footer may add once the facts are chosen. */
const FOOTER_GROWTH: Cost = { tokens: 10, characters: 24 };

/** Makes the views of one command's streams, which share one budget. */
export function digestStreams(inputs: readonly StreamInput[], request: DigestRequest): Outcome[] {
  const size = sumBy(inputs, ({ source }) => source.size);
  if (size <= SMALL_BYTES) return inputs.map(() => ({ passed: "small" }));

  const { askedFor = [], licence } = request;
  const bound = minus(allowance(request.budget), estimateCost(request.alreadySaid ?? ""));
  // Output that was asked for, or that may be parsed, is allowed to pass whole at any size.
  const mayPass = askedFor.length > 0 || licence ? UNBOUNDED : bound;
  const streams = inputs.map((input) => measureStream(input, mayPass));
  const isWhole = ({ input: { source, passedOn }, raw }: MeasuredStream) =>
    source.size === passedOn || (source.size <= SMALL_BYTES && fits(raw, times(bound, SMALL_SHARE)));
  const large = streams.filter((stream) => !isWhole(stream));
  const room = minus(bound, sum(streams.map((stream) => (isWhole(stream) ? stream.raw : stream.passedOn))));

  const read = readStreams(large, streams.filter(isWhole), request);
  const drafts = draftViews(read, room, askedFor);
  const views = drafts.map((draft) => draft(SOME_ADDRESS));

  const isRecognised = askedFor.every((shape) => views.some(({ shapes }) => shapes.includes(shape)));
  if (!isRecognised) return inputs.map(() => ({ passed: "asked-for" }));
  const isBarred = ({ input }: MeasuredStream, index: number) =>
    licence && !mayShorten(input.source, read[index]?.sections ?? [], views[index]?.text ?? "", licence);
  if (large.some(isBarred)) return inputs.map(() => ({ passed: "not-noise" }));

  const viewCosts = new Map(
    large.map((stream, index) => [stream, plus(estimateCost(views[index]?.text ?? ""), stream.passedOn)]),
  );
  const shortened = findWorthShortening(streams, viewCosts, mayPass);
  return streams.map((stream) => {
    const draft = drafts[large.indexOf(stream)];
    if (!draft) return { passed: "small" };
    return shortened.has(stream) ? draft(stream.input.address()) : { passed: "no-saving" };
  });
}

function measureStream(input: StreamInput, mayPass: Cost): MeasuredStream {
  const { source } = input;
  const passedOn = readBytes(source, 0, input.passedOn ?? 0).toString();
  const mayFit = source.size <= Math.max(SMALL_BYTES, mayPass.characters * MAX_CHARACTER_BYTES);
  const raw = mayFit ? estimateCostWithin(readBytes(source).toString(), mayPass) : UNBOUNDED;
  // Data that was passed on while the command ran may be of any size, and must leave the view its room.
  const charged = estimateCost(passedOn.slice(0, SMALL_BYTES));
  return { input, raw, passedOn: charged, linesPassedOn: passedOn.split("\n").length - 1 };
}

/** Finds the facts of each large stream. The first stream also gets the comparison with the last run. */
function readStreams(
  large: readonly MeasuredStream[],
  whole: readonly MeasuredStream[],
  request: DigestRequest,
): ViewContent[] {
  const { failed = false, printsFiles = false, askedFor = [], packs = BUILT_IN_PACKS, focus, budget } = request;
  const { status, history, openSource } = request;
  const read = ({ input }: MeasuredStream) => {
    const source = asText(input.source);
    return { ...readStream(source, { failed, printsFiles, askedFor, packs, focus, budget }), source };
  };
  const streams = large.map((stream): ViewContent => {
    const { source, lineCount, retrieval, sections } = read(stream);
    const frame = {
      status,
      notes: [...(stream.input.notes ?? []), ...noteLongLines(source, lineCount)],
      lineCount,
      linesPassedOn: stream.linesPassedOn,
      linesTold: stream.input.linesTold,
      retrieval,
    };
    return { frame, sections: openSource ? addExcerpts(sections, openSource) : sections };
  });
  if (!history) return streams;

  // A failure counts for the comparison also when its stream passes whole.
  const others = failed ? whole.filter(({ input }) => input.source.size > 0).map(read) : [];
  const allSections = [...streams, ...others].flatMap(({ sections }) => sections);
  const changes = compareWithLastRun(allSections, failed, history);
  if (!changes) return streams;
  return streams.map((stream, index) =>
    index === 0 ? { ...stream, sections: [...stream.sections, { facts: [changes] }] } : stream,
  );
}

/** Gives the size in bytes where lines are very long, since a count of lines then says little. */
function noteLongLines(source: ByteSource, lineCount: number): readonly string[] {
  if (source.size / lineCount <= LONG_LINE_BYTES) return [];
  const isRedrawn = /\r[^\r\n]/.test(readBytes(source, 0, LONG_LINE_BYTES).toString());
  return [formatBytes(source.size), ...(isRedrawn ? ["only the text after a line's last CR shows"] : [])];
}

/** Drafts one view for each stream. They share `room`, which does not limit the shapes that were asked for. */
function draftViews(streams: readonly ViewContent[], room: Cost, askedFor: readonly string[]): ViewDraft[] {
  const frames = streams.map(({ frame }) => plus(estimateCost(render(frame, [], SOME_ADDRESS).text), FOOTER_GROWTH));
  const isAskedFor = ({ shape }: Section) => shape !== undefined && askedFor.includes(shape.name);
  const listNewFacts = (pick: (section: Section) => boolean) =>
    streams.flatMap(({ sections, frame }) =>
      sections.filter(pick).map(({ facts }) => facts.filter((fact) => !isKnown(fact, frame))),
    );
  const budgeted = listNewFacts((section) => !isAskedFor(section));
  const choices = new Map([
    ...select(listNewFacts(isAskedFor), UNBOUNDED, printFact),
    ...select(budgeted, minus(room, sum(frames)), printFact),
  ]);
  return streams.map(({ frame, sections }) => {
    const chosen = sections
      .flatMap(({ facts }) => facts)
      .flatMap((fact) => {
        const choice = choices.get(fact);
        return choice ? [[fact, choice] as const] : [];
      });
    const shapes = [...new Set(sections.flatMap(({ shape }) => shape?.name ?? []))];
    return (address) => ({ ...render(frame, chosen, address), shapes });
  });
}

/** Whether the reader has already been given all that a fact would quote. */
function isKnown({ lines: [first, last], label }: Fact, frame: ViewFrame): boolean {
  return last <= frame.linesPassedOn || (label === "line" && first === last && frame.linesTold?.has(first) === true);
}

/**
 * Finds the streams that get their view: those that cannot pass within `mayPass`, and those whose view saves enough.
 * The streams are judged together first, and then one by one. `viewCosts` holds those that have a view.
 */
function findWorthShortening(
  streams: readonly MeasuredStream[],
  viewCosts: ReadonlyMap<MeasuredStream, Cost>,
  mayPass: Cost,
): ReadonlyMap<MeasuredStream, Cost> {
  const shortened = new Map(viewCosts);
  const shown = (some: readonly MeasuredStream[]) => sum(some.map((stream) => shortened.get(stream) ?? stream.raw));
  const isWorthwhile = (some: readonly MeasuredStream[]) => {
    const raw = sum(some.map((stream) => stream.raw));
    const others = shown(streams.filter((stream) => !some.includes(stream)));
    return !fits(plus(raw, others), mayPass) || shown(some).tokens <= raw.tokens * WORTHWHILE;
  };
  if (!isWorthwhile(streams)) shortened.clear();
  for (const stream of shortened.keys()) if (!isWorthwhile([stream])) shortened.delete(stream);
  return shortened;
}
