// The one door to the digest: decides for each stream between its view and its own bytes, gives that to the caller, and
// keeps the history and the ledger.
//
// A caller makes an `OutputCapture`, fills its streams, and calls `shorten`. `previewShortening` takes the same decisions on
// recorded output, and leaves no trace. Every run loads this file, so the digest itself is imported lazily.

import { isUtf8 } from "node:buffer";
import type { DigestRequest, StreamInput } from "../digest/digest";
import type { Licence } from "../digest/noise";
import type { View } from "../digest/render";
import { SMALL_BYTES, SOME_ADDRESS } from "../digest/small";
import { detectHost, type ParsingReader } from "../hosts/calling-host";
import { addToLedger, type ViewEntry } from "../store/ledger";
import { readableStores, type Store, writableStore } from "../store/location";
import { RunHistory } from "../store/run-history";
import type { RunRecord, StreamName } from "../store/runs";
import { scheduleUpkeep } from "../store/upkeep";
import type { Context } from "../system/context";
import { isSwitchedOff } from "../system/env";
import { LAUNCHER } from "../system/package";
import { loadSettings, type Settings } from "../system/settings";
import { bufferSource, readBytes } from "../text/bytes";
import { attempt, noteFault } from "../text/errors";
import { stripEscapes } from "../text/escapes";
import { sumBy } from "../text/lists";
import { openDigester } from "./digester" with { load: "lazy" };
import type { Digester } from "./digester";
import { type Intent, inferIntent } from "./intent";
import { projectFiles } from "./project-files";
import { Spool } from "./spool";

/** Why output reached the caller unchanged. */
export type PassReason = "small" | "asked-for" | "not-noise" | "no-saving" | "off" | "excluded" | "no-store" | "fault";

/** What became of one stream. */
export interface ShownStream {
  /** The size of the stream itself. */
  readonly bytes: number;
  /** Why it passed whole. Absent for a view. */
  readonly passed?: PassReason;
  /** Present whenever the stream was stored. */
  readonly handle?: string;
  /** The shapes that made the view. */
  readonly shapes?: readonly string[];
  readonly lines?: View["lines"];
}

export interface StreamResult extends ShownStream {
  /** The view, or the output itself if it passed. It is empty if it went to a terminal. */
  readonly text: string;
  /** The output itself, when it is not UTF-8 and no handle leads to it. */
  readonly raw?: Uint8Array;
}

/** What is to become of one stream. It has `text` if it gets a view, and `passed` if not. */
export type StreamDecision = Omit<ShownStream, "bytes"> & { readonly text?: string };

export interface ViewOptions {
  readonly focus?: string;
  readonly budget?: number;
  /** Within this reader's limits, only noise is shortened. */
  readonly reader?: ParsingReader;
}

/** Where output comes from. */
export interface OutputOrigin {
  /** The kind of its line in the ledger. */
  readonly kind: ViewEntry["kind"];
  /** A shell line, or a program's words. */
  readonly command?: string | readonly string[];
  /** Names output that no command printed. */
  readonly tool?: string;
  /** The command has just run in this folder, so a view may quote its source files, and compare with its last run. */
  readonly ranHere?: boolean;
}

/** What is known once the output has ended. */
export interface OutputEnding {
  readonly exit?: number;
  readonly signal?: string;
  /** Text that the reader gets beside the view, and that counts against its budget. */
  readonly alreadySaid?: string;
  /** Remarks for the head of a view. */
  readonly notes?: readonly string[];
  /** Some of the output went elsewhere, so what was captured says nothing about the run's failures. */
  readonly isPartial?: boolean;
  /** The run's id has been given out, so every stream is stored, even one that passes whole. */
  readonly record?: RunRecord;
}

/** The most bytes that a character takes in UTF-8. */
const MAX_CHARACTER_BYTES = 4;

/** The streams of one command on their way in, with the settings and the store that apply to them. */
export class OutputCapture {
  readonly settings: Settings;
  readonly settingsProblems: readonly string[];
  readonly intent: Intent;
  /** Absent when output must pass raw. */
  readonly store: Store | undefined;
  readonly spools: Spool[] = [];
  /** What the caller has been given of each stream, where there is no terminal to write to. */
  readonly collected = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  shownBytes = 0;
  #digester: Digester | undefined;

  constructor(
    readonly origin: OutputOrigin,
    readonly options: ViewOptions,
    readonly context: Context,
  ) {
    const { settings, problems } = loadSettings(context.env, context.cwd);
    const intent = inferIntent(origin.command ?? [], settings.exclude);
    this.settings = settings;
    this.settingsProblems = problems;
    this.intent = isSwitchedOff(context.env) ? { ...intent, bypass: "off" } : intent;
    this.store = this.intent.bypass ? undefined : writableStore(context.env);
  }

  /** Why packs were skipped, if a view was made. */
  get packProblems(): readonly string[] {
    return this.#digester?.problems ?? [];
  }

  /** Loads the digest, which small output never needs. */
  digester(): Digester {
    this.#digester ??= openDigester(this.context.env, this.context.cwd);
    return this.#digester;
  }

  /** Adds a stream. One that `isRaw` is passed on as it arrives. Past `cap` bytes, a stream loses its middle. */
  openStream(name: StreamName, { isRaw = false, cap = this.#usualCap() } = {}): Spool {
    const { terminal } = this.context;
    const sink = (bytes: Uint8Array | string) => {
      this.shownBytes += bytes.length;
      if (terminal) return terminal[name](bytes);
      this.collected[name].push(Buffer.from(bytes));
      return true;
    };
    const spool = new Spool(name, sink, isRaw ? undefined : this.store, cap);
    this.spools.push(spool);
    return spool;
  }

  /** The cap of the settings, but never so low that text which will pass whole loses its middle first. */
  #usualCap(): number {
    const { maxCaptureBytes, askedLimit } = this.settings;
    const { isAskedFor, askedShapes } = this.intent;
    const asked = isAskedFor || askedShapes.length > 0 ? askedLimit * MAX_CHARACTER_BYTES : 0;
    return Math.max(maxCaptureBytes, asked, this.options.reader?.givenBytes ?? 0);
  }
}

/**
 * Ends a capture: gives the caller each stream or its view, notes the run in the history and the ledger, and lets go
 * of the streams. `showInstead` shows a stream in another way than by a view, as `--lossless` does.
 */
export function shorten(
  capture: OutputCapture,
  ending: OutputEnding,
  showInstead?: (spool: Spool) => ShownStream,
): Record<StreamName, StreamResult> {
  const { spools, store, origin, context } = capture;
  const { exit, signal, record } = ending;
  const hasHistory = store && origin.ranHere && exit !== undefined && !ending.isPartial;
  const history = hasHistory ? new RunHistory(store, context.cwd, origin.command ?? []) : undefined;

  // A run that a signal cut short has not reported all its failures, so it is not compared with the last.
  const shown = showInstead ? spools.map(showInstead) : showViews(capture, ending, signal ? undefined : history);
  const kept = showInstead ? shown : storeIfNeeded(capture, shown, record !== undefined);
  const [stdout, stderr] = ["stdout", "stderr"].map((stream) => kept[spools.findIndex(({ name }) => name === stream)]);
  if (hasHistory) history?.settle(exit);
  record?.finish({ exit: exit ?? 0, signal, handles: { stdout: stdout?.handle, stderr: stderr?.handle } });
  for (const spool of spools) spool.close();
  noteInLedger(capture, exit, kept);
  return { stdout: toResult(capture.collected.stdout, stdout), stderr: toResult(capture.collected.stderr, stderr) };
}

/** Whether so little output passes whole, whatever it is. A caller that asks first need load no settings. */
export function isSmallOutput(bytes: number): boolean {
  return bytes <= SMALL_BYTES;
}

/** Notes in the history a run whose output was small, and so was never captured. */
export function noteSmallRun(command: string, exit: number, { env, cwd }: Context): void {
  for (const store of readableStores(env)) new RunHistory(store, cwd, command).settle(exit);
}

/** Whether a script that may parse the output is due it as it is, were it to end here. Nothing is stored or shown. */
export function isDueRaw(capture: OutputCapture): boolean {
  const { settings, intent, spools } = capture;
  const { reader } = capture.options;
  if (!reader || sumBy(spools, ({ size }) => size) > reader.givenBytes) return false;
  try {
    const streams = spools.map((spool) => ({ size: spool.size, source: spool.source(), address: () => SOME_ADDRESS }));
    const rules = { settings, intent, reader, digester: () => capture.digester() };
    return decideStreams(streams, rules, { budget: settings.budget }).every(({ passed }) => passed);
  } catch (error) {
    noteFault("digest", error);
    return true;
  }
}

export interface RecordedStream {
  readonly name: StreamName;
  readonly bytes: Buffer;
  /** What its view is to call it. */
  readonly handle?: string;
}

/** What `shorten` would make of recorded output, for `pith eval` and what-if reports. A fault is thrown. */
export function previewShortening(
  streams: readonly RecordedStream[],
  run: Pick<OutputOrigin, "command"> & Pick<OutputEnding, "exit" | "alreadySaid">,
  { settings, digester, isOff }: { settings: Settings; digester: Digester; isOff?: boolean },
): StreamDecision[] {
  const intent = inferIntent(run.command ?? [], settings.exclude);
  const bypass = isOff ? "off" : intent.bypass;
  if (bypass) return streams.map(() => ({ passed: bypass }));
  const held = streams.map(({ name, bytes, handle = SOME_ADDRESS }) => ({
    size: bytes.length,
    source: bufferSource(bytes),
    address: () => handle,
    notes: name === "stderr" ? [name] : [],
  }));
  const request = { budget: settings.budget, ...describeEnding(run) };
  return decideStreams(held, { settings, intent, digester: () => digester }, request);
}

/** A stream that has ended, and of which nothing is yet decided. Its `size` includes any bytes that a cap dropped. */
interface HeldStream extends StreamInput {
  readonly size: number;
}

interface PassRules {
  readonly settings: Settings;
  readonly intent: Intent;
  readonly reader?: ParsingReader;
  digester(): Digester;
}

/**
 * The rules for passing held output whole, in order:
 *
 * 1. It is small.
 * 2. The command was run to read it, as `cat notes.md` is, and the host would show it all.
 * 3. The digest finds no view that keeps what was asked for, that a parsing script can bear, or that saves enough.
 */
function decideStreams(streams: readonly HeldStream[], rules: PassRules, request: DigestRequest): StreamDecision[] {
  const { settings, intent, reader } = rules;
  const size = sumBy(streams, (stream) => stream.size);
  if (isSmallOutput(size)) return streams.map(() => ({ passed: "small" }));

  const licence = reader && chooseLicence(reader, size, request.failed);
  // A script may parse the hits of a search or the hunks of a diff, so for one they are not even laid out shorter.
  const isAsked = intent.isAskedFor || (reader !== undefined && intent.askedShapes.length > 0);
  const hostShowsAll = () => hasAtMostCharacters(streams, size, settings.askedLimit);
  if (isAsked && (licence === "noise" || hostShowsAll())) return streams.map(() => ({ passed: "asked-for" }));

  const askedFor = intent.askedShapes.length > 0 && hostShowsAll() ? intent.askedShapes : [];
  return rules
    .digester()
    .digest(streams, { ...request, licence, askedFor, printsFiles: intent.printsFiles })
    .map((outcome, index) => ("passed" in outcome ? outcome : { ...outcome, handle: streams[index]?.address() }));
}

/**
 * What may be shortened for a reader whose scripts parse output. Past what it would be given anyway, anything may.
 * A failed command's flood is meant for the model, even where a script could take it whole.
 */
function chooseLicence({ shownBytes, givenBytes }: ParsingReader, size: number, failed = false): Licence | undefined {
  if (size > givenBytes) return undefined;
  return failed && size > shownBytes ? "all-but-data" : "noise";
}

/** Hosts count characters, without colours. The text is decoded only if its size in bytes leaves a doubt. */
function hasAtMostCharacters(streams: readonly HeldStream[], size: number, limit: number): boolean {
  if (size <= limit) return true;
  if (size > limit * MAX_CHARACTER_BYTES) return false;
  return sumBy(streams, ({ source }) => stripEscapes(`${readBytes(source)}`).length) <= limit;
}

function describeEnding({ exit, signal, alreadySaid }: OutputEnding) {
  const status = exit === undefined ? undefined : `exit ${exit}${signal ? ` (${signal})` : ""}`;
  return { status, failed: Boolean(exit), alreadySaid };
}

/** Gives each stream, or its view, to the caller. Any fault on the way means raw output. */
function showViews(capture: OutputCapture, ending: OutputEnding, history: RunHistory | undefined): ShownStream[] {
  for (const spool of capture.spools) spool.end();
  const held = capture.spools.filter((spool) => !spool.isRaw);
  let decisions: readonly StreamDecision[];
  try {
    decisions = decideSpools(held, capture, ending, history);
  } catch (error) {
    noteFault("digest", error);
    decisions = held.map(() => ({ passed: "fault" }));
  }
  return capture.spools.map((spool) => {
    const { text, ...shown } = decisions[held.indexOf(spool)] ?? { passed: capture.intent.bypass ?? "no-store" };
    if (text === undefined) spool.passOn();
    else spool.say(text);
    return { bytes: spool.size, ...shown };
  });
}

function decideSpools(spools: readonly Spool[], capture: OutputCapture, ending: OutputEnding, history?: RunHistory) {
  const { settings, intent, options, store, origin, context } = capture;
  const notes = [...(ending.notes ?? []), ...(store?.remark ? [`stored in ${store.root} (${store.remark})`] : [])];
  const streams = spools.map((spool) => ({
    size: spool.size,
    source: spool.source(),
    address: () => spool.commit(),
    passedOn: spool.passedOn,
    linesTold: spool.linesTold,
    notes: [...spool.notes(), ...notes],
  }));
  return decideStreams(
    streams,
    { settings, intent, reader: options.reader, digester: () => capture.digester() },
    {
      ...describeEnding(ending),
      budget: options.budget ?? settings.budget,
      focus: options.focus,
      history,
      openSource: origin.ranHere ? projectFiles(context) : undefined,
    },
  );
}

/**
 * Stores the streams that passed whole too, where only a handle leads to their exact bytes: a result holds decoded
 * text, and what could not be written to the terminal is gone.
 */
function storeIfNeeded(
  { spools, context }: OutputCapture,
  streams: ShownStream[],
  isAlwaysNeeded: boolean,
): ShownStream[] {
  const { terminal, warn } = context;
  if (!isAlwaysNeeded && terminal && !terminal.failure) return streams;
  return streams.map((shown, index) => {
    const spool = spools[index];
    if (!spool || spool.isRaw || shown.bytes === 0) return shown;
    const handle = shown.handle ?? attempt(() => spool.commit());
    if (handle && terminal?.failure && spool.isUnread) warn(`${spool.name} is stored: pith get ${handle} --raw`);
    return { ...shown, handle };
  });
}

function noteInLedger(capture: OutputCapture, exit: number | undefined, shown: readonly ShownStream[]): void {
  const { store, context, origin } = capture;
  if (!store || shown.length === 0) return;
  const totalBytes = (streams: readonly ShownStream[]) => sumBy(streams, ({ bytes }) => bytes);
  const stored = shown.filter(({ handle }) => handle);
  const shapes = [...new Set(shown.flatMap((stream) => stream.shapes ?? []))];
  const [largest] = shown.toSorted((a, b) => b.bytes - a.bytes);
  const entry = {
    kind: origin.kind,
    project: context.cwd,
    host: context.host ?? detectHost(context.env),
    command: capture.intent.label || (origin.tool ?? ""),
    exit,
    rawBytes: totalBytes(shown),
    rawLines: sumBy(shown, ({ lines }) => lines?.total ?? 0) || undefined,
    shownBytes: capture.shownBytes,
    handles: stored.flatMap(({ handle }) => handle ?? []),
    shapes,
    passed: shapes.length > 0 ? undefined : largest?.passed,
  };
  if (!context.keepsAccount) addToLedger(store, entry);
  if (stored.length > 0) scheduleUpkeep(store, context.env, totalBytes(stored), LAUNCHER);
}

function toResult(collected: readonly Buffer[], shown: ShownStream = { bytes: 0, passed: "small" }): StreamResult {
  const bytes = Buffer.concat(collected);
  return { text: bytes.toString(), ...shown, ...(!shown.handle && !isUtf8(bytes) && { raw: bytes }) };
}
