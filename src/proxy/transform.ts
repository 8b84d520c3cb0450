// The one entry to the policies, for the proxy and for the library: a request goes in, and the request to send comes
// out.

import { noteFoldFault, storeForChanges } from "../folding/fold";
import type { Context } from "../system/context";
import { isSwitchedOff } from "../system/env";
import { attempt, errorMessage, failOpen, noteFault, PithError } from "../text/errors";
import { suggestNames } from "../text/nearest";
import { findEndpoint } from "./formats";
import { planRequest, savePlan } from "./plan";
import { DEFAULT_POLICIES, POLICY_NAMES, type Policy } from "./policies";
import type { ParsedRequest, RequestHeaders } from "./policies/policy";
import { prepareFirstTry, type Transformed } from "./tries";

export type { Transformed };

export interface ModelRequest {
  /** Such as `/v1/messages`. It tells which provider's format the body has. */
  readonly path: string;
  readonly headers?: RequestHeaders;
  readonly body: string;
}

export interface TransformOptions {
  /** Absent: the defaults for the request's model. */
  readonly policies?: readonly Policy[];
  /** The host folds by itself, so no fold starts here. */
  readonly hostFolds?: boolean;
  /** In milliseconds. */
  readonly now?: number;
}

/** Checks a name that the user gave. */
export function parsePolicyName(name: string): Policy {
  const policy = POLICY_NAMES.find((each) => each === name);
  if (policy) return policy;
  throw new PithError("usage", `unknown policy ${JSON.stringify(name)}; ${suggestNames(name, POLICY_NAMES)}`);
}

/** Applies the policies to a request. It never throws: what it cannot read or change comes back as it was. */
export function transformRequest(request: ModelRequest, options: TransformOptions, context: Context): Transformed {
  const endpoint = findEndpoint(request.path);
  const parsed: unknown = attempt(() => JSON.parse(request.body));
  const conversation = failOpen("reading a request", () => endpoint?.format.read(parsed, request.path));
  const policies = (options.policies ?? DEFAULT_POLICIES).filter((policy) => policy !== "none");
  const unchanged = (declined: string): Transformed => ({
    body: request.body,
    headers: {},
    wire: endpoint?.format.name,
    model: conversation?.model,
    outcomes: endpoint ? policies.map((policy) => ({ policy, savedTokens: 0, declined })) : [],
    afterReply: () => undefined,
  });
  if (policies.length === 0 || isSwitchedOff(context.env)) return unchanged("off");
  if (!endpoint || !conversation) return unchanged("unreadable");
  if (conversation.isHeldByProvider) return unchanged("held-by-provider");

  const { now = Date.now(), hostFolds } = options;
  const areNamed = options.policies !== undefined;
  const read = { ...request, ...endpoint, parsed, conversation, policies, areNamed, hostFolds, now, context };
  try {
    return prepareWithNewChanges(read);
  } catch (error) {
    // Most often the store cannot be written. The request then goes with the conversation's earlier changes alone.
    noteFault("saving the proxy's changes", error);
    if (policies.includes("fold")) noteFoldFault(errorMessage(error), context);
    const prepareWithoutStore = () => prepareFirstTry(planRequest(read, undefined));
    return failOpen("repeating the proxy's earlier changes", prepareWithoutStore) ?? unchanged("fault");
  }
}

/** A change is stored before it is sent, so that the next request gets it too, even after a crash. */
function prepareWithNewChanges(request: ParsedRequest): Transformed {
  const store = storeForChanges(request.context.env);
  const plan = planRequest(request, store);
  const firstTry = prepareFirstTry(plan);
  // A host may have its newest results counted, or ask about them with no tools, before it really sends them. If such a
  // request were saved unchanged, the real one would seem a repeat, and its results would stay whole.
  const isAside = request.purpose === "count" || request.conversation.tools.length === 0;
  if (!isAside || plan.saved.added.length > 0) savePlan(plan, store, plan.form);
  return firstTry;
}
