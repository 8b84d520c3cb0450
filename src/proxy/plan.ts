// Runs the policies over one request, and decides the form in which it is first sent.

import type { Fold } from "../fold/history";
import { canFetchWith } from "../fold/tools";
import type { Manner } from "../store/latches";
import { readableStores, type Store } from "../store/location";
import type { Context } from "../system/context";
import { loadSettings } from "../system/settings";
import type { Conversation } from "./conversation";
import type { ProviderFormat, RequestPurpose } from "./formats";
import { BodyCursor } from "./formats/body-cursor";
import { isModelAlias, type ModelFacts, modelFacts } from "./models";
import { type Policy, suitsBoundReasoning } from "./policies";
import { digestResults } from "./policies/digest";
import { evictOldText } from "./policies/evict";
import { type Headers, storeWhatHostClears } from "./policies/evict/provider-clearing";
import { type Folding, foldConversation } from "./policies/fold";
import { drawResults } from "./policies/images";
import type { PolicyInput, Verdict } from "./policies/policy";
import { trimSchemas } from "./policies/schemas";
import { SavedChanges } from "./saved-changes";

/** A request that has been read, and what the user asked to have done with it. */
export interface ParsedRequest {
  readonly body: string;
  readonly headers?: Headers;
  readonly parsed: unknown;
  readonly wire: ProviderFormat;
  readonly purpose: RequestPurpose;
  readonly conversation: Conversation;
  readonly policies: readonly Policy[];
  /** The user chose the policies. They are not the defaults. */
  readonly areNamed: boolean;
  /** The host folds by itself, so the proxy starts no fold. */
  readonly hostFolds?: boolean;
  /** In milliseconds. */
  readonly now: number;
  readonly context: Context;
}

export interface RequestPlan extends ParsedRequest {
  readonly facts: ModelFacts;
  readonly latch: SavedChanges;
  readonly verdicts: ReadonlyMap<Policy, Verdict>;
  readonly folding: Folding;
  readonly form: RequestForm;
}

/** What may differ between two tries of one request. */
export interface RequestForm extends Manner {
  readonly fold?: Fold;
}

/** The words with which Claude Code, Codex, Gemini CLI and opencode ask for a summary. */
const ASKS_FOR_SUMMARY =
  /create a detailed summary of|CONTEXT CHECKPOINT COMPACTION|generate (?:the|a final,? improved) <state_snapshot>|anchored summary|prompt for continuing our conversation/i;

/** Without a store nothing new is changed, but the earlier changes hold: to drop them would break the cache. */
export function planRequest(reading: ParsedRequest, store: Store | undefined): RequestPlan {
  const { conversation, policies: asked, areNamed, context, now } = reading;
  const facts = modelFacts(conversation.model, context.env);
  const latch = new SavedChanges(readableStores(context.env), conversation, facts.bindsReasoning);
  const mayBind = facts.bindsReasoning || (conversation.hasSignedReasoning && isModelAlias(conversation.model));
  const [canFetch, isAside] = [canFetchWith(conversation.tools), isSideRequest(reading)];

  function obstacleTo(policy: Policy): string | undefined {
    if (!store) return "fault";
    if (mayBind && !suitsBoundReasoning(policy, areNamed)) return "bound-reasoning";
    if (!canFetch) return "cannot-fetch";
    // A change at first sight costs nothing, but a rewrite is paid back only by the requests that follow it.
    return isAside && policy !== "digest" && policy !== "images" ? "side-request" : undefined;
  }
  const verdicts = new Map<Policy, Verdict>(asked.map((policy) => [policy, { declined: obstacleTo(policy) }]));
  const isFree = (policy: Policy) => asked.includes(policy) && !obstacleTo(policy);
  // A trimming that stopped at an alias's first signature would itself be a change.
  if (!facts.bindsReasoning && asked.includes("schemas"))
    verdicts.set("schemas", { ...trimSchemas(conversation), ...(!store && { declined: "fault" }) });

  const { instructionTools } = loadSettings(context.env, context.cwd).settings;
  const step: PolicyInput | undefined = store && { conversation, facts, latch, store, context, instructionTools, now };
  if (step && isFree("digest")) verdicts.set("digest", digestResults(step));
  if (step && isFree("images")) verdicts.set("images", drawResults(step));

  const folding = foldConversation({ ...reading, facts, latch }, asked.includes("fold") ? obstacleTo("fold") : "off");
  if (asked.includes("fold") || folding.fold) verdicts.set("fold", folding.verdict);

  const evicting = (["evict", "evict-inputs"] as const).filter(isFree);
  if (step && evicting.length > 0) {
    const verdict = folding.isNew ? { declined: "nothing-old" } : evictOldText(underFold(step, folding), evicting);
    // One batch buys the cache once, so only one policy is charged with it.
    for (const policy of evicting)
      verdicts.set(policy, policy === evicting[0] ? verdict : { declined: verdict.declined });
  }
  if (step && facts.bindsReasoning && asked.includes("evict"))
    verdicts.set("evict", storeWhatHostClears(step, reading.parsed));

  const wasInVain = store && ["fault", "record-too-large"].includes(folding.verdict.declined ?? "");
  const manner = { ...latch.manner, ...(wasInVain && { declinedAt: folding.turnCount }) };
  const form = withFold(manner, folding.fold, folding);
  return { ...reading, facts, latch, verdicts, folding, form };
}

/**
 * The form of a request under a fold, or under none. Where that is not the fold of `before`, reasoning that was
 * written under one of the two does not hold under the other, and goes.
 */
export function withFold(before: Manner, fold: Fold | undefined, { turnCount }: Folding): RequestForm {
  const hasChanged = before.fold?.index !== fold?.index;
  const hasBoundTurns = turnCount > Math.max(before.fold?.madeAt ?? 0, fold?.madeAt ?? 0);
  return { ...before, fold, ...(hasChanged && hasBoundTurns && { unsignedBefore: turnCount }) };
}

/** Stores the request's changes, and its form for the requests that will extend it. */
export function savePlan({ latch, purpose, now }: RequestPlan, store: Store, form: RequestForm): void {
  // A count does not warm the cache.
  const fold = form.fold && { index: form.fold.index, madeAt: form.fold.madeAt };
  latch.save(store, purpose === "count" ? (latch.lastSent ?? now) : now, { ...form, fold });
}

/** A count, a summary, or a request that only keeps the cache warm. The conversation does not go on from its reply. */
function isSideRequest({ purpose, parsed, conversation }: ParsedRequest): boolean {
  const body = BodyCursor.of(parsed);
  return (
    purpose !== "reply" ||
    body.get("compaction").exists ||
    body.get("input").items.at(-1)?.type === "compaction_trigger" ||
    /"request_kind":\s*"compaction"/.test(body.get("client_metadata").get("x-codex-turn-metadata").text ?? "") ||
    (body.get("max_tokens", "max_output_tokens", "max_completion_tokens").count ?? Number.POSITIVE_INFINITY) <= 1 ||
    (conversation.turns.at(-1)?.prose ?? []).some((text) => ASKS_FOR_SUMMARY.test(text))
  );
}

/** What is left to evict. A rewrite buys the record again, as it does the opening. */
function underFold(step: PolicyInput, { fold, turnCount }: Folding): PolicyInput {
  if (!fold) return step;
  const { opening, turns } = step.conversation;
  const kept = turns.slice(turns.length - (turnCount - fold.keptFrom));
  return {
    ...step,
    conversation: { ...step.conversation, opening: [...opening, fold.record, fold.requests], turns: kept },
  };
}
