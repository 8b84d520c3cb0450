// Folding in Anthropic's Messages format.

import { FOLD_TOOL } from "../../fold/history";
import type { Json } from "../../text/values";
import { isCompaction } from "../formats/anthropic";
import { textsOf } from "../formats/content";
import type { BodyCursor } from "../formats/place";
import { contentOf, lastMarkerIn, partOf, tellParts, unmarked } from "./parts";
import { type HistoryReader, MADE_UP_REASONING, type RequestTranslation, signsFreely } from "./translation";

const blocksOf = (message: BodyCursor) => message.get("content").items;
const isThinking = ({ type }: BodyCursor) => type === "thinking" || type === "redacted_thinking";
const isSigned = (block: BodyCursor) => isThinking(block) && Boolean(block.get("signature", "data").text);

export const anthropicTranslation: RequestTranslation = {
  listIn: (body) => body.get("messages"),
  isReply: (message) => message.get("role").text === "assistant",
  isCompaction,

  read(message, reader) {
    const [role, content] = [message.get("role").text, message.get("content")];
    // A system message that is cleared at the next prompt is no standing instruction.
    if (message.get("clear_at").text === "next_user_message") return;
    if (role === "system") for (const text of textsOf(content)) reader.tell("host", { text });
    else if (content.isList) for (const block of content.items) readBlock(block, role === "assistant", reader);
    else if (role === "assistant") reader.say(content.text);
    else tellParts(reader, "user", content);
  },

  reasoningRules({ body, model, bindsReasoning, replies }) {
    const isBound = bindsReasoning || (!signsFreely(model) && replies.some((each) => blocksOf(each).some(isSigned)));
    // With a budget, Claude wants the thinking that began the loop.
    return { isBound, onlyAtPrompt: body.get("thinking").type === "enabled" && (isBound || /claude/i.test(model)) };
  },

  madeUpTurn({ index, callId, record, requests }, folded, { model, isBound }) {
    const blocks = folded.flatMap(blocksOf);
    const searches = toolSearchesIn(blocks);
    const needsThinking = !isBound && !/claude/i.test(model) && blocks.some(isThinking);
    const reply = [
      ...(needsThinking ? [{ type: "thinking", thinking: MADE_UP_REASONING, signature: "" }] : []),
      ...searches.flatMap(({ call, result }) => (call.type === "tool_use" ? [] : [call, result])).map(unmarked),
      { type: "tool_use", id: callId, name: FOLD_TOOL, input: { index } },
      ...searches.flatMap(({ call }) => (call.type === "tool_use" ? [unmarked(call)] : [])),
    ];
    const marker = lastMarkerIn(folded);
    const results = [
      { type: "tool_result", tool_use_id: callId, content: record, ...(!requests && marker) },
      ...searches.flatMap(({ call, result }) => (call.type === "tool_use" ? [unmarked(result)] : [])),
      ...(requests ? [{ type: "text", text: requests, ...marker }] : []),
    ];
    return [{ role: "assistant", content: reply }, { role: "user", content: results }, ...settingsIn(folded)];
  },

  withoutReasoning(message) {
    const blocks = blocksOf(message);
    const thoughts = blocks.filter(isThinking);
    if (thoughts.length > 0 && thoughts.length === blocks.length) return message.become(undefined);
    return thoughts.flatMap((block) => block.become(undefined));
  },
};

function readBlock(block: BodyCursor, isReply: boolean, reader: HistoryReader): void {
  const { type = "" } = block;
  if (isThinking(block)) reader.reason(block.get("signature", "data").text, block.get("thinking").text);
  else if (type.endsWith("tool_use"))
    reader.call({ id: block.get("id").text, tool: block.get("name").text ?? "", input: block.get("input").value });
  else if (type.endsWith("tool_result")) {
    const callId = block.get("tool_use_id").text;
    const result = { ...contentOf(block.get("content")), isError: block.get("is_error").value === true };
    reader.answer(result, ({ id }) => id === callId);
  } else if (isReply) reader.say(block.get("text").text);
  else reader.tell("user", partOf(block));
}

/**
 * A deferred tool stays loaded only while a reference to it is in the history, and a reference may not share a result
 * with text. So each search that loaded something new is repeated whole.
 */
function toolSearchesIn(blocks: readonly BodyCursor[]): { call: BodyCursor; result: BodyCursor }[] {
  const loaded = new Set<string | undefined>();
  return blocks.flatMap((result, at) => {
    if (!result.type?.endsWith("tool_result")) return [];
    const content = result.get("content");
    const references = (content.isList ? content : content.get("tool_references")).items;
    const names = references.filter(({ type }) => type === "tool_reference").map((each) => each.get("tool_name").text);
    if (names.every((name) => loaded.has(name))) return [];
    for (const name of names) loaded.add(name);
    const call = blocks.slice(0, at).findLast((each) => each.get("id").text === result.get("tool_use_id").text);
    return call ? [{ call, result }] : [];
  });
}

/** What system messages changed besides the instructions: the tools on offer, and the effort. */
function settingsIn(folded: readonly BodyCursor[]): Json[] {
  const messages = folded.filter((message) => message.get("role").text === "system");
  const content = messages.flatMap(blocksOf).flatMap((block) => (block.type === "text" ? [] : [unmarked(block)]));
  const effort = messages.findLast((message) => message.get("output_config").exists)?.get("output_config").value;
  return content.length > 0 || effort ? [{ role: "system", content, output_config: effort }] : [];
}
