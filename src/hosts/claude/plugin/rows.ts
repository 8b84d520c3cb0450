// Translates Claude Code's messages into the neutral history, and a fold back into its rows.

import type { Attachment, Call, Fold, History, Message, Result, Turn } from "../../../fold/history";
import { FOLD_TOOL, recordTurn } from "../../../fold/history";
import { classifyVoice } from "../../../fold/speakers";
import { KEPT_TURNS } from "../../../fold/timing";
import type { ApiBlock, ApiMessage, EngineRow } from "./engine";

interface OpenTurn extends Turn {
  readonly calls: Call[];
  readonly after: Message[];
}

const BETWEEN_REMINDERS = /(?<=<\/system-reminder>)\s*(?=<system-reminder>)/;

/**
 * Builds the neutral history from the host's two views of it. `messages` hold all that the model is sent, with
 * reasoning, images and the host's notes. `rows` hold only what the user typed and the tools returned, so whatever else
 * is in `messages` is a note of the host's.
 */
export function translateClaude(messages: readonly ApiMessage[], rows: readonly EngineRow[]): History {
  const typed = rows.flatMap(({ role, text }) => (role === "user" && text) || []);
  const returned = new Map(rows.flatMap((row) => row.toolResults ?? []).map((each) => [each.tool_use_id, each.text]));
  const opening: Message[] = [];
  const turns: OpenTurn[] = [];
  for (const { role, content } of messages) {
    if (role === "assistant") {
      const turn = readTurn(content);
      if (turn.said.trim() || turn.calls.length > 0) turns.push(turn);
      continue;
    }
    const { calls = [], after = opening } = turns.at(-1) ?? {};
    const isRecord = calls[0]?.tool === FOLD_TOOL;
    const isTyped = (text: string) => !isRecord && typed.some((words) => words.includes(text.trim()));
    for (const block of content) {
      const at = calls.findIndex(({ id, result }) => id === block.tool_use_id && !result);
      const call = calls[at];
      if (call) {
        const { result, notes } = splitResult(block, returned.get(call.id ?? ""));
        calls[at] = { ...call, result };
        after.push(...notes);
      } else if (block.text) after.push({ speaker: isTyped(block.text) ? "user" : "host", text: block.text });
    }
    // Beside results, and with no word of the user, a document is one that a tool has read.
    const isUsers = calls.length === 0 || after.some((message) => classifyVoice(message) === "user");
    const attachments = mediaIn(content);
    if (attachments.length > 0) after.push({ speaker: isUsers ? "user" : "host", text: "", attachments });
  }
  return { opening, turns };
}

function readTurn(blocks: readonly ApiBlock[]): OpenTurn {
  const reasoning = blocks.map(({ signature, data }) => signature ?? data ?? "").join("");
  const calls = blocks.filter(({ type }) => type === "tool_use");
  return {
    said: joinApiText(blocks),
    reasoningTokens: Math.round(reasoning.length / 4),
    calls: calls.map(({ id, name = "", input }) => ({ id, tool: name, input })),
    after: [],
  };
}

/**
 * Parts a tool's result from the notes that the host appended to it: its reminders, and what the user typed during the
 * turn. `returned` is what the tool itself gave.
 */
function splitResult({ content = "", is_error }: ApiBlock, returned = ""): { result: Result; notes: Message[] } {
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const [sent, own] = [joinApiText(blocks), returned.trim()];
  const added = sent.trimStart().startsWith(own) ? sent.trimStart().slice(own.length).trim() : "";
  const notes = added.startsWith("<system-reminder>") ? added.split(BETWEEN_REMINDERS) : [];
  const attachments = mediaIn(blocks);
  return {
    result: {
      text: notes.length > 0 ? returned : sent,
      isError: is_error === true,
      ...(attachments.length > 0 && { attachments }),
    },
    notes: notes.map((text) => ({ speaker: "host", text })),
  };
}

export const joinApiText = (blocks: readonly ApiBlock[]) => blocks.flatMap(({ text }) => text ?? []).join("\n");

function mediaIn(blocks: readonly ApiBlock[]): Attachment[] {
  return blocks.flatMap(({ source }) => {
    if (source?.url) return { mediaType: "text/uri-list", data: source.url };
    return source?.media_type && source.data ? { mediaType: source.media_type, data: source.data } : [];
  });
}

/**
 * Groups the user's rows: those before the first reply, then those after each turn. It throws unless the rows spell out
 * the same replies as `turns`, since a cut in the wrong place would lose a message.
 */
export function userRowsByTurn(rows: readonly EngineRow[], turns: readonly Turn[]): EngineRow[][] {
  const groups: EngineRow[][] = [[]];
  let isAnswered = false;
  for (const row of rows) {
    if (row.role === "user") {
      groups.at(-1)?.push(row);
      isAnswered = true;
      continue;
    }
    const [current, next] = [turns[groups.length - 2], turns[groups.length - 1]];
    // A call may be answered while its reply still streams. A row of neither turn is reasoning, or the host's error.
    const goesOn = isPartOf(row, current) && (!isAnswered || row.toolUses.length > 0);
    if (goesOn || !isPartOf(row, next)) continue;
    groups.push([]);
    isAnswered = false;
  }
  const isAnsweredIn = (group: readonly EngineRow[] = [], { id }: Call) =>
    group.some(({ toolResults }) => toolResults?.some(({ tool_use_id }) => tool_use_id === id));
  const canBeKept = ({ calls }: Turn, at: number) =>
    at < turns.length - KEPT_TURNS || calls.every((call) => isAnsweredIn(groups[at + 1], call));
  if (groups.length === turns.length + 1 && groups[0]?.length && turns.every(canBeKept)) return groups;
  throw new Error("the host's rows do not match its messages");
}

function isPartOf({ text, toolUses: [use] }: EngineRow, turn: Turn | undefined): boolean {
  if (use) return turn?.calls.some(({ id }) => id === use.tool_use_id) ?? false;
  return text.trim() !== "" && (turn?.said.includes(text.trim()) ?? false);
}

/**
 * The rows of the folded history. The user's stay whole, with their images and notes. Replies are built anew, which
 * drops their reasoning.
 */
export function foldedRows(
  fold: Fold,
  turns: readonly Turn[],
  [opening = [], ...groups]: readonly EngineRow[][],
): EngineRow[] {
  const record = { tool_use_id: fold.callId, text: fold.record, isError: false };
  return [
    ...opening,
    replyRow(recordTurn(fold)),
    { role: "user", text: "", toolUses: [], toolResults: [record] },
    { role: "user", text: fold.requests, toolUses: [] },
    ...turns.flatMap((turn, at) => (at < fold.keptFrom ? [] : [replyRow(turn), ...(groups[at] ?? [])])),
  ];
}

export function replyRow({ said, calls }: Turn): EngineRow {
  const toolUses = calls.map(({ id = "", tool, input }) => ({ tool_use_id: id, tool, input }));
  return { role: "assistant", text: said.trim() && said, toolUses };
}
