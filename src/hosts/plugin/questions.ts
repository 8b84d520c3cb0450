// What a plugin inside a host asks of `pith hook`, and what it is answered. It imports nothing of Node's.

import type { Fold, History } from "../../fold/history";
import type { FoldSituation } from "../../fold/timing";
import type { ToolOutput } from "../host";
import type { Activity } from "../transcript";

export interface FoldRequest {
  readonly history: History;
  readonly situation: FoldSituation;
  /** The host's own file for the conversation. `gc` spares the fold while that exists. */
  readonly transcript?: string;
}

export interface FoldAnswer {
  /** The fold to send the history with. */
  readonly fold?: Fold;
  readonly isNew?: boolean;
  /** Why no new one was made. */
  readonly declined?: string;
  /** The one line for the user, about a new fold. */
  readonly notice?: string;
  /** The artifacts that a new fold stored. */
  readonly handles?: readonly string[];
}

export type FoldQuestion =
  /** Is the fold switched on? */
  | { readonly type: "fold-start" }
  /** `byContent`: the host keeps its whole history, and needs the saved fold too. */
  | ({ readonly type: "fold"; readonly byContent?: boolean; readonly mayStart?: boolean } & FoldRequest)
  /** So many requests were sent under this fold. */
  | { readonly type: "fold-use"; readonly index: string; readonly requests: number }
  | { readonly type: "fold-withdraw"; readonly index: string; readonly cause: string }
  | { readonly type: "fold-fault"; readonly cause: string };

export interface FoldReply extends FoldAnswer {
  readonly folds?: boolean;
  /** For the user: why a fold's stored turns cannot be fetched. */
  readonly text?: string;
}

export type PluginQuestion =
  | { readonly type: "start" }
  | { readonly type: "compacted"; readonly past: Activity | string }
  | ({ readonly type: "result" } & ToolOutput)
  | FoldQuestion;

export type PluginAnswer = FoldReply;

/** Only its type is checked here. A question that is otherwise malformed fails later, with its cause in the ledger. */
export function isFoldQuestion(event: unknown): event is FoldQuestion {
  return /^fold(?:-start|-use|-withdraw|-fault)?$/.test(Object(event).type);
}
