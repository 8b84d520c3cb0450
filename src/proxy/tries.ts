// The tries of one request. When the provider rejects it, each of pith's changes that may be the cause is taken back
// in turn. Only a try that is accepted shows which it was, so only then is a change given up for good.

import type { Fold } from "../fold/history";
import { noteFoldUse, withdrawFold } from "../folding/fold";
import type { PolicyOutcome } from "../store/ledger";
import { writableStore } from "../store/location";
import { clip } from "../text/clip";
import { attempt } from "../text/errors";
import { applyJsonEdits } from "../text/json-edits";
import { sumBy } from "../text/lists";
import { redact } from "../text/redact";
import { BodyCursor } from "./formats/body-cursor";
import { type RequestForm, type RequestPlan, savePlan, withFold } from "./plan";
import type { Policy } from "./policies";
import { latchedClearing } from "./policies/evict/provider-clearing";
import type { SavedChange } from "./saved-changes";

export interface Transformed {
  readonly body: string;
  /** To add, or to replace those of the same name. */
  readonly headers: Record<string, string>;
  readonly wire?: string;
  readonly model?: string;
  readonly outcomes: PolicyOutcome[];
  /** One line for the user, when the request is the first under a new fold. */
  readonly notice?: string;
  /** The request asks the provider to clear old results, so its reply tells what `evict` saved. */
  readonly asksToClear?: boolean;
  /**
   * Tells pith the status of the provider's reply and, for an error, its body. It gives the request to send next, if
   * one of pith's changes may have caused the error. Otherwise the reply stands.
   */
  afterReply(status: number, errorBody?: string): Transformed | undefined;
}

interface Try {
  readonly plan: RequestPlan;
  readonly form: RequestForm;
  /** The folds that this try does without, newest first, and the error that the first of them met. */
  readonly rejected?: { readonly folds: readonly Fold[]; readonly cause: string };
  readonly isRetry?: boolean;
}

/** These speak of the account or the moment, and not of the body. */
const NO_REJECTIONS = [401, 402, 403, 407, 408, 429];
const TOO_LONG =
  /prompt is too long|context[_ ](?:length|window|limit)|maximum (?:number of tokens|prompt length)|too many (?:input )?tokens|request_too_large/i;
const BROKEN_BINDING = /signature|bound to a different|encrypted[_ ]content/i;

export const isRejection = (status: number): boolean =>
  status >= 400 && status < 500 && !NO_REJECTIONS.includes(status);

export const firstTry = (plan: RequestPlan): Transformed => requestFor({ plan, form: plan.form });

function requestFor(current: Try): Transformed {
  const { plan, form } = current;
  const { latch, verdicts, folding, wire, conversation } = plan;
  // A fold leaves nothing that is old enough to have been cleared.
  const mayClear = wire.name === "anthropic" && !form.fold && !form.isClearingRefused;
  const clearing = mayClear ? latchedClearing(plan, plan.parsed, plan.headers) : undefined;
  const body = applyJsonEdits(plan.body, [
    ...latch.edits(),
    ...[...verdicts.values()].flatMap(({ edits = [] }) => edits),
    ...(folding.transcript?.editsFor(form.fold, form.unsignedBefore ?? 0) ?? []),
    ...(clearing ? [clearing.edit] : []),
  ]);
  const involved = new Set([...verdicts.keys(), ...latch.changes.map(({ policy }) => policy)]);

  function afterReply(status: number, errorBody = ""): Transformed | undefined {
    if (status >= 200 && status < 300) accept(current);
    if (!isRejection(status)) return undefined;
    for (const next of triesAfter(current, status, errorBody, clearing !== undefined)) {
      const request = requestFor(next);
      if (request.body !== body) return request;
    }
    return undefined;
  }
  return {
    body,
    headers: clearing?.headers ?? {},
    wire: wire.name,
    model: conversation.model,
    outcomes: [...involved].map((policy) => outcomeOf(policy, current)),
    ...(folding.notice && !current.rejected && { notice: folding.notice }),
    ...(clearing && { asksToClear: true }),
    afterReply: (status, errorBody) => attempt(() => afterReply(status, errorBody)),
  };
}

/** The remedies for a rejection, the mildest first. */
function* triesAfter(current: Try, status: number, errorBody: string, asksToClear: boolean): Generator<Try> {
  const { plan, form, rejected } = current;
  const { folding } = plan;
  const retry = { ...current, isRetry: true };
  // To take a change back would only make it longer. If no fold helps, the host sees the error, and compacts.
  if (status === 413 || TOO_LONG.test(errorBody)) {
    const urgent = rejected ? undefined : folding.foldUrgently();
    if (!urgent) return;
    const verdicts = new Map(plan.verdicts).set("fold", urgent.verdict);
    return yield { ...retry, plan: { ...plan, folding: urgent, verdicts }, form: { ...form, fold: urgent.fold } };
  }
  // The reasoning may be bound to a fold or a view that the store has lost.
  if (BROKEN_BINDING.test(errorBody)) yield { ...retry, form: { ...form, unsignedBefore: folding.turnCount } };
  if (form.fold) {
    // The fold before it has worked, and spares the window. If that is rejected too, all of them go.
    const folds = [...(rejected?.folds ?? []), form.fold];
    let earlier = folding.foldBefore(form.fold);
    for (; rejected && earlier; earlier = folding.foldBefore(earlier)) folds.push(earlier);
    const cause = rejected?.cause ?? `the provider answered ${status}: ${messageIn(errorBody)}`;
    yield { ...retry, form: withFold(form, earlier, folding), rejected: { folds, cause } };
  }
  if (asksToClear) yield { ...retry, form: { ...form, isClearingRefused: true } };
}

function accept({ plan, form, rejected, isRetry }: Try): void {
  const { purpose, context } = plan;
  if (purpose !== "count" && form.fold) noteFoldUse(form.fold.index, 1, context);
  // Another endpoint may have other rules, so its rejection says nothing of the conversation's next request.
  if (purpose !== "reply" || !isRetry) return;
  for (const { index } of rejected?.folds ?? []) withdrawFold(index, rejected?.cause ?? "", context);
  const store = writableStore(context.env);
  if (store) savePlan(plan, store, form);
}

/** For the ledger. An error can quote the request, so it is kept short and masked. */
function messageIn(errorBody: string): string {
  const parsed = BodyCursor.of(attempt(() => JSON.parse(errorBody)));
  const message = (parsed.items[0] ?? parsed).get("error").get("message").text ?? errorBody;
  return clip(redact(message).replace(/\s+/g, " ").trim(), 200);
}

function outcomeOf(policy: Policy, { plan, form, rejected }: Try): PolicyOutcome {
  const { latch, conversation, folding } = plan;
  const verdict = policy === "fold" && rejected ? { declined: "withdrawn" } : (plan.verdicts.get(policy) ?? {});
  const firstSent = form.fold ? conversation.turns.length - (folding.turnCount - form.fold.keptFrom) : 0;
  // Only the provider knows what it cleared. What a fold took away is the fold's saving, but for what a view left out.
  const counts = (change: SavedChange) =>
    change.policy === policy && !change.isByProvider && (policy === "digest" || change.turn >= firstSent);
  const saved = (changes: readonly SavedChange[]) => sumBy(changes, (change) => change.savedTokens);
  const added = latch.added.filter(counts);
  const unseen = added.filter(({ turn }) => turn === conversation.turns.length - 1);
  const handles = added.length > 0 ? added.flatMap((change) => change.handles) : verdict.handles;
  const savedTokens = policy === "fold" ? form.fold?.savedTokens : verdict.savedTokens;
  return {
    policy,
    savedTokens: savedTokens ?? saved(latch.changes.filter(counts)),
    ...(unseen.length > 0 && { unseenTokens: saved(unseen) }),
    ...(verdict.reboughtTokens ? { reboughtTokens: verdict.reboughtTokens } : {}),
    ...(handles ? { handles } : { declined: verdict.declined }),
  };
}
