import { SMALL_BYTES } from "../../digest/small";
import type { Store } from "../../store/location";
import { RunRecord } from "../../store/runs";
import { attempt } from "../../text/errors";
import { sumBy } from "../../text/lists";
import { formatBytes } from "../../text/words";
import type { Spool } from "../spool";
import { News } from "./news";

const LONG_RUN_MS = 30_000;
/** Lines are gathered this long, so that one of many is not taken for a rare one. */
const NEWS_MS = 250;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Keeps a slow command from looking silent: small output is passed on, and more gets an address and its news. */
export class Progress {
  /** The line that gave the address, once it has been printed, and the news since. */
  notice = "";
  #record: RunRecord | undefined;
  #quiet: NodeJS.Timeout | undefined;
  #long: NodeJS.Timeout | undefined;
  #isLong = false;
  #isRecordWanted = false;
  #batch: NodeJS.Timeout | undefined;
  readonly #news = new Map<Spool, News>();
  /** The size at which the output was last found to be due raw. */
  #judgedAt = 0;

  constructor(
    private readonly spools: readonly Spool[],
    private readonly store: Store,
    private readonly label: string,
    /** Whether more than small output is to be passed on as it is, since a script may be parsing it. */
    private readonly isDueRaw = () => false,
  ) {}

  get record(): RunRecord | undefined {
    return this.#isRecordWanted ? this.#record : undefined;
  }

  start(waitSeconds: number): void {
    this.#quiet = setTimeout(() => this.speak(), Math.min(LONGEST_TIMER_MS, waitSeconds * 1000));
    this.#long = setTimeout(() => {
      this.#isLong = true;
      this.speak();
    }, LONG_RUN_MS);
  }

  noteOutput(): void {
    if (this.notice) this.#batch ??= setTimeout(() => this.#tellNews(), NEWS_MS);
    else if (this.#isLong) this.speak();
    else this.#quiet?.refresh();
  }

  stop(): void {
    clearTimeout(this.#quiet);
    clearTimeout(this.#long);
    clearTimeout(this.#batch);
    this.#news.clear();
    [this.#quiet, this.#isLong] = [undefined, false];
  }

  /** `undefined` if the disk refuses. */
  openRecord(): RunRecord | undefined {
    this.#isRecordWanted = true;
    this.#record ??= attempt(() => new RunRecord(this.store, this.label));
    return this.#record;
  }

  /** Keeps all output on disk from now on, in case this process is killed, and gives its address. */
  safeguard(): string | undefined {
    this.#record ??= attempt(() => new RunRecord(this.store, this.label));
    for (const spool of this.spools) {
      const draft = this.#record && spool.onDisk();
      if (draft) this.#record?.follow(spool.name, draft);
    }
    return this.#record?.id;
  }

  /** Removes a record that was only a safeguard. */
  release(): void {
    if (!this.#isRecordWanted) this.#record?.discard();
  }

  /** Shows how far the command has got. */
  speak(): void {
    if (this.notice) return;
    const size = sumBy(this.spools, (spool) => spool.size);
    const isHeld = size > SMALL_BYTES && !this.#staysRaw(size);
    const record = isHeld ? this.openRecord() : undefined;
    for (const spool of this.spools) {
      const draft = record && spool.onDisk();
      if (draft) record?.follow(spool.name, draft);
      else if (isHeld) spool.goRaw();
      else spool.passOn();
    }
    const fullest = this.spools.filter((spool) => !spool.isRaw).sort((a, b) => b.size - a.size)[0];
    if (!record || !fullest) return;
    this.notice = `[pith] still running, ${formatBytes(size)} so far: pith get ${record.id}\n`;
    fullest.say(this.notice);
    for (const spool of this.spools) this.#news.set(spool, new News(spool.passedOn, this.spools.length));
    this.#tellNews();
  }

  #tellNews(): void {
    this.#batch = undefined;
    for (const [spool, news] of this.#news) {
      const text = !spool.isRaw && attempt(() => news.take(spool.source()));
      if (!text) continue;
      spool.say(text);
      spool.linesTold = news.told;
      this.notice += text;
    }
  }

  /** Judging reads all the output, so it is repeated only when that has doubled. */
  #staysRaw(size: number): boolean {
    if (size < this.#judgedAt * 2) return true;
    if (!this.isDueRaw()) return false;
    this.#judgedAt = size;
    return true;
  }
}
