// Reads a transcript's entries into a tree of steps, each a reply with its results. Only the size of each text is kept.

import type { TranscriptEntry, TranscriptPart, TranscriptReply } from "../../hosts/transcript";
import { estimateTokens } from "../../text/tokens";

export type ReplayedCall = Extract<TranscriptPart, { kind: "call" }>;
export type ReplayedResult = Extract<TranscriptPart, { kind: "result" }>;

/** The size of one text. The text itself is not kept. */
export interface ContextPiece {
  /** Such as "Read results". */
  readonly source: string;
  readonly tokens: number;
  /** Its size after each policy that would change it. */
  readonly digest?: number;
  readonly evict?: number;
  readonly "evict-inputs"?: number;
  readonly images?: number;
  /** How many images it would be. */
  readonly pages?: number;
}

/** One reply with its results, and the words that came since the last one. */
export interface TranscriptNode {
  readonly parent?: TranscriptNode;
  /** The words that came before the reply. */
  before: readonly ContextPiece[];
  /** The reply, and the results of its calls. */
  readonly pieces: ContextPiece[];
  /** Absent for a step that a compaction carried over. */
  reply?: TranscriptReply;
}

export interface PieceMeasurer {
  call(call: ReplayedCall): ContextPiece;
  result(result: ReplayedResult, call: ReplayedCall, step: TranscriptNode): ContextPiece;
}

/** Where an entry stands: after a step, and after the words that have come since and wait for a reply. */
interface TreePosition {
  readonly step?: TranscriptNode;
  readonly since: readonly ContextPiece[];
}

export const wholeTokens = (text: string) => Math.round(estimateTokens(text));

const SOURCES = { user: "the user's words", host: "the host's notes and summaries", model: "the model's words" };

/** The steps of one transcript. Branches share their ancestors; a subagent or a compaction begins a new root. */
export class TranscriptTree {
  /** In the order of their requests. */
  readonly steps = new Map<string, TranscriptNode>();
  compactions = 0;
  readonly #positions = new Map<string, TreePosition>();
  readonly #openCalls = new Map<string | undefined, { call: ReplayedCall; step: TranscriptNode }>();
  #position: TreePosition = { since: [] };

  constructor(private readonly measure: PieceMeasurer) {}

  add({ id, parent, parts = [], reply, compaction }: TranscriptEntry): void {
    // A parent may be lost with a damaged line. The entry then follows the one before it.
    const from = parent === null ? { since: [] } : (this.#positions.get(parent ?? "") ?? this.#position);
    if (reply) this.#position = this.#addReply(reply, parts, from);
    else if (compaction) this.#position = this.#compact(parts, from, compaction.keptFrom);
    else
      this.#position = { step: from.step, since: from.since.concat(parts.flatMap((part) => this.#measurePart(part))) };
    if (id !== undefined) this.#positions.set(id, this.#position);
  }

  /** A host may write one reply as several entries, which make one step. */
  #addReply(reply: TranscriptReply, parts: readonly TranscriptPart[], from: TreePosition): TreePosition {
    const step = this.steps.get(reply.id) ?? { parent: from.step, before: from.since, pieces: [], reply };
    this.steps.set(reply.id, step);
    step.reply = { ...reply, time: step.reply?.time, usage: reply.usage ?? step.reply?.usage };
    for (const part of parts) {
      if (part.kind === "call") this.#openCalls.set(part.id, { call: part, step });
      step.pieces.push(...this.#measurePart(part));
    }
    return from.step === step ? from : { step, since: [] };
  }

  /**
   * Gives the size of a part, unless it is a result: that joins the step of its call, wherever the host hung it, since
   * the results of parallel calls look like branches.
   */
  #measurePart(part: TranscriptPart): ContextPiece[] {
    if (part.kind === "call") return [this.measure.call(part)];
    const open = part.kind === "result" && this.#openCalls.get(part.id);
    if (open) {
      open.step.pieces.push(this.measure.result(part, open.call, open.step));
      this.#openCalls.delete(part.id);
    }
    if (open || part.text === "") return [];
    return [{ source: SOURCES[part.kind === "result" ? "host" : part.kind], tokens: wholeTokens(part.text) }];
  }

  /** Begins a new root: the summary, and then copies of the steps that the host kept, from the entry `keptFrom` on. */
  #compact(parts: readonly TranscriptPart[], from: TreePosition, keptFrom = ""): TreePosition {
    this.compactions++;
    const summary = parts.flatMap((part) => this.#measurePart(part));
    const first = this.#positions.get(keptFrom);
    if (!first) return { since: summary };
    const history = listAncestry(from.step);
    // Words that wait for a reply belong to the step after theirs.
    const start = first.step ? history.indexOf(first.step) + (first.since.length > 0 ? 1 : 0) : 0;
    let place: TreePosition = { since: summary };
    for (const { before, pieces } of history.slice(Math.max(0, start)))
      place = { step: { parent: place.step, before: place.since.concat(before), pieces }, since: [] };
    return { step: place.step, since: place.since.concat(from.since) };
  }
}

/** A step and its ancestors, oldest first. */
export function listAncestry(last: TranscriptNode | undefined): TranscriptNode[] {
  const steps: TranscriptNode[] = [];
  for (let step = last; step; step = step.parent) steps.push(step);
  return steps.reverse();
}
