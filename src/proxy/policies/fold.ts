// The policy `fold`: finds the fold that a request is sent under, and has a new one made when that is due.
//
// It is not confirmed that OpenAI's encrypted reasoning and Gemini's signatures survive a changed history. So a
// conversation that has them folds only if the user has named this policy.

import { type Call, FOLD_TOOL, type Fold } from "../../fold/history";
import { holdsLabel } from "../../fold/record/labels";
import { type FoldAnswer, foldByContent, noteFoldFault } from "../../folding/fold";
import { errorMessage, noteFault } from "../../text/errors";
import { applyJsonEdits } from "../../text/json-edits";
import { type RequestHistory, readRequestHistory } from "../formats/history-reader";
import type { SavedChange } from "../saved-changes";
import { type BlockedPolicyInput, describeCache, type PolicyResult, type ProxyPolicy } from "./policy";

/** Where a request stands with folding. The proxy goes by it again when the provider rejects the request. */
export interface Folding {
  /** Absent if the history could not be read. */
  readonly requestHistory?: RequestHistory;
  /** How many turns the history has, as a fold counts them. */
  readonly turnCount: number;
  readonly fold?: Fold;
  /** The fold was made for this request. */
  readonly isNew?: boolean;
  /** A record was tried and came to nothing, so the next try should wait. */
  readonly wasInVain?: boolean;
  /** One line for the user about a new fold. */
  readonly notice?: string;
  /** The fold that the conversation had before this one. */
  foldBefore(fold: Fold): Fold | undefined;
  /** Folds whatever it costs, if a fold may start at all. It is for a request that the provider finds too long. */
  foldUrgently(): FoldingResult | undefined;
}

type FoldingResult = PolicyResult & { readonly folding: Folding };

export const NO_FOLDING: Folding = { turnCount: 0, foldBefore: () => undefined, foldUrgently: () => undefined };

export const foldPolicy: ProxyPolicy<"fold"> = {
  name: "fold",
  isDefault: true,
  allowedWhenBound: true,
  breaksCache: true,
  reasons: {
    "bad-moment": "the work was at a bad moment for a fold",
    "call-unanswered": "a call had no result yet",
    "compacted-lately": "the agent had just compacted",
    "folded-lately": "the last fold was recent",
    "host-folds": "the agent folds by itself",
    "inside-tool-loop": "the provider needs its reasoning until the next prompt",
    "record-too-large": "the record would have saved too little",
    "too-little-to-save": "there was too little to save",
    "tried-lately": "the last try was recent",
    withdrawn: "the provider had rejected a fold of this conversation",
  },
  apply: (input) => foldRequest(input),
  /** A saved fold holds under any policies, as saved replacements do. */
  whenBlocked: foldRequest,
};

/** A fold is told of a result's view, which is what the model saw. Evicted text it is given whole, for its record. */
export const isSeenByFold = ({ policy }: SavedChange): boolean => policy === "digest";

/**
 * Where the turns that a fold keeps begin, among `turnCount` turns. The provider's own compaction can shift the start.
 */
export function firstKeptTurn(fold: Fold, folding: Folding, turnCount: number): number {
  return turnCount - (folding.turnCount - fold.keptFrom);
}

/** `obstacle` says why no new fold may start. */
function foldRequest(input: BlockedPolicyInput, obstacle?: string): FoldingResult {
  try {
    return foldHistory(readSeenHistory(input), input, obstacle);
  } catch (error) {
    noteFault("the proxy's policy fold", error);
    noteFoldFault(`the history could not be read: ${errorMessage(error)}`, input.context);
    return { folding: NO_FOLDING, declined: "unreadable" };
  }
}

function readSeenHistory({ format, body, parsed, conversation, modelFacts, saved }: BlockedPolicyInput) {
  const views = saved.edits(isSeenByFold);
  const seen: unknown = views.length > 0 ? JSON.parse(applyJsonEdits(body, views)) : parsed;
  return readRequestHistory(format, seen, { model: conversation.model, bindsReasoning: modelFacts.bindsReasoning });
}

function foldHistory(requestHistory: RequestHistory, input: BlockedPolicyInput, given?: string): FoldingResult {
  const { history, onlyAtPrompt } = requestHistory;
  const { conversation, context } = input;
  const obstacle = given ?? findObstacle(requestHistory, input);
  const situation = { model: conversation.model, ...describeCache(input), canFetch: true, onlyAtPrompt };

  function toResult({ fold, isNew, notice, handles, ...answer }: FoldAnswer): FoldingResult {
    const declined = isNew ? undefined : (obstacle ?? answer.declined);
    const wasInVain = input.store !== undefined && (declined === "fault" || declined === "record-too-large");
    const folding: Folding = {
      requestHistory,
      turnCount: history.turns.length,
      fold,
      isNew,
      wasInVain,
      notice,
      foldBefore({ madeAt }) {
        const earlier = { ...history, turns: history.turns.slice(0, madeAt - 1) };
        return foldByContent({ history: earlier, situation, mayStart: false }, context).fold;
      },
      foldUrgently() {
        if (obstacle || isNew) return undefined;
        const urgent = foldByContent({ history, situation: { ...situation, isUrgent: true } }, context);
        return urgent.isNew ? toResult(urgent) : undefined;
      },
    };
    return isNew ? { folding, handles, reboughtTokens: fold?.reboughtTokens } : { folding, declined };
  }

  const { declinedAt, fold: lastFold } = input.saved.lastForm;
  // The conversation may have a fold that was made for another model. To use it for a model that binds its reasoning
  // would tie that reasoning to the proxy, so the user must have chosen to fold.
  const isChosen = input.areNamed && input.policies.includes("fold");
  if (input.modelFacts.bindsReasoning && !isChosen && !lastFold) return toResult({});
  return toResult(foldByContent({ history, situation: { ...situation, declinedAt }, mayStart: !obstacle }, context));
}

/** What in the history itself keeps a new fold from starting. */
function findObstacle({ history, isBound, obstacle }: RequestHistory, { hostFolds, areNamed }: BlockedPolicyInput) {
  if (hostFolds || history.turns.some(({ calls }) => calls.some(holdsRecord))) return "host-folds";
  return isBound && !areNamed ? "bound-reasoning" : obstacle;
}

/** The tool's name is not enough: a model that has seen the made-up call may try it too, and get its host's error. */
const holdsRecord = ({ tool, result }: Call) => tool === FOLD_TOOL && holdsLabel(result?.text ?? "");
