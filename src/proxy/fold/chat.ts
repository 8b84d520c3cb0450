// Folding in OpenAI's Chat Completions format, with the fields in which gateways carry other providers' reasoning.

import { FOLD_TOOL } from "../../fold/history";
import { inputOf } from "../formats/openai";
import type { BodyCursor } from "../formats/place";
import { contentOf, lastMarkerIn, tellParts } from "./parts";
import { GOOGLE_STAND_IN, MADE_UP_REASONING, type RequestTranslation, signsFreely } from "./translation";

const PLAIN_REASONING = ["reasoning_content", "reasoning"];
/** OpenRouter's name and LiteLLM's. */
const REASONING_BLOCKS = ["reasoning_details", "thinking_blocks"];

const callsOf = (message: BodyCursor) => message.get("tool_calls").items;
const googleSignatureOf = (call: BodyCursor) => call.get("extra_content").get("google").get("thought_signature");
const isSignedByGoogle = (message: BodyCursor) => callsOf(message).some((call) => googleSignatureOf(call).exists);
const signaturesIn = (message: BodyCursor) =>
  REASONING_BLOCKS.flatMap((name) => message.get(name).items).flatMap(
    (block) => block.get("signature", "data").text || [],
  );

export const chatTranslation: RequestTranslation = {
  listIn: (body) => body.get("messages"),
  isReply: (message) => message.get("role").text === "assistant",
  hidesFailures: true,

  read(message, reader) {
    const [role, content] = [message.get("role").text, message.get("content")];
    if (role === "tool") {
      const callId = message.get("tool_call_id").text;
      return reader.answer({ ...contentOf(content), isError: false }, ({ id }) => id === callId);
    }
    // A result in the older form has no id. It must not pass for the host's words.
    if (role === "function") return reader.answer({ ...contentOf(content), isError: false }, ({ id }) => !id);
    if (role !== "assistant") return tellParts(reader, role === "user" ? "user" : "host", content);

    reader.say(contentOf(content).text);
    reader.reason(signaturesIn(message).join(""), ...PLAIN_REASONING.map((name) => message.get(name).text));
    for (const call of [...callsOf(message), message]) {
      const called = call.get("function", "custom", "function_call");
      const tool = called.get("name").text;
      if (tool)
        reader.call({ id: call === message ? undefined : call.get("id").text, tool, input: inputOf(called).input });
      reader.reason(googleSignatureOf(call).text);
    }
  },

  reasoningRules({ model, bindsReasoning, replies }) {
    const isSigned = replies.some((message) => signaturesIn(message).length > 0);
    const hasStandIn = replies.some(isSignedByGoogle);
    // A gateway hides whether Claude thinks on a budget, and may carry Google's signatures where no stand-in fits.
    const isHiddenGemini = /gemini/i.test(model) && !hasStandIn;
    return {
      isBound: bindsReasoning || hasStandIn || isHiddenGemini || (isSigned && !signsFreely(model)),
      onlyAtPrompt: isHiddenGemini || (isSigned && !bindsReasoning && !/gpt|grok/i.test(model)),
    };
  },

  madeUpTurn({ index, callId, record, requests }, folded, { isBound }) {
    const call = {
      id: callId,
      type: "function",
      function: { name: FOLD_TOOL, arguments: JSON.stringify({ index }) },
      ...(folded.some(isSignedByGoogle) && { extra_content: { google: { thought_signature: GOOGLE_STAND_IN } } }),
    };
    const needsReasoning = !isBound && folded.some((message) => message.get("reasoning_content").exists);
    const marker = lastMarkerIn(folded);
    const words = Object.keys(marker).length > 0 ? [{ type: "text", text: requests, ...marker }] : requests;
    return [
      {
        role: "assistant",
        content: null,
        ...(needsReasoning && { reasoning_content: MADE_UP_REASONING }),
        tool_calls: [call],
      },
      { role: "tool", tool_call_id: callId, content: record },
      ...(requests ? [{ role: "user", content: words }] : []),
    ];
  },

  withoutReasoning: (message) => [
    ...[...PLAIN_REASONING, ...REASONING_BLOCKS].flatMap((name) => message.get(name).become(undefined)),
    ...callsOf(message)
      .map(googleSignatureOf)
      .flatMap((signature) => (signature.exists ? signature.become(GOOGLE_STAND_IN) : [])),
  ],
};
