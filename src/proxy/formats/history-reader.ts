// Reads a request's history in the fold's terms, whichever format it has, and gives the edits that put a fold in place
// of its old turns.

import type { Attachment, Call, Fold, History, Message, Result } from "../../fold/history";
import type { JsonEdit } from "../../text/json-edits";
import { BodyCursor } from "./body-cursor";
import { WaitingCalls } from "./conversation-reader";
import type { FoldTranslation, ProviderFormat, ReasoningRules } from "./format";
import { markFileToolFailure, unwrapResult } from "./host-wrappers";

/** A fold keeps fewer turns than this, so a result that came longer ago goes with its call. */
const RECENT_TURNS = 10;

export interface RequestHistory extends ReasoningRules {
  readonly history: History;
  /** Why no fold may start, where only the format can tell. */
  readonly obstacle?: string;
  /**
   * The edits that send the request under a fold, or under none. The turns before `unsignedBefore` lose their bound
   * reasoning, as do those that the fold kept when it was made.
   */
  editsFor(fold: Fold | undefined, unsignedBefore: number): JsonEdit[];
}

export function readRequestHistory(
  { folding: translation }: ProviderFormat,
  parsed: unknown,
  model: { readonly model: string; readonly bindsReasoning: boolean },
): RequestHistory {
  const body = BodyCursor.of(parsed);
  const { items } = translation.findItems(body);
  const starts = findTurnStarts(items, translation);
  const reader = new HistoryReader(translation);
  for (const [index, item] of items.entries()) {
    if (index === starts[reader.history.turns.length]) reader.beginTurn();
    translation.readItem(item, reader);
  }

  const { history } = reader;
  const request = { ...model, body, replies: items.filter(translation.isReply) };
  const rules = translation.findReasoningRules(request);
  const itemsOfTurns = (from: number, to: number) =>
    items.slice(starts[from] ?? items.length, starts[to] ?? items.length);
  // Providers reject a call without its result, and a result without its call.
  const mightPartCall =
    reader.lastLateResult >= history.turns.length - RECENT_TURNS ||
    history.turns.some(({ calls }) => calls.some(({ result }) => !result));

  function editsFor(fold: Fold | undefined, unsignedBefore: number): JsonEdit[] {
    const unsigned = itemsOfTurns(fold?.keptFrom ?? 0, Math.max(fold?.madeAt ?? 0, unsignedBefore));
    const stripping = rules.isBound ? unsigned.filter(translation.isReply).flatMap(translation.dropReasoning) : [];
    const folded = fold ? itemsOfTurns(0, fold.keptFrom) : [];
    const [first] = folded;
    if (!fold || !first) return stripping;
    const insert = translation.writeMadeUpTurn(fold, folded, { ...request, ...rules });
    return [{ at: first.at, insert }, ...folded.flatMap((item) => item.become(undefined)), ...stripping];
  }

  const obstacle = reader.hasReferences ? "held-by-provider" : mightPartCall ? "call-unanswered" : undefined;
  return { ...rules, history, obstacle, editsFor };
}

/** The index of each reply's first item. What comes before the first is the opening. */
function findTurnStarts(items: readonly BodyCursor[], { isReply, isCompaction }: FoldTranslation): number[] {
  const compaction = isCompaction ? items.findLastIndex(isCompaction) : -1;
  const replies = items.map(isReply);
  return [...replies.keys()].filter((index) => index > compaction && replies[index] && !replies[index - 1]);
}

type OpenHistoryCall = Omit<Call, "result"> & { result?: Result };

interface OpenTurn {
  said: string;
  reasoningTokens: number;
  readonly calls: OpenHistoryCall[];
  readonly after: Message[];
}

/** Gathers items, in their order, into a history. */
export class HistoryReader {
  /** The last turn that holds the result of an earlier turn's call. A cut before it might part the two. */
  lastLateResult = Number.NEGATIVE_INFINITY;
  /** An item only points at content that the provider keeps. */
  hasReferences = false;
  readonly #opening: Message[] = [];
  readonly #turns: OpenTurn[] = [];
  #waiting = new WaitingCalls<OpenHistoryCall>();

  constructor(private readonly format: Pick<FoldTranslation, "hidesFailures">) {}

  get history(): History {
    return { opening: this.#opening, turns: this.#turns };
  }

  beginTurn(): void {
    this.#turns.push({ said: "", reasoningTokens: 0, calls: [], after: [] });
    this.#waiting = new WaitingCalls();
  }

  /** Adds the model's prose. */
  say(text: string | undefined): void {
    const turn = this.#turns.at(-1);
    if (turn && text) turn.said += turn.said ? `\n${text}` : text;
  }

  /**
   * Counts reasoning by the longest of its forms. A signature holds all of it, and the text beside it is a summary or a
   * copy.
   */
  reason(...forms: (string | undefined)[]): void {
    const turn = this.#turns.at(-1);
    if (turn) turn.reasoningTokens += Math.round(Math.max(0, ...forms.map((form) => form?.length ?? 0)) / 4);
  }

  /** Adds a message of the user or the host. */
  tell(speaker: Message["speaker"], content: { text: string; attachments?: readonly Attachment[] }): void {
    if (content.text || content.attachments) (this.#turns.at(-1)?.after ?? this.#opening).push({ speaker, ...content });
  }

  call(call: Call): void {
    const turn = this.#turns.at(-1);
    const open = { ...call };
    turn?.calls.push(open);
    if (turn && !call.result) this.#waiting.add(open);
  }

  /** Adds to the newest result an image that the host had to send beside it. It says whether there was a result. */
  attach(attachments: readonly Attachment[]): boolean {
    const call = this.#turns.at(-1)?.calls.findLast(({ result }) => result);
    if (call?.result)
      call.result = { ...call.result, attachments: [...(call.result.attachments ?? []), ...attachments] };
    return call !== undefined;
  }

  /**
   * Ids can repeat or be absent, so a result goes to the first call that waits for it in the newest turn that has
   * such a call. A further result for an answered call, as a script's notice is, lengthens the first.
   */
  answer(result: Result, isItsCall: (call: Call) => boolean): void {
    const call = this.#waiting.take(isItsCall) ?? this.#findEarlierCall(isItsCall);
    if (call) {
      const plain = unwrapResult(call, this.format.hidesFailures ? markFileToolFailure(call, result) : result);
      call.result = call.result ? joinResults(call.result, plain) : plain;
    } else this.call({ tool: "unknown", input: {}, result });
  }

  /** Finds the call of a result that nothing in the newest reply waits for. */
  #findEarlierCall(isItsCall: (call: Call) => boolean): OpenHistoryCall | undefined {
    const index = this.#turns.findLastIndex(({ calls }) => calls.some(isItsCall));
    const calls = this.#turns[index]?.calls.filter(isItsCall) ?? [];
    if (index < this.#turns.length - 1) this.lastLateResult = this.#turns.length - 1;
    return calls.find((each) => !each.result) ?? calls.at(-1);
  }
}

function joinResults(first: Result, second: Result): Result {
  const attachments = [...(first.attachments ?? []), ...(second.attachments ?? [])];
  return { ...first, ...second, text: `${first.text}\n${second.text}`, ...(attachments.length > 0 && { attachments }) };
}
