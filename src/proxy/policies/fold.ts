// The policy `fold`: finds the fold that a request is sent under, and has a new one made when that is due.

import { type Call, FOLD_TOOL, type Fold } from "../../fold/history";
import { holdsLabel } from "../../fold/record/labels";
import { type FoldAnswer, foldByContent, noteFoldFault } from "../../folding/fold";
import { errorMessage } from "../../text/errors";
import { applyJsonEdits } from "../../text/json-edits";
import { type RequestHistory, readRequestHistory } from "../formats/history-reader";
import type { ParsedRequest, RequestPlan } from "../plan";
import { cacheOf, type Verdict } from "./policy";

export interface Folding {
  /** Absent if the history could not be read. */
  readonly transcript?: RequestHistory;
  /** How many turns the history has, as a fold counts them. */
  readonly turnCount: number;
  readonly fold?: Fold;
  readonly isNew?: boolean;
  readonly notice?: string;
  readonly verdict: Verdict;
  /** The fold that the conversation had before this one. */
  foldBefore(fold: Fold): Fold | undefined;
  /** Folds whatever it costs, if a fold may start at all. */
  foldUrgently(): Folding | undefined;
}

type Request = ParsedRequest & Pick<RequestPlan, "facts" | "latch">;

/** A saved fold holds under any policies, as a latch does. `obstacle` says why no new one may start. */
export function foldConversation(request: Request, obstacle: string | undefined): Folding {
  try {
    return foldTranscript(transcriptOf(request), request, obstacle);
  } catch (error) {
    noteFoldFault(`the history could not be read: ${errorMessage(error)}`, request.context);
    return {
      turnCount: 0,
      verdict: { declined: "unreadable" },
      foldBefore: () => undefined,
      foldUrgently: () => undefined,
    };
  }
}

/** The fold is told of a result's view, which is what the model saw. Evicted text it is given whole, for its record. */
function transcriptOf({ wire, body, parsed, conversation, facts, latch }: Request): RequestHistory {
  const views = latch.edits("digest");
  const seen: unknown = views.length > 0 ? JSON.parse(applyJsonEdits(body, views)) : parsed;
  return readRequestHistory(wire, seen, { model: conversation.model, bindsReasoning: facts.bindsReasoning });
}

/** A model that has seen the made-up call may try it too, and then gets only its host's error. */
const holdsRecord = ({ tool, result }: Call) => tool === FOLD_TOOL && holdsLabel(result?.text ?? "");

function foldTranscript(transcript: RequestHistory, request: Request, given: string | undefined): Folding {
  const { history, isBound, onlyAtPrompt } = transcript;
  const { conversation, areNamed, hostFolds, context } = request;
  const isFoldedByHost = hostFolds || history.turns.some(({ calls }) => calls.some(holdsRecord));
  const obstacle =
    given ?? (isFoldedByHost ? "host-folds" : isBound && !areNamed ? "bound-reasoning" : transcript.obstacle);
  const situation = { model: conversation.model, ...cacheOf(request), canFetch: true, onlyAtPrompt };

  const foldingOf = ({ fold, isNew, declined, notice, handles }: FoldAnswer): Folding => ({
    transcript,
    turnCount: history.turns.length,
    fold,
    isNew,
    notice,
    verdict: isNew ? { handles, reboughtTokens: fold?.reboughtTokens } : { declined: obstacle ?? declined },
    foldBefore({ madeAt }) {
      const earlier = { ...history, turns: history.turns.slice(0, madeAt - 1) };
      return foldByContent({ history: earlier, situation, mayStart: false }, context).fold;
    },
    foldUrgently() {
      if (obstacle || isNew) return undefined;
      const answer = foldByContent({ history, situation: { ...situation, isUrgent: true } }, context);
      return answer.isNew ? foldingOf(answer) : undefined;
    },
  });
  const { declinedAt, fold: lastSent } = request.latch.manner;
  // A fold that was made for another model would tie this one's reasoning to the proxy, which the user has not chosen.
  const isChosen = areNamed && request.policies.includes("fold");
  if (request.facts.bindsReasoning && !isChosen && !lastSent) return foldingOf({});
  return foldingOf(foldByContent({ history, situation: { ...situation, declinedAt }, mayStart: !obstacle }, context));
}
