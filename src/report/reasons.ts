// Words for what went wrong or was declined, shared by the text and the page.

import { pluralize } from "../text/words";
import { localDay } from "./build";
import type { FoldFault, FoldRow } from "./report";

const REASONS: Readonly<Record<string, string>> = {
  "already-sent": "the result had already been sent",
  "asked-for": "the text was asked for, and must be exact",
  "bad-moment": "the work was at a bad moment for a fold",
  "bound-reasoning": "the model binds its reasoning to the history",
  "cache-is-cheaper": "buying the cache again would not pay yet",
  "call-unanswered": "a call had no result yet",
  "cannot-fetch": "the model had no way to run pith get",
  "compacted-lately": "the agent had just compacted",
  fault: "something failed, such as a write to a full disk",
  "folded-lately": "the last fold was recent",
  "held-by-provider": "the provider holds the history",
  "host-clears": "the agent already asks the provider to clear old results",
  "host-folds": "the agent folds by itself",
  "inside-tool-loop": "the provider needs its reasoning until the next prompt",
  "no-formula": "the model's price for an image is not known",
  "not-ascii": "too much of the text is outside the font",
  "nothing-large": "no new result was large",
  "nothing-old": "nothing was old enough",
  "nothing-repeated": "the schemas repeat nothing",
  off: "pith was switched off",
  "passed-whole": "the result was best left whole",
  "record-too-large": "the record would have saved too little",
  "saves-too-little": "an image would save too little",
  "short-conversation": "the conversation was still short",
  "side-request": "the request was not a turn of the conversation",
  "takes-no-image": "the result cannot hold an image",
  "too-little-to-save": "there was too little to save",
  "too-long": "the text was too long to draw",
  "too-many-images": "the request held too many images",
  "tried-lately": "the last try was recent",
  unreadable: "the request could not be read",
  withdrawn: "the provider had rejected a fold of this conversation",
};

/** Why a policy declined. A code from a newer pith stays as it is. */
export const reasonInWords = (code: string): string => (Object.hasOwn(REASONS, code) && REASONS[code]) || code;

export function faultInWords({ cause, count, time, isWithdrawal }: FoldFault): string {
  const what = isWithdrawal ? "A fold was withdrawn" : "A fold failed";
  return `${what} ${pluralize(count, "time")}, last on ${localDay(time)}: ${cause}`;
}

export const foldName = ({ name, host, isWithdrawn }: FoldRow): string =>
  [name, host && `in ${host}`, isWithdrawn && "(withdrawn)"].filter(Boolean).join(" ");
