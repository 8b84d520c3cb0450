// Takes back a fold that a gateway rejects. The host ends a turn at a failed request, and replaces a history only
// before a request. So the failure gives way to a made-up call, whose result leads to one more compaction.

import { FOLD_TOOL, type Fold, type Turn } from "../../../fold/history";
import type { Engine, EngineReply, EngineRow, Streamed } from "./engine";
import { replyRow } from "./rows";

/** A fold that the provider has not accepted yet, and the turns that it replaced. */
export interface FoldTrial {
  readonly fold: Fold;
  readonly turns: readonly Turn[];
  isRejected?: boolean;
}

const MADE_UP_CALL = "toolu_fold_withdrawn";

/**
 * Passes the first request under the fold on, unless it is refused outright. The host does not say why a request
 * failed, but a refusal comes as one lone chunk, where a retry or a reply adds more.
 */
export async function* tryRequest(
  trial: FoldTrial,
  request: Streamed,
  signal?: { readonly aborted: boolean },
): Streamed {
  const first = await request.next();
  if (first.done) return first.value;
  const second = await request.next();
  if (second.done && second.value.stopReason === null && !signal?.aborted) {
    trial.isRejected = true;
    return yield* madeUpCall(second.value);
  }
  yield first.value;
  if (second.done) return second.value;
  yield second.value;
  return yield* request;
}

/** Streams a call of a tool that does not exist, so nothing runs and the user is not asked. */
function* madeUpCall(failed: EngineReply): Generator<unknown, EngineReply> {
  yield { kind: "tool", index: 0, id: MADE_UP_CALL, name: FOLD_TOOL };
  yield { kind: "input", index: 0, json: "{}" };
  yield { kind: "stop", stopReason: "tool_use", usage: null };
  return { ...failed, stopReason: "tool_use", toolUses: [{ name: FOLD_TOOL, input: {} }] };
}

/**
 * The rows with the old turns in the record's place. The host has let go of those, so they are built from text. Their
 * reasoning is lost, and an image gives way to its `pith get`.
 */
export function unfoldedRows({ fold, turns }: FoldTrial, rows: readonly EngineRow[]): EngineRow[] {
  const holds = ({ toolUses, toolResults = [] }: EngineRow, id: string) =>
    [...toolUses, ...toolResults].some(({ tool_use_id }) => tool_use_id === id);
  return rows.flatMap((row) => {
    if (holds(row, fold.callId)) return row.role === "user" ? [] : turns.flatMap((turn) => rowsOfTurn(turn, fold));
    return holds(row, MADE_UP_CALL) || row.text.trim() === fold.requests.trim() ? [] : row;
  });
}

function rowsOfTurn(turn: Turn, { index }: Fold): EngineRow[] {
  const asText = ({ text = "", attachments = [] }: Partial<Turn["after"][number]>) =>
    [text, ...attachments.map(({ mediaType }) => `[${mediaType}: see pith get ${index}]`)].filter(Boolean).join("\n");
  const toolResults = turn.calls.map(({ id = "", result }) => ({
    tool_use_id: id,
    text: asText(result ?? { text: "[interrupted]" }),
    isError: result?.isError ?? true,
  }));
  const results: EngineRow[] = toolResults.length > 0 ? [{ role: "user", text: "", toolUses: [], toolResults }] : [];
  return [
    replyRow(turn),
    ...results,
    ...turn.after.map((each): EngineRow => ({ role: "user", text: asText(each), toolUses: [] })),
  ];
}

async function withdrawalKey($: Engine): Promise<string> {
  return `withdrawn ${(await $.session.info()).transcriptPath}`;
}

/** Marks the conversation in the mod's store, so that it is not folded again, even after a resume. */
export async function markWithdrawn($: Engine): Promise<void> {
  await $.store.set(await withdrawalKey($), true);
}

export async function wasWithdrawn($: Engine): Promise<boolean> {
  return (await $.store.get(await withdrawalKey($))) === true;
}
