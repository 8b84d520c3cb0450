// OpenAI's Chat Completions format: how it is read and folded. Gateways also speak it for other providers' models, and
// carry their reasoning in fields of their own.

import { FOLD_TOOL } from "../../fold/history";
import { BodyCursor } from "./body-cursor";
import { findLastCacheMarker, readContent, readResult, readTexts, tellParts } from "./content";
import { ConversationReader, marksLongCache } from "./conversation-reader";
import { type FoldTranslation, GOOGLE_STAND_IN, MADE_UP_REASONING, type ProviderFormat, signsFreely } from "./format";
import { OPENAI_BASICS, readCallInput } from "./openai";

const PLAIN_REASONING = ["reasoning_content", "reasoning"];
/** The fields in which OpenRouter and LiteLLM carry a provider's blocks of reasoning. */
const REASONING_BLOCKS = ["reasoning_details", "thinking_blocks"];

const listCalls = (message: BodyCursor) => message.get("tool_calls").items;
const findGoogleSignature = (call: BodyCursor) => call.get("extra_content").get("google").get("thought_signature");
const isSignedByGoogle = (message: BodyCursor) => listCalls(message).some((call) => findGoogleSignature(call).exists);
const listSignatures = (message: BodyCursor) =>
  REASONING_BLOCKS.flatMap((name) => message.get(name).items).flatMap(
    (block) => block.get("signature", "data").text || [],
  );

/** How the format is folded. */
const folding: FoldTranslation = {
  findItems: (body) => body.get("messages"),
  isReply: (message) => message.get("role").text === "assistant",
  hidesFailures: true,

  readItem(message, reader) {
    const [role, content] = [message.get("role").text, message.get("content")];
    if (role === "tool") {
      const callId = message.get("tool_call_id").text;
      return reader.answer({ ...readContent(content), isError: false }, ({ id }) => id === callId);
    }
    // A result in the older form has no id. It must not pass for the host's words.
    if (role === "function") return reader.answer({ ...readContent(content), isError: false }, ({ id }) => !id);
    if (role !== "assistant") return tellParts(reader, role === "user" ? "user" : "host", content);

    reader.say(readContent(content).text);
    reader.reason(listSignatures(message).join(""), ...PLAIN_REASONING.map((name) => message.get(name).text));
    // In the older form, the message itself holds one `function_call`.
    for (const call of [...listCalls(message), message]) {
      const called = call.get("function", "custom", "function_call");
      const tool = called.get("name").text;
      if (tool)
        reader.call({
          id: call === message ? undefined : call.get("id").text,
          tool,
          input: readCallInput(called).input,
        });
      reader.reason(findGoogleSignature(call).text);
    }
  },

  findReasoningRules({ model, bindsReasoning, replies }) {
    const isSigned = replies.some((message) => listSignatures(message).length > 0);
    const hasStandIn = replies.some(isSignedByGoogle);
    // A gateway hides whether Claude thinks on a budget, and may carry Google's signatures where no stand-in fits.
    const isHiddenGemini = /gemini/i.test(model) && !hasStandIn;
    return {
      isBound: bindsReasoning || hasStandIn || isHiddenGemini || (isSigned && !signsFreely(model)),
      onlyAtPrompt: isHiddenGemini || (isSigned && !bindsReasoning && !/gpt|grok/i.test(model)),
    };
  },

  writeMadeUpTurn({ index, callId, record, requests }, folded, { isBound }) {
    const call = {
      id: callId,
      type: "function",
      function: { name: FOLD_TOOL, arguments: JSON.stringify({ index }) },
      ...(folded.some(isSignedByGoogle) && { extra_content: { google: { thought_signature: GOOGLE_STAND_IN } } }),
    };
    const needsReasoning = !isBound && folded.some((message) => message.get("reasoning_content").exists);
    const marker = findLastCacheMarker(folded);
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

  dropReasoning: (message) => [
    ...[...PLAIN_REASONING, ...REASONING_BLOCKS].flatMap((name) => message.get(name).become(undefined)),
    ...listCalls(message)
      .map(findGoogleSignature)
      .flatMap((signature) => (signature.exists ? signature.become(GOOGLE_STAND_IN) : [])),
  ],
};

export const chatFormat: ProviderFormat = {
  ...OPENAI_BASICS,
  name: "chat",
  path: /\/chat\/completions$/,
  folding,

  read(parsed, path) {
    const body = BodyCursor.of(parsed);
    const [messages, tools] = [body.get("messages"), body.get("tools")];
    if (!messages.isList) return undefined;
    const history = new ConversationReader();
    for (const message of messages.items) readMessage(message, history);
    return history.conversation({
      model: body.get("model").text ?? path.match(/\/deployments\/([^/]+)/)?.[1],
      tools: tools.items.map((tool) => tool.get("function", "custom").get("name").text),
      schemas: tools.items.map((tool) => tool.get("function").get("parameters")),
      hasLongCache: marksLongCache([body, ...messages.items]),
    });
  },
};

function readMessage(message: BodyCursor, history: ConversationReader): void {
  const [role, content, callId] = [message.get("role").text, message.get("content"), message.get("tool_call_id").text];
  history.begin(role === "assistant" ? "model" : "other");
  if (role === "tool") history.answer(readResult(content, { textType: "text" }), ({ id }) => id === callId);
  else if (role === "system" || role === "developer") history.instruct(readTexts(content));
  else history.say(readTexts(content));

  for (const call of message.get("tool_calls").items) {
    const called = call.get("function", "custom");
    const tool = called.get("name").text;
    if (tool) history.call({ id: call.get("id").text, tool, ...readCallInput(called) });
  }
  // These are the names that OpenRouter and LiteLLM give to a provider's blocks of reasoning.
  const reasoning = message.get("reasoning_details", "thinking_blocks").items;
  history.hasSignedReasoning ||= reasoning.some((block) => block.get("signature").text);
}
