// Folding in OpenAI's Responses format.

import { FOLD_TOOL, type Result } from "../../fold/history";
import { textsOf } from "../formats/content";
import { inputOf } from "../formats/openai";
import { type BodyCursor, isObject } from "../formats/place";
import { isModelItem } from "../formats/responses";
import { contentOf, lastMarkerIn, partOf, tellParts } from "./parts";
import { type HistoryReader, MADE_UP_REASONING, type RequestTranslation } from "./translation";

/** The calls that the client answers in a later item. The provider runs the others, and each holds its own result. */
const ANSWERED_CALL = /^(?:function|custom_tool|local_shell|shell|apply_patch|computer)_call$/;

const typeOf = (item: BodyCursor) => item.type ?? (item.get("role").exists ? "message" : "item_reference");
/** OpenAI's reasoning is encrypted, or kept under its id. Other providers send theirs as plain content. */
const isSealed = (item: BodyCursor) =>
  item.type === "reasoning" && (item.get("encrypted_content").exists || item.get("content").items.length === 0);
/** Items that add tools or change settings, and any of an unknown kind, are no part of a record and must stay. */
const outlivesFold = (item: BodyCursor) =>
  item.type === "tool_search_call" || !/^(?:message|reasoning)$|_call(?:_output)?$/.test(typeOf(item));

export const responsesTranslation: RequestTranslation = {
  listIn: (body) => body.get("input"),
  isReply: isModelItem,
  isCompaction: ({ type }) => type === "compaction",
  hidesFailures: true,

  read(item, reader) {
    const [type, role, content] = [typeOf(item), item.get("role").text, item.get("content")];
    if (type === "item_reference") reader.hasReferences = true;
    else if (type === "reasoning") reader.reason(item.get("encrypted_content").text, textsOf(content).join());
    else if (type.endsWith("_call")) readCall(item, type, reader);
    else if (type.endsWith("_call_output")) readOutput(item, reader);
    else if (role === "assistant") reader.say(contentOf(content).text);
    else if (type === "message") tellParts(reader, role === "user" ? "user" : "host", content);
  },

  reasoningRules: ({ body, bindsReasoning, replies }) => ({
    isBound:
      bindsReasoning ||
      replies.some(isSealed) ||
      body.get("include").items.some(({ text }) => text === "reasoning.encrypted_content"),
  }),

  madeUpTurn({ index, callId, record, requests }, folded) {
    const needsReasoning = folded.some((item) => item.type === "reasoning" && !isSealed(item));
    const reasoning = {
      type: "reasoning",
      summary: [],
      content: [{ type: "reasoning_text", text: MADE_UP_REASONING }],
    };
    const words = { type: "input_text", text: requests, ...lastMarkerIn(folded) };
    return [
      ...folded.filter(outlivesFold).map((item) => (isModelItem(item) ? withoutId(item) : (item.value ?? null))),
      ...(needsReasoning ? [reasoning] : []),
      { type: "function_call", call_id: callId, name: FOLD_TOOL, arguments: JSON.stringify({ index }) },
      { type: "function_call_output", call_id: callId, output: record },
      ...(requests ? [{ type: "message", role: "user", content: [words] }] : []),
    ];
  },

  // By an item's id the provider finds the reasoning that came with it, and then misses that.
  withoutReasoning(item) {
    if (item.type === "reasoning") return isSealed(item) ? item.become(undefined) : [];
    return item.get("id").become(undefined);
  },
};

function readCall(item: BodyCursor, type: string, reader: HistoryReader): void {
  const [id, tool = type.replace(/_call$/, "")] = [item.get("call_id", "id").text, item.get("name").text];
  reader.call({
    id,
    tool,
    input: inputOf(item).input,
    ...(!ANSWERED_CALL.test(type) && { result: resultWithin(item) }),
  });
}

function resultWithin(item: BodyCursor): Result {
  const image = item.type === "image_generation_call" ? item.get("result").text : undefined;
  const content = image
    ? { text: "", attachments: [{ mediaType: `image/${item.get("output_format").text ?? "png"}`, data: image }] }
    : contentOf(item.get("output", "outputs", "results", "error"));
  return { ...content, isError: item.get("status").text === "failed" };
}

function readOutput(item: BodyCursor, reader: HistoryReader): void {
  const [callId, output] = [item.get("call_id", "id").text, item.get("output")];
  const content = isObject(output.value) ? partOf(output) : contentOf(output);
  reader.answer({ ...content, isError: item.get("status").text === "failed" }, ({ id }) => id === callId);
}

const withoutId = ({ value }: BodyCursor) => (isObject(value) ? { ...value, id: undefined } : null);
