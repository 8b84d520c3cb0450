import type { TranscriptEntry, TranscriptPart, TranscriptReply } from "../../hosts/transcript";
import { estimateTokens } from "../../text/tokens";

export type ReplayedCall = Extract<TranscriptPart, { kind: "call" }>;
export type ReplayedResult = Extract<TranscriptPart, { kind: "result" }>;

/** The size of one text. The text itself is not kept. */
export interface ContextPiece {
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
  before: readonly ContextPiece[];
  readonly pieces: ContextPiece[];
  /** Absent for a step that a compaction carried over. */
  reply?: TranscriptReply;
}

export interface PieceMeasurer {
  call(call: ReplayedCall): ContextPiece;
  result(result: ReplayedResult, call: ReplayedCall, step: TranscriptNode): ContextPiece;
}

interface Place {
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
  readonly #places = new Map<string, Place>();
  readonly #openCalls = new Map<string | undefined, { call: ReplayedCall; step: TranscriptNode }>();
  #place: Place = { since: [] };

  constructor(private readonly measure: PieceMeasurer) {}

  add({ id, parent, parts = [], reply, compaction }: TranscriptEntry): void {
    // A parent may be lost with a damaged line.
    const from = parent === null ? { since: [] } : (this.#places.get(parent ?? "") ?? this.#place);
    if (reply) this.#place = this.#addReply(reply, parts, from);
    else if (compaction) this.#place = this.#compact(parts, from, compaction.keptFrom);
    else this.#place = { step: from.step, since: from.since.concat(parts.flatMap((part) => this.#unclaimed(part))) };
    if (id !== undefined) this.#places.set(id, this.#place);
  }

  #addReply(reply: TranscriptReply, parts: readonly TranscriptPart[], from: Place): Place {
    const step = this.steps.get(reply.id) ?? { parent: from.step, before: from.since, pieces: [], reply };
    this.steps.set(reply.id, step);
    step.reply = { ...reply, time: step.reply?.time, usage: reply.usage ?? step.reply?.usage };
    for (const part of parts) {
      if (part.kind === "call") this.#openCalls.set(part.id, { call: part, step });
      step.pieces.push(...this.#unclaimed(part));
    }
    return from.step === step ? from : { step, since: [] };
  }

  /** A result joins its call, wherever the host hung it: those of parallel calls look like branches. */
  #unclaimed(part: TranscriptPart): ContextPiece[] {
    if (part.kind === "call") return [this.measure.call(part)];
    const open = part.kind === "result" && this.#openCalls.get(part.id);
    if (open) {
      open.step.pieces.push(this.measure.result(part, open.call, open.step));
      this.#openCalls.delete(part.id);
    }
    if (open || part.text === "") return [];
    return [{ source: SOURCES[part.kind === "result" ? "host" : part.kind], tokens: wholeTokens(part.text) }];
  }

  #compact(parts: readonly TranscriptPart[], from: Place, keptFrom = ""): Place {
    this.compactions++;
    const summary = parts.flatMap((part) => this.#unclaimed(part));
    const first = this.#places.get(keptFrom);
    if (!first) return { since: summary };
    const history = listAncestry(from.step);
    // Words that wait for a reply belong to the step after theirs.
    const start = first.step ? history.indexOf(first.step) + (first.since.length > 0 ? 1 : 0) : 0;
    let place: Place = { since: summary };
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
