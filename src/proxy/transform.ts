// The one entry to the policies, for the proxy and for the library: a request goes in, and the request to send comes out.

import { noteFoldFault, storeForChanges } from "../folding/fold";
import type { Context } from "../system/context";
import { isSwitchedOff } from "../system/env";
import { attempt, errorMessage } from "../text/errors";
import { findEndpoint } from "./formats";
import { type ParsedRequest, planRequest, savePlan } from "./plan";
import { DEFAULT_POLICIES, type Policy } from "./policies";
import type { Headers } from "./policies/evict/provider-clearing";
import { firstTry, type Transformed } from "./tries";

export type { Transformed };

export interface ModelRequest {
  /** Such as `/v1/messages`. It tells which provider's format the body has. */
  readonly path: string;
  readonly headers?: Headers;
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

/** Applies the policies to a request. It never throws: what it cannot read or change comes back as it was. */
export function transformRequest(request: ModelRequest, options: TransformOptions, context: Context): Transformed {
  const endpoint = attempt(() => findEndpoint(request.path));
  const parsed: unknown = attempt(() => JSON.parse(request.body));
  const conversation = attempt(() => endpoint?.wire.read(parsed, request.path));
  const policies = (options.policies ?? DEFAULT_POLICIES).filter((policy) => policy !== "none");
  const unchanged = (declined: string): Transformed => ({
    body: request.body,
    headers: {},
    wire: endpoint?.wire.name,
    model: conversation?.model,
    outcomes: endpoint ? policies.map((policy) => ({ policy, savedTokens: 0, declined })) : [],
    afterReply: () => undefined,
  });
  if (policies.length === 0 || isSwitchedOff(context.env)) return unchanged("off");
  if (!endpoint || !conversation) return unchanged("unreadable");
  if (conversation.isHeldByProvider) return unchanged("held-by-provider");

  const { now = Date.now(), hostFolds } = options;
  const areNamed = options.policies !== undefined;
  const reading = { ...request, ...endpoint, parsed, conversation, policies, areNamed, hostFolds, now, context };
  try {
    return withNewChanges(reading);
  } catch (error) {
    if (policies.includes("fold")) noteFoldFault(errorMessage(error), context);
    return attempt(() => firstTry(planRequest(reading, undefined))) ?? unchanged("fault");
  }
}

/** A change is stored before it is sent. */
function withNewChanges(reading: ParsedRequest): Transformed {
  const store = storeForChanges(reading.context.env);
  const plan = planRequest(reading, store);
  const request = firstTry(plan);
  // A count, or a question that the host asks aside with no tools, must not pass for the first sight of a result.
  const isAside = reading.purpose === "count" || reading.conversation.tools.length === 0;
  if (!isAside || plan.latch.added.length > 0) savePlan(plan, store, plan.form);
  return request;
}
