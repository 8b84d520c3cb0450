import { type ByteSource, readBytes } from "../text/bytes";
import { sumBy } from "../text/lists";
import { asText } from "../text/saved-text";
import { formatBytes } from "../text/words";
import { allowance, type Cost, costOf, costWithin, fits, minus, plus, sum, times, UNBOUNDED } from "./budget";
import { readStream } from "./claims";
import { draftViews, type ShapedView, type ViewDraft, type ViewPart } from "./drafts";
import { comparison, type Surroundings, withSource } from "./next-turn";
import { type Licence, mayShorten } from "./noise";
import { BUILT_IN_PACKS } from "./packs/built-in";
import type { Hints } from "./shape";
import { SMALL_BYTES, SOME_ADDRESS } from "./small";

export interface StreamInput {
  readonly source: ByteSource;
  /** Stores the bytes and says where. It is called only for a stream that gets a view. */
  address(): string;
  /** Bytes at the start that the reader has already been given. */
  readonly passedOn?: number;
  /** The numbers of single lines that the reader has been given since. */
  readonly linesTold?: ReadonlySet<number>;
  readonly notes?: readonly string[];
}

export interface DigestRequest extends Partial<Hints>, Surroundings {
  readonly budget: number;
  readonly status?: string;
  /** Other text that the reader has been given, and that counts against the budget. */
  readonly alreadySaid?: string;
  /** Given where the reader would get the whole output and may parse it. All that this does not cover passes. */
  readonly licence?: Licence;
}

export type Outcome = ShapedView | { readonly passed: "small" | "no-saving" | "asked-for" | "not-noise" };

interface Weighed {
  readonly input: StreamInput;
  /** Of the whole stream, or infinite when that is plainly too much to pass. */
  readonly raw: Cost;
  readonly passedOn: Cost;
  readonly linesPassedOn: number;
}

/** A view must be at most this share of the output to be worth a possible retrieval. */
const WORTHWHILE = 0.75;
/** A small stream beside a large one passes whole, if it leaves most of the budget. */
const SMALL_SHARE = 0.4;
const LONG_LINE_BYTES = 2000;

/** Makes the views of one command's streams, which share one budget. */
export function digestStreams(inputs: readonly StreamInput[], request: DigestRequest): Outcome[] {
  const size = sumBy(inputs, ({ source }) => source.size);
  if (size <= SMALL_BYTES) return inputs.map(() => ({ passed: "small" }));
  const { askedFor = [], licence } = request;
  const bound = minus(allowance(request.budget), costOf(request.alreadySaid ?? ""));
  const mayPass = askedFor.length > 0 || licence ? UNBOUNDED : bound;
  const streams = inputs.map((input) => weigh(input, mayPass));
  const isWhole = ({ input: { source, passedOn }, raw }: Weighed) =>
    source.size === passedOn || (source.size <= SMALL_BYTES && fits(raw, times(bound, SMALL_SHARE)));
  const large = streams.filter((stream) => !isWhole(stream));
  const room = minus(bound, sum(streams.map((stream) => (isWhole(stream) ? stream.raw : stream.passedOn))));
  const parts = readParts(large, streams.filter(isWhole), request);
  const drafts = draftViews(parts, room, askedFor);

  const views = drafts.map((draft) => draft(SOME_ADDRESS));
  const isRecognised = askedFor.every((shape) => views.some(({ shapes }) => shapes.includes(shape)));
  if (!isRecognised) return inputs.map(() => ({ passed: "asked-for" }));
  const isBarred = ({ input }: Weighed, index: number) =>
    licence && !mayShorten(input.source, parts[index]?.sections ?? [], views[index]?.text ?? "", licence);
  if (large.some(isBarred)) return inputs.map(() => ({ passed: "not-noise" }));
  const costs = new Map(
    large.map((stream, index) => [stream, plus(costOf(views[index]?.text ?? ""), stream.passedOn)]),
  );
  const shortened = worthShortening(streams, costs, mayPass);
  return streams.map((stream) => {
    const draft: ViewDraft | undefined = drafts[large.indexOf(stream)];
    if (!draft) return { passed: "small" };
    return shortened.has(stream) ? draft(stream.input.address()) : { passed: "no-saving" };
  });
}

function weigh(input: StreamInput, mayPass: Cost): Weighed {
  const { source } = input;
  const passedOn = readBytes(source, 0, input.passedOn ?? 0).toString();
  const mayFit = source.size <= Math.max(SMALL_BYTES, mayPass.characters * 3);
  const raw = mayFit ? costWithin(readBytes(source).toString(), mayPass) : UNBOUNDED;
  // Data that was passed on while the command ran may be of any size, and must leave the view its room.
  const charged = costOf(passedOn.slice(0, SMALL_BYTES));
  return { input, raw, passedOn: charged, linesPassedOn: passedOn.split("\n").length - 1 };
}

function readParts(large: readonly Weighed[], whole: readonly Weighed[], request: DigestRequest): ViewPart[] {
  const { failed = false, printsFiles = false, askedFor = [], packs = BUILT_IN_PACKS, focus, budget, status } = request;
  const read = ({ input }: Weighed) => {
    const source = asText(input.source);
    return { ...readStream(source, { failed, printsFiles, askedFor, packs, focus, budget }), source };
  };
  const parts = large.map((stream): ViewPart => {
    const { source, lineCount, retrieval, sections } = read(stream);
    const frame = {
      status,
      notes: [...(stream.input.notes ?? []), ...notesOn(source, lineCount)],
      lineCount,
      linesPassedOn: stream.linesPassedOn,
      linesTold: stream.input.linesTold,
      retrieval,
    };
    return { frame, sections: withSource(sections, request) };
  });
  // A failure counts for the comparison also when its stream passes whole.
  const others = request.history && failed ? whole.filter(({ input }) => input.source.size > 0).map(read) : [];
  const since = comparison(
    [...parts, ...others].flatMap(({ sections }) => sections),
    failed,
    request,
  );
  return parts.map((part, index) => (index === 0 ? { ...part, sections: [...part.sections, ...since] } : part));
}

/** A count of lines says little about the size when they are very long. */
function notesOn(source: ByteSource, lineCount: number): readonly string[] {
  if (source.size / lineCount <= LONG_LINE_BYTES) return [];
  const isRedrawn = /\r[^\r\n]/.test(readBytes(source, 0, LONG_LINE_BYTES).toString());
  return [formatBytes(source.size), ...(isRedrawn ? ["only the text after a line's last CR shows"] : [])];
}

/** The streams whose view saves enough, or that cannot pass. `viewCosts` has those that have a view. */
function worthShortening(streams: readonly Weighed[], viewCosts: ReadonlyMap<Weighed, Cost>, mayPass: Cost) {
  const shortened = new Map(viewCosts);
  const shown = (some: readonly Weighed[]) => sum(some.map((stream) => shortened.get(stream) ?? stream.raw));
  const isWorthwhile = (some: readonly Weighed[]) => {
    const raw = sum(some.map((stream) => stream.raw));
    const others = shown(streams.filter((stream) => !some.includes(stream)));
    return !fits(plus(raw, others), mayPass) || shown(some).tokens <= raw.tokens * WORTHWHILE;
  };
  if (!isWorthwhile(streams)) shortened.clear();
  for (const stream of shortened.keys()) if (!isWorthwhile([stream])) shortened.delete(stream);
  return shortened;
}
