// What a wire format must provide in order to be folded: a reading of its items as the fold's neutral history, and
// its spelling of the made-up turn and of a turn without its reasoning.

import type { Attachment, Call, Fold, History, Message, Result } from "../../fold/history";
import type { JsonEdit } from "../../text/json-edits";
import type { Json } from "../../text/values";
import { isModelAlias } from "../models";
import { anthropicTranslation } from "./anthropic";
import { BodyCursor } from "./body-cursor";
import { chatTranslation } from "./chat";
import { WaitingCalls } from "./conversation-reader";
import { geminiTranslation } from "./gemini";
import { markFileToolFailure, unwrapResult } from "./host-wrappers";
import type { ProviderFormat } from "./index";
import { responsesTranslation } from "./responses";

export interface FoldTranslation {
  /** The list that holds the history. */
  listIn(body: BodyCursor): BodyCursor;
  /** Whether an item of that list is the model's. Such items that follow one another are one reply. */
  isReply(item: BodyCursor): boolean;
  /** Whether it is the provider's own compaction, which a fold must leave in place with all that precedes it. */
  isCompaction?(item: BodyCursor): boolean;
  /** The format cannot mark a result as failed, so that must be told from its words. */
  readonly hidesFailures?: boolean;
  read(item: BodyCursor, reader: HistoryReader): void;
  reasoningRules(request: ReasoningEvidence): ReasoningRules;
  /** The items that stand for `folded`: the made-up turn, and whatever must outlive the turns that held it. */
  madeUpTurn(fold: Fold, folded: readonly BodyCursor[], request: ReasoningEvidence & ReasoningRules): Json[];
  /** Drops the bound reasoning from an item of the model's, or puts the provider's stand-in in its place. */
  withoutReasoning(item: BodyCursor): JsonEdit[];
}

interface ReasoningEvidence {
  readonly body: BodyCursor;
  readonly model: string;
  /** The model is known to bind its reasoning, whatever the request shows. */
  readonly bindsReasoning: boolean;
  /** The model's items. */
  readonly replies: readonly BodyCursor[];
}

interface ReasoningRules {
  /** The reasoning holds only after the very history that it was written for. */
  readonly isBound: boolean;
  /** Within a tool loop the provider needs reasoning that a fold would remove, and takes no stand-in. */
  readonly onlyAtPrompt?: boolean;
}

/** For providers that want some plain reasoning before every call. */
export const MADE_UP_REASONING = "The older turns are in the record.";
/** What Google documents for a call that its model did not sign. */
export const GOOGLE_STAND_IN = "skip_thought_signature_validator";

/** Whether a model's name says that its signatures hold whatever precedes them. A gateway's own name says nothing. */
export const signsFreely = (model: string): boolean => !isModelAlias(model) && !/gpt|gemini|grok/i.test(model);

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

  /** The model's prose. */
  say(text: string | undefined): void {
    const turn = this.#turns.at(-1);
    if (turn && text) turn.said += turn.said ? `\n${text}` : text;
  }

  /** A signature holds the whole reasoning, of which the text beside it is a summary or a copy. */
  reason(...forms: (string | undefined)[]): void {
    const turn = this.#turns.at(-1);
    if (turn) turn.reasoningTokens += Math.round(Math.max(0, ...forms.map((form) => form?.length ?? 0)) / 4);
  }

  tell(speaker: Message["speaker"], content: { text: string; attachments?: readonly Attachment[] }): void {
    if (content.text || content.attachments) (this.#turns.at(-1)?.after ?? this.#opening).push({ speaker, ...content });
  }

  call(call: Call): void {
    const [turn, open] = [this.#turns.at(-1), { ...call }];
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
    const call = this.#waiting.take(isItsCall) ?? this.#earlierCall(isItsCall);
    if (call) {
      const plain = unwrapResult(call, this.format.hidesFailures ? markFileToolFailure(call, result) : result);
      call.result = call.result ? joined(call.result, plain) : plain;
    } else this.call({ tool: "unknown", input: {}, result });
  }

  #earlierCall(isItsCall: (call: Call) => boolean): OpenHistoryCall | undefined {
    const index = this.#turns.findLastIndex(({ calls }) => calls.some(isItsCall));
    const calls = this.#turns[index]?.calls.filter(isItsCall) ?? [];
    if (index < this.#turns.length - 1) this.lastLateResult = this.#turns.length - 1;
    return calls.find((each) => !each.result) ?? calls.at(-1);
  }
}

function joined(first: Result, second: Result): Result {
  const attachments = [...(first.attachments ?? []), ...(second.attachments ?? [])];
  return { ...first, ...second, text: `${first.text}\n${second.text}`, ...(attachments.length > 0 && { attachments }) };
}

// A request's history in the fold's terms, and the edits that put a fold in place of its old turns.

const TRANSLATIONS: Readonly<Record<ProviderFormat["name"], FoldTranslation>> = {
  anthropic: anthropicTranslation,
  responses: responsesTranslation,
  chat: chatTranslation,
  gemini: geminiTranslation,
};

/** A fold keeps fewer turns than this, so a result that came longer ago goes with its call. */
const RECENT_TURNS = 10;

export interface RequestHistory extends ReasoningRules {
  readonly history: History;
  /** Why no fold may start, where only the wire format can tell. */
  readonly obstacle?: string;
  /** The turns before `unsignedBefore` lose their bound reasoning, as do those that the fold keeps. */
  editsFor(fold: Fold | undefined, unsignedBefore: number): JsonEdit[];
}

export function readRequestHistory(
  wire: ProviderFormat,
  parsed: unknown,
  model: { readonly model: string; readonly bindsReasoning: boolean },
): RequestHistory {
  const translation = TRANSLATIONS[wire.name];
  const body = BodyCursor.of(parsed);
  const { items } = translation.listIn(body);
  const starts = turnStarts(items, translation);
  const reader = new HistoryReader(translation);
  for (const [index, item] of items.entries()) {
    if (index === starts[reader.history.turns.length]) reader.beginTurn();
    translation.read(item, reader);
  }

  const { history } = reader;
  const request = { ...model, body, replies: items.filter(translation.isReply) };
  const rules = translation.reasoningRules(request);
  const itemsOf = (from: number, to: number) => items.slice(starts[from] ?? items.length, starts[to] ?? items.length);
  const mightPartCall =
    reader.lastLateResult >= history.turns.length - RECENT_TURNS ||
    history.turns.some(({ calls }) => calls.some(({ result }) => !result));

  function editsFor(fold: Fold | undefined, unsignedBefore: number): JsonEdit[] {
    const unsigned = itemsOf(fold?.keptFrom ?? 0, Math.max(fold?.madeAt ?? 0, unsignedBefore));
    const stripping = rules.isBound ? unsigned.filter(translation.isReply).flatMap(translation.withoutReasoning) : [];
    const folded = fold ? itemsOf(0, fold.keptFrom) : [];
    const [first] = folded;
    if (!fold || !first) return stripping;
    const insert = translation.madeUpTurn(fold, folded, { ...request, ...rules });
    return [{ at: first.at, insert }, ...folded.flatMap((item) => item.become(undefined)), ...stripping];
  }

  const obstacle = reader.hasReferences ? "held-by-provider" : mightPartCall ? "call-unanswered" : undefined;
  return { ...rules, history, obstacle, editsFor };
}

/** The index of each reply's first item. What comes before the first is the opening. */
function turnStarts(items: readonly BodyCursor[], { isReply, isCompaction }: FoldTranslation): number[] {
  const compaction = isCompaction ? items.findLastIndex(isCompaction) : -1;
  const replies = items.map(isReply);
  return [...replies.keys()].filter((index) => index > compaction && replies[index] && !replies[index - 1]);
}
