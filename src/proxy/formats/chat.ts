import { resultIn, textsOf } from "./content";
import { inputOf, openai } from "./openai";
import { BodyCursor } from "./place";
import { ConversationReader, marksLongCache } from "./reader";
import type { Wire } from "./wire";

/** OpenAI Chat Completions, which gateways also speak for other providers' models. */
export const chat: Wire = {
  ...openai,
  name: "chat",
  path: /\/chat\/completions$/,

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
  if (role === "tool") history.answer(resultIn(content, { textType: "text" }), ({ id }) => id === callId);
  else if (role === "system" || role === "developer") history.instruct(textsOf(content));
  else history.say(textsOf(content));

  for (const call of message.get("tool_calls").items) {
    const called = call.get("function", "custom");
    const tool = called.get("name").text;
    if (tool) history.call({ id: call.get("id").text, tool, ...inputOf(called) });
  }
  // These are the names that OpenRouter and LiteLLM give to a provider's blocks of reasoning.
  const reasoning = message.get("reasoning_details", "thinking_blocks").items;
  history.hasSignedReasoning ||= reasoning.some((block) => block.get("signature").text);
}
