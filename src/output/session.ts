import { isUtf8 } from "node:buffer";
import type { Surroundings } from "../digest/next-turn";
import { SOME_ADDRESS } from "../digest/small";
import type { ParsingReader } from "../hosts/calling-host";
import { detectHost } from "../hosts/calling-host";
import { addToLedger, type ViewEntry } from "../store/ledger";
import { type Store, writableStore } from "../store/location";
import type { StreamName } from "../store/runs";
import { scheduleUpkeep } from "../store/upkeep";
import type { Context } from "../system/context";
import { isSwitchedOff } from "../system/env";
import { LAUNCHER } from "../system/package";
import { loadSettings, type Settings } from "../system/settings";
import { attempt } from "../text/errors";
import { sumBy } from "../text/lists";
import { type Intent, inferIntent } from "./intent";
import { openPacks } from "./packs/open" with { load: "lazy" };
import type { PackSet } from "./packs/pack-set";
import { decide, MAX_CHARACTER_BYTES, present, type Shown } from "./present";
import { Spool } from "./spool";

export interface ViewOptions {
  readonly focus?: string;
  readonly budget?: number;
  /** Within this reader's limits, only noise is shortened. */
  readonly reader?: ParsingReader;
}

export interface StreamResult extends Shown {
  /** The view, or the output itself if it passed. */
  readonly text: string;
  /** The output itself, when it is not UTF-8 and no handle leads to it. */
  readonly raw?: Uint8Array;
}

/** What `run` and `digest` share: the settings, the store, the streams, and the ledger line at the end. */
export class Session {
  readonly settings: Settings;
  readonly problems: readonly string[];
  readonly intent: Intent;
  /** Absent when output must pass raw. */
  readonly store: Store | undefined;
  readonly spools: Spool[] = [];
  readonly #collected = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  #shownBytes = 0;
  #packs: PackSet | undefined;

  constructor(
    command: string | readonly string[],
    private readonly options: ViewOptions,
    private readonly context: Context,
  ) {
    const { env, cwd } = context;
    ({ settings: this.settings, problems: this.problems } = loadSettings(env, cwd));
    const intent = inferIntent(command, this.settings.exclude);
    this.intent = isSwitchedOff(env) ? { ...intent, bypass: "off" } : intent;
    this.store = this.intent.bypass ? undefined : writableStore(env);
  }

  /** Why packs were skipped, if a view was made. */
  get packProblems(): readonly string[] {
    return this.#packs?.problems ?? [];
  }

  openSpool(name: StreamName, store: Store | undefined, cap = this.#cap()): Spool {
    const { terminal } = this.context;
    const sink = (bytes: Uint8Array | string) => {
      this.#shownBytes += bytes.length;
      return terminal ? terminal[name](bytes) : this.#collected[name].push(Buffer.from(bytes)) > 0;
    };
    const spool = new Spool(name, sink, store, cap);
    this.spools.push(spool);
    return spool;
  }

  /** Shows every stream. With `keepsAll`, one that passes whole is stored too. */
  show(outcome: Outcome, keepsAll: boolean): Shown[] {
    const { settings, intent, options, spools } = this;
    const { exit, signal, alreadySaid, notes = [], surroundings } = outcome;
    const status = exit === undefined ? undefined : `exit ${exit}${signal ? ` (${signal})` : ""}`;
    const request = { budget: options.budget ?? settings.budget, focus: options.focus, status, failed: Boolean(exit) };
    const streams = present(spools, {
      ...request,
      ...surroundings,
      alreadySaid,
      notes: this.store?.remark ? [...notes, `stored in ${this.store.root} (${this.store.remark})`] : notes,
      intent,
      settings,
      reader: options.reader,
      packs: { digest: (inputs, asked) => this.#openPacks().digest(inputs, asked) },
    });
    const { terminal, warn } = this.context;
    // Text in a result is decoded, and a failed write is gone, so only a handle leads to the exact bytes.
    if (!keepsAll && terminal && !terminal.failure) return streams;
    return streams.map((shown, index) => {
      const spool = spools[index];
      if (!spool || spool.isRaw || shown.bytes === 0) return shown;
      const handle = shown.handle ?? attempt(() => spool.commit());
      if (handle && terminal?.failure && spool.isUnread) warn(`${spool.name} is stored: pith get ${handle} --raw`);
      return { ...shown, handle };
    });
  }

  /** Whether the reader is due the output so far as it is, were it to end here. Nothing is stored or shown. */
  isDueRaw(): boolean {
    const { settings, intent, spools } = this;
    const { reader } = this.options;
    if (!reader || sumBy(spools, ({ size }) => size) > reader.givenBytes) return false;
    const held = spools.map((spool) => ({
      size: spool.size,
      passedOn: 0,
      source: () => spool.source(),
      commit: () => SOME_ADDRESS,
      notes: () => [],
    }));
    const presentation = { intent, settings, reader, packs: this.#openPacks(), notes: [], budget: settings.budget };
    return attempt(() => decide(held, presentation).every(({ passed }) => passed)) ?? true;
  }

  resultOf(name: StreamName, shown: Shown = { bytes: 0, passed: "small" }): StreamResult {
    const bytes = Buffer.concat(this.#collected[name]);
    return { text: bytes.toString(), ...shown, ...(!shown.handle && !isUtf8(bytes) && { raw: bytes }) };
  }

  #openPacks(): PackSet {
    this.#packs ??= openPacks(this.context.env, this.context.cwd);
    return this.#packs;
  }

  /** Text that will pass whole must not lose its middle first. */
  #cap(): number {
    const { maxCaptureBytes, askedLimit } = this.settings;
    const { isAskedFor, askedShapes } = this.intent;
    const asked = isAskedFor || askedShapes.length > 0 ? askedLimit * MAX_CHARACTER_BYTES : 0;
    return Math.max(maxCaptureBytes, asked, this.options.reader?.givenBytes ?? 0);
  }

  /** Notes the outcome in the ledger, and lets go of the streams. `tool` names output that no command printed. */
  close(kind: ViewEntry["kind"], exit: number | undefined, shown: readonly Shown[], tool = ""): void {
    const { store, context } = this;
    for (const spool of this.spools) spool.close();
    if (!store || shown.length === 0) return;
    const bytesOf = (streams: readonly Shown[]) => sumBy(streams, ({ bytes }) => bytes);
    const stored = shown.filter(({ handle }) => handle);
    const shapes = [...new Set(shown.flatMap((stream) => stream.shapes ?? []))];
    const entry = {
      kind,
      project: context.cwd,
      host: context.host ?? detectHost(context.env),
      command: this.intent.label || tool,
      exit,
      rawBytes: bytesOf(shown),
      rawLines: sumBy(shown, ({ lines }) => lines?.total ?? 0) || undefined,
      shownBytes: this.#shownBytes,
      handles: stored.flatMap(({ handle }) => handle ?? []),
      shapes,
      passed: shapes.length > 0 ? undefined : shown.toSorted((a, b) => b.bytes - a.bytes)[0]?.passed,
    };
    if (!context.keepsAccount) addToLedger(store, entry);
    if (stored.length > 0) scheduleUpkeep(store, context.env, bytesOf(stored), LAUNCHER);
  }
}

interface Outcome {
  readonly exit?: number;
  readonly signal?: string;
  readonly alreadySaid?: string;
  readonly notes?: readonly string[];
  readonly surroundings?: Surroundings;
}
