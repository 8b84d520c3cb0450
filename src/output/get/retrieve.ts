import { detectHost } from "../../hosts/calling-host";
import { addToLedger } from "../../store/ledger";
import { type Store, writableStore } from "../../store/location";
import type { Context } from "../../system/context";
import { loadSettings, type Settings } from "../../system/settings";
import { PithError } from "../../text/errors";
import { CHARACTERS_PER_TOKEN, fitsBudget } from "../../text/page";
import { ALL_LINES, cutRanges, formatRanges, type LineRange, parseRanges } from "../../text/ranges";
import { refuseUnsearchable } from "../../text/redact";
import { asText } from "../../text/saved-text";
import { estimateTokens } from "../../text/tokens";
import { pluralize } from "../../text/words";
import { openDigester } from "../digester" with { load: "lazy" };
import type { Digester } from "../digester";
import { diffStreams } from "./diff";
import { grepFoldedTurns, grepPage } from "./grep";
import { filterJson } from "./jq";
import type { Retrieved } from "./line-pages";
import { fitAnswer, type OutputPaging, pageLines } from "./line-pages";
import { copyRaw, type RawAnswer, type RawReceiver } from "./raw";
import { chooseMode, type GetMode, type GetRequest } from "./request";
import { countLines, shownLines } from "./stored-lines";
import { type GetTarget, openOrFetch, type RunTarget, type StoredStream } from "./target";

type Outcome =
  | ({ readonly mode: "lines"; readonly lines: number } & Retrieved)
  | ({ readonly mode: "grep"; readonly matches: number } & Retrieved)
  | ({ readonly mode: "diff"; readonly identical: boolean } & Retrieved)
  | ({ readonly mode: "jq" | "run" } & Retrieved)
  | ({ readonly mode: "raw" } & RawAnswer);

export type GetResult = { readonly handle: string } & Outcome;

type GetCaller = RawReceiver & Pick<Context, "cwd" | "env" | "host" | "keepsAccount">;

/** Answers one request, and notes it in the ledger. */
export async function retrieve(request: GetRequest, caller: GetCaller): Promise<GetResult> {
  const mode = chooseMode(request);
  const ranges = request.ranges?.length ? parseRanges(request.ranges) : ALL_LINES;
  const { settings, problems } = loadSettings(caller.env, caller.cwd);
  for (const problem of problems) caller.warn(problem);
  const target = await openOrFetch(caller.env, request.handle, settings);
  try {
    const store = writableStore(caller.env);
    const result = {
      handle: target.handle,
      ...(await answer({ mode, request, ranges, target, store, settings }, caller)),
    };
    const shown =
      result.mode === "raw"
        ? { shownBytes: result.size }
        : { shownBytes: Buffer.byteLength(result.text), shownTokens: Math.round(estimateTokens(result.text)) };
    const place = { project: caller.cwd, host: caller.host ?? detectHost(caller.env) };
    if (store && !caller.keepsAccount)
      addToLedger(store, { kind: "get", ...place, handle: result.handle, mode: result.mode, ...shown });
    return result;
  } finally {
    target.close();
  }
}

interface Job {
  readonly mode: GetMode;
  readonly request: GetRequest;
  readonly ranges: readonly LineRange[];
  readonly target: GetTarget;
  readonly store: Store | undefined;
  readonly settings: Settings;
}

async function answer({ mode, request, ranges, target, store, settings }: Job, caller: GetCaller): Promise<Outcome> {
  const { grep = "", jq = "", diff = "", fixed = false, ignoreCase = false, context = 0, column = 1, budget } = request;
  const paging = { budget: budget ?? settings.budget, flags: budget ? [`--budget ${budget}`] : [] };
  if (!settings.allowRaw && mode !== "raw") refuseUnsearchable(target.source);
  const readable = { ...target, source: asText(target.source) };
  const lines = ranges === ALL_LINES ? undefined : checkRanges(readable, ranges, caller);

  switch (mode) {
    case "raw":
      return { mode, ...copyRaw(target.source, ranges, settings.allowRaw, caller) };
    case "jq":
      return { mode, ...fitAnswer(await filterJson(readable, jq, caller.warn), store, paging, [target.handle]) };
    case "grep": {
      const cursor = { line: request.from ?? ranges[0]?.first ?? 1, column };
      const search = { ...paging, pattern: grep, fixed, ignoreCase, context, ranges, cursor };
      const isWholeSearch = ranges === ALL_LINES && request.from === undefined;
      const found = isWholeSearch ? grepFoldedTurns(readable, search, caller.env) : undefined;
      if (found)
        return {
          mode,
          matches: found.matches,
          ...fitAnswer(found.text, store, paging, [target.handle, ...found.sources]),
        };
      return { mode, ...grepPage(readable, search) };
    }
    case "diff": {
      const other = await openOrFetch(caller.env, diff, settings);
      try {
        if (!settings.allowRaw) refuseUnsearchable(other.source);
        const { text, identical } = diffStreams(target, other);
        return { mode, identical, ...fitAnswer(text, store, paging, [target.handle, other.handle]) };
      } finally {
        other.close();
      }
    }
    case "lines": {
      const isBare = ranges === ALL_LINES && request.column === undefined;
      if (target.run && isBare) {
        const digester = openDigester(caller.env, caller.cwd);
        const text = runView(target.run, paging, digester);
        for (const problem of digester.problems) caller.warn(problem);
        return { mode: "run", text };
      }
      const reading = { ...paging, ranges, column, lines: lines ?? countLines(readable.source) };
      return { mode, lines: reading.lines, ...pageLines(readable, reading) };
    }
  }
}

/** Counts the lines, and reports the ranges that start past them. */
function checkRanges({ handle, source }: GetTarget, ranges: readonly LineRange[], { warn }: GetCaller): number {
  const lines = countLines(source);
  const beyond = ranges.filter(({ first }) => first > lines);
  const fact = `${handle} has ${pluralize(lines, "line")}, so ${formatRanges(beyond)} starts past the end`;
  if (beyond.length === ranges.length) {
    const tail = formatRanges(cutRanges(ALL_LINES, lines - 19, lines));
    throw new PithError("not-found", tail ? `${fact}; try: pith get ${handle} ${tail}` : fact);
  }
  if (beyond.length > 0) warn(fact);
  return lines;
}

const STATUS_TOKENS = 20;

/** The view of what a run has printed so far. */
function runView({ status, failed, streams }: RunTarget, paging: OutputPaging, digester: Digester): string {
  const printed = streams.filter(({ source }) => source.size > 0);
  if (printed.length === 0) return `[pith] ${status}, no output\n`;
  const inputs = printed.map(({ handle, source }) => ({ source, address: () => handle }));
  const outcomes = digester.digest(inputs, { budget: paging.budget, status, failed });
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
  return pageLines({ ...stream, source }, { ...paging, ranges: ALL_LINES, column: 1, lines: countLines(source) }).text;
}
