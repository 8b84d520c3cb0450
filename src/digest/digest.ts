import { type ByteSource, readBytes } from "../text/bytes";
import { allowance, type Cost, costOf, fits, minus, NOTHING, plus, SMALL_BYTES, sum, times, UNBOUNDED } from "./budget";
import { readStream } from "./claims";
import { BUILT_IN_PACKS } from "./packs/built-in";
import { type Frame, printFact, render, type View } from "./render";
import { select } from "./select";
import type { Hints } from "./shape";

export interface StreamInput {
  readonly source: ByteSource;
  /** Stores the bytes and says where. It is called only for a stream that gets a view. */
  address(): string;
  /** Bytes at the start that the reader has already been given. */
  readonly passedOn?: number;
  readonly notes?: readonly string[];
}

export interface DigestRequest extends Partial<Hints> {
  readonly budget: number;
  readonly status?: string;
  /** Other text that the reader has been given, and that counts against the budget. */
  readonly alreadySaid?: string;
}

export type Outcome =
  (View & { readonly shapes: readonly string[] }) | { readonly passed: "small" | "no-saving" | "asked-for" };

/** A view must be at most this share of the output to be worth a possible retrieval. */
const WORTHWHILE = 0.75;
/** Costs as much as any real handle. */
const SOME_ADDRESS = "1a2b3c4d5e6f";
/** What the counts and the range in a footer may add once the facts are chosen. */
const FOOTER_GROWTH: Cost = { tokens: 10, characters: 24 };

/** Makes the views of one command's streams, which share one budget. */
export function digestStreams(inputs: readonly StreamInput[], request: DigestRequest): Outcome[] {
  if (inputs.reduce((sum, { source }) => sum + source.size, 0) <= SMALL_BYTES)
    return inputs.map(() => ({ passed: "small" }));
  const bound = minus(allowance(request.budget), costOf(request.alreadySaid ?? ""));
  const { askedFor = [] } = request;
  const mayPass = askedFor.length > 0 ? UNBOUNDED : bound;
  const streams = inputs.map((input) => weigh(input, mayPass));
  const isSmall = ({ input, raw }: Weighed) => input.source.size <= SMALL_BYTES && fits(raw, times(bound, 0.4));
  const whole = streams.filter((stream) => isSmall(stream) || stream.input.source.size === stream.input.passedOn);
  const room = minus(bound, sum(streams.map((stream) => (whole.includes(stream) ? stream.raw : stream.passedOn))));
  const drafts = draftViews(
    streams.filter((stream) => !whole.includes(stream)),
    room,
    request,
  );

  const finished = new Map([...drafts].map(([stream, draft]) => [stream, draft(SOME_ADDRESS)]));
  const viewCosts = new Map([...finished].map(([stream, { text }]) => [stream, costOf(text)]));
  const claimed = [...finished.values()].flatMap(({ shapes }) => shapes);
  if (!askedFor.every((shape) => claimed.includes(shape))) return inputs.map(() => ({ passed: "asked-for" }));
  const costShown = (stream: Weighed) =>
    plus(viewCosts.get(stream) ?? stream.raw, viewCosts.has(stream) ? stream.passedOn : NOTHING);
  const isWorthwhile = (some: readonly Weighed[]) => {
    const raw = sum(some.map((stream) => stream.raw));
    const others = sum(streams.filter((stream) => !some.includes(stream)).map(costShown));
    return !fits(plus(raw, others), mayPass) || sum(some.map(costShown)).tokens <= raw.tokens * WORTHWHILE;
  };
  const anyIsWorthwhile = isWorthwhile(streams);
  return streams.map((stream) => {
    const draft = drafts.get(stream);
    if (!draft) return { passed: "small" };
    if (anyIsWorthwhile && isWorthwhile([stream])) return draft(stream.input.address());
    viewCosts.delete(stream);
    return { passed: "no-saving" };
  });
}

interface Weighed {
  readonly input: StreamInput;
  /** Of the whole stream, or infinite when that is plainly past the bound. */
  readonly raw: Cost;
  readonly passedOn: Cost;
  readonly linesPassedOn: number;
}

function weigh(input: StreamInput, bound: Cost): Weighed {
  const { source } = input;
  const passedOn = readBytes(source, 0, input.passedOn ?? 0).toString();
  const mayFit = source.size <= Math.max(SMALL_BYTES, bound.characters * 3);
  const raw = mayFit ? costOf(readBytes(source).toString()) : UNBOUNDED;
  return { input, raw, passedOn: costOf(passedOn), linesPassedOn: passedOn.split("\n").length - 1 };
}

/** Each draft lacks only its address, so that nothing is stored for a view that is not used. */
function draftViews(streams: readonly Weighed[], room: Cost, request: DigestRequest) {
  const { failed = false, printsFiles = false, askedFor = [], packs = BUILT_IN_PACKS, focus, budget, status } = request;
  const parts = streams.map((stream) => {
    const { input, linesPassedOn } = stream;
    const hints = { failed, printsFiles, askedFor, packs, focus, budget };
    const { lineCount, retrieval, sections } = readStream(input.source, hints);
    const frame: Frame = { status, notes: input.notes ?? [], lineCount, linesPassedOn, retrieval };
    return { stream, frame, sections };
  });
  const frames = parts.map(({ frame }) => plus(costOf(render(frame, [], SOME_ADDRESS).text), FOOTER_GROWTH));
  const news = (isAsked: boolean) =>
    parts.flatMap(({ sections, frame }) =>
      sections
        .filter(({ shape = "" }) => askedFor.includes(shape) === isAsked)
        .map(({ facts }) => facts.filter(({ lines }) => lines[1] > frame.linesPassedOn)),
    );
  const choices = new Map([
    ...select(news(true), UNBOUNDED, printFact),
    ...select(news(false), minus(room, sum(frames)), printFact),
  ]);
  return new Map(
    parts.map(({ stream, frame, sections }) => {
      const chosen = sections
        .flatMap(({ facts }) => facts)
        .flatMap((fact) => {
          const choice = choices.get(fact);
          return choice ? [[fact, choice] as const] : [];
        });
      const shapes = [...new Set(sections.flatMap(({ shape }) => shape ?? []))];
      return [stream, (address: string) => ({ ...render(frame, chosen, address), shapes })];
    }),
  );
}
