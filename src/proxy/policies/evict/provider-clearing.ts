// Anthropic's own clearing of old results ("context editing"). pith starts none, since it does not lower the bill. But
// where a conversation's saved changes hold one, it is still asked for, or the results would come back and break the
// cache.

import { putBytes } from "../../../store/artifact-writer";
import { isCallId, isLinked, linkCall } from "../../../store/call-links";
import { scheduleUpkeep } from "../../../store/upkeep";
import { LAUNCHER } from "../../../system/package";
import type { JsonEdit } from "../../../text/json-edits";
import type { RequestCall } from "../../conversation";
import { BodyCursor } from "../../formats/body-cursor";
import { holdsInstructions } from "../exempt-results";
import type { BlockedPolicyInput, PolicyInput, PolicyResult, RequestHeaders } from "../policy";

const CLEAR_RESULTS = "clear_tool_uses_20250919";
const BETA = "context-management-2025-06-27";

/** The edit and the header with which a request asks again for the results that are saved as cleared, if any are. */
export function askToKeepClearing({
  format,
  parsed,
  headers = {},
  conversation,
  saved,
}: Pick<BlockedPolicyInput, "format" | "parsed" | "headers" | "conversation" | "saved">):
  | { edit: JsonEdit; headers: Record<string, string> }
  | undefined {
  if (format.name !== "anthropic") return undefined;
  const calls = conversation.turns.flatMap((turn) => turn.calls);
  const isCleared = (call: RequestCall) => saved.changesTo(call, "result").some((change) => change.isByProvider);
  const oldCount = calls.findLastIndex(isCleared) + 1;
  if (oldCount === 0 || hostClears(parsed) || refusesClearing(parsed)) return undefined;
  // Instructions must stay, and so must any result that pith cannot store.
  const exempt = calls.slice(0, oldCount).filter(({ tool, result }) => !result || holdsInstructions({ tool }));
  const clearing = {
    type: CLEAR_RESULTS,
    trigger: { type: "tool_uses", value: 1 },
    // This grows with the conversation. A fixed number would clear one more result, and break the cache, every turn.
    keep: { type: "tool_uses", value: calls.length - oldCount },
    ...(exempt.length > 0 && { exclude_tools: [...new Set(exempt.map(({ tool }) => tool))] }),
  };
  // It goes last in the list, since a clearing of thinking must come first.
  return { edit: { at: contextEdits(parsed).at, append: clearing }, headers: addBeta(headers) };
}

/** Where the host itself has the provider clear results, stores each under its call's id, which `pith get` takes. */
export function storeWhatHostClears({ parsed, conversation, store, context }: PolicyInput): PolicyResult {
  if (!hostClears(parsed)) return { declined: "bound-reasoning" };
  for (const { id = "", result } of conversation.turns.flatMap((turn) => turn.calls)) {
    if (!result || !isCallId(id) || isLinked(store, id)) continue;
    const bytes = Buffer.from(result.text);
    linkCall(store, id, putBytes(store, bytes));
    scheduleUpkeep(store, context.env, bytes.length, LAUNCHER);
  }
  return { declined: "host-clears" };
}

const contextEdits = (body: unknown) => BodyCursor.of(body).get("context_management").get("edits");
const hostClears = (body: unknown) => contextEdits(body).items.some(({ type }) => type === CLEAR_RESULTS);
/** A thread, or a request for a summary, fails if it also asks for context editing. */
const refusesClearing = (body: unknown) => BodyCursor.of(body).get("thread", "compaction").exists;

/** The header of betas with this one added, under the name that the client gave it. Nothing, if it is there already. */
function addBeta(headers: RequestHeaders): Record<string, string> {
  const name = Object.keys(headers).find((each) => each.toLowerCase() === "anthropic-beta") ?? "anthropic-beta";
  const betas = `${headers[name] ?? ""}`.split(",").flatMap((beta) => beta.trim() || []);
  return betas.includes(BETA) ? {} : { [name]: [...betas, BETA].join(",") };
}
