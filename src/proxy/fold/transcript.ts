// A request's history in the fold's terms, and the edits that put a fold in place of its old turns.

import type { Fold, History } from "../../fold/history";
import type { BodyEdit } from "../conversation";
import type { Wire } from "../formats";
import { BodyCursor } from "../formats/place";
import { anthropicTranslation } from "./anthropic";
import { chatTranslation } from "./chat";
import { geminiTranslation } from "./gemini";
import { responsesTranslation } from "./responses";
import { HistoryReader, type ReasoningRules, type RequestTranslation } from "./translation";

const TRANSLATIONS: Readonly<Record<Wire["name"], RequestTranslation>> = {
  anthropic: anthropicTranslation,
  responses: responsesTranslation,
  chat: chatTranslation,
  gemini: geminiTranslation,
};

/** A fold keeps fewer turns than this, so a result that came longer ago goes with its call. */
const RECENT_TURNS = 10;

export interface Transcript extends ReasoningRules {
  readonly history: History;
  /** Why no fold may start, where only the wire format can tell. */
  readonly obstacle?: string;
  /** The turns before `unsignedBefore` lose their bound reasoning, as do those that the fold keeps. */
  editsFor(fold: Fold | undefined, unsignedBefore: number): BodyEdit[];
}

export function readTranscript(
  wire: Wire,
  parsed: unknown,
  model: { readonly model: string; readonly bindsReasoning: boolean },
): Transcript {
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

  function editsFor(fold: Fold | undefined, unsignedBefore: number): BodyEdit[] {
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
function turnStarts(items: readonly BodyCursor[], { isReply, isCompaction }: RequestTranslation): number[] {
  const compaction = isCompaction ? items.findLastIndex(isCompaction) : -1;
  const replies = items.map(isReply);
  return [...replies.keys()].filter((index) => index > compaction && replies[index] && !replies[index - 1]);
}
