// The provider's own clearing of old results. pith starts none, since it does not lower the bill. Where a latch holds
// one, it is still asked for, or the results would come back and break the cache.

import { putBytes } from "../../../store/artifact-writer";
import { isCallId, isLinked, linkCall } from "../../../store/call-links";
import { scheduleUpkeep } from "../../../store/upkeep";
import { LAUNCHER } from "../../../system/package";
import type { JsonEdit } from "../../../text/json-edits";
import type { RequestCall } from "../../conversation";
import { BodyCursor } from "../../formats/body-cursor";
import type { SavedChanges } from "../../saved-changes";
import { holdsInstructions } from "../exempt-results";
import type { PolicyInput, Verdict } from "../policy";

const CLEAR = "clear_tool_uses_20250919";
const BETA = "context-management-2025-06-27";

export type Headers = Readonly<Record<string, string | readonly string[] | undefined>>;

/** What a request gains in order to ask for what its latch holds as cleared, if that is anything. */
export function latchedClearing(
  { conversation, latch }: Pick<PolicyInput, "conversation" | "latch">,
  body: unknown,
  headers: Headers = {},
): { edit: JsonEdit; headers: Record<string, string> } | undefined {
  const calls = conversation.turns.flatMap((turn) => turn.calls);
  const oldCount = calls.findLastIndex((call) => isCleared(latch, call)) + 1;
  if (oldCount === 0 || hostClears(body) || refusesClearing(body)) return undefined;
  // Instructions must stay, and so must any result that pith cannot store.
  const exempt = calls.slice(0, oldCount).filter(({ tool, result }) => !result || holdsInstructions({ tool }));
  const clearing = {
    type: CLEAR,
    trigger: { type: "tool_uses", value: 1 },
    // It grows with the conversation. A fixed number would clear one more result, and break the cache, every turn.
    keep: { type: "tool_uses", value: calls.length - oldCount },
    ...(exempt.length > 0 && { exclude_tools: [...new Set(exempt.map(({ tool }) => tool))] }),
  };
  // It goes last, since the clearing of thinking must come first.
  return { edit: { at: editsIn(body).at, append: clearing }, headers: withBeta(headers) };
}

/** Where the host itself has the provider clear results, each is stored under its call's id. */
export function storeWhatHostClears({ conversation, store, context }: PolicyInput, body: unknown): Verdict {
  if (!hostClears(body)) return { declined: "bound-reasoning" };
  for (const { id = "", result } of conversation.turns.flatMap((turn) => turn.calls)) {
    if (!result || !isCallId(id) || isLinked(store, id)) continue;
    const bytes = Buffer.from(result.text);
    linkCall(store, id, putBytes(store, bytes));
    scheduleUpkeep(store, context.env, bytes.length, LAUNCHER);
  }
  return { declined: "host-clears" };
}

const editsIn = (body: unknown) => BodyCursor.of(body).get("context_management").get("edits");
const hostClears = (body: unknown) => editsIn(body).items.some(({ type }) => type === CLEAR);
const isCleared = (latch: SavedChanges, call: RequestCall) =>
  latch.changesTo(call, "result").some((change) => change.isByProvider);
/** A thread, or a request for a summary, fails if it also asks for context editing. */
const refusesClearing = (body: unknown) => BodyCursor.of(body).get("thread", "compaction").exists;

function withBeta(headers: Headers): Record<string, string> {
  const [name = "anthropic-beta", given = []] =
    Object.entries(headers).find(([each]) => each.toLowerCase() === "anthropic-beta") ?? [];
  const betas = `${given}`.split(",").flatMap((beta) => beta.trim() || []);
  return betas.includes(BETA) ? {} : { [name]: [...betas, BETA].join(",") };
}
