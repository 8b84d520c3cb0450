import { type PartForms, resultIn, textsOf } from "./content";
import { BodyCursor } from "./place";
import { ConversationReader, marksLongCache } from "./reader";
import type { Wire } from "./wire";

const PARTS: PartForms = {
  textType: "text",
  image: (data) => ({ type: "image", source: { type: "base64", media_type: "image/png", data } }),
};

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  504: "timeout_error",
};

/** Anthropic Messages, also as Vertex AI serves it. */
export const anthropic: Wire = {
  name: "anthropic",
  origin: "https://api.anthropic.com",
  path: /(?:^|\/v1|\/anthropic)\/messages$|\/models\/claude[^/]*:(?:streamRaw|raw)Predict$/,
  sidePaths: { count: /\/messages\/count_tokens$|\/models\/count-tokens:rawPredict$/ },

  read(parsed, path) {
    const body = BodyCursor.of(parsed);
    const [messages, tools] = [body.get("messages"), body.get("tools")];
    if (!messages.isList) return undefined;
    const history = new ConversationReader();
    for (const message of messages.items.slice(Math.max(0, messages.items.findLastIndex(isCompaction)))) {
      history.begin(message.get("role").text === "assistant" ? "model" : "other");
      history.say(textsOf(message.get("content")));
      for (const block of message.get("content").items) readBlock(block, history);
    }
    return history.conversation({
      model: body.get("model").text ?? path.match(/\/models\/([^/:]+):/)?.[1],
      tools: tools.items.map((tool) => tool.get("name").text),
      schemas: tools.items.map((tool) => tool.get("input_schema")),
      hasLongCache: marksLongCache([body, ...messages.items]),
      isHeldByProvider: body.get("thread").get("previous_message_id").exists,
    });
  },

  usageOf(parsed, earlier) {
    const event = BodyCursor.of(parsed);
    const usage = (event.type === "message_start" ? event.get("message") : event).get("usage");
    if (!usage.exists) return undefined;
    // A compaction is billed, but left out of the totals.
    const billed = [usage, ...usage.get("iterations").items.filter(({ type }) => type === "compaction")];
    const total = (field: (usage: BodyCursor) => BodyCursor) =>
      field(usage).exists ? billed.reduce((sum, step) => sum + (field(step).count ?? 0), 0) : undefined;
    const tokens = (kind: string) => total((step) => step.get(`${kind}_tokens`));
    // The last event repeats how much was written, but not how much of it lives for an hour.
    const long =
      total((step) => step.get("cache_creation").get("ephemeral_1h_input_tokens")) ?? earlier?.longCacheWrite;
    const written = tokens("cache_creation_input");
    const figures = {
      input: tokens("input"),
      cacheRead: tokens("cache_read_input"),
      cacheWrite: written && Math.max(0, written - (long ?? 0)),
      longCacheWrite: long || undefined,
      output: tokens("output"),
    };
    return Object.fromEntries(Object.entries(figures).filter(([, count]) => count !== undefined));
  },

  clearedTokensOf(parsed) {
    const applied = BodyCursor.of(parsed).get("context_management").get("applied_edits").items;
    return applied.find(({ type }) => type?.startsWith("clear_tool_uses"))?.get("cleared_input_tokens").count;
  },

  errorBody: (status, message) => ({
    type: "error",
    error: { type: ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "api_error"), message },
  }),
};

/** The provider ignores every message before it. One without a summary has failed. */
export const isCompaction = (message: BodyCursor) =>
  message.get("content").items.some((block) => block.type === "compaction" && block.get("content").text);

function readBlock(block: BodyCursor, history: ConversationReader): void {
  const { type } = block;
  if (type === "tool_use" && (block.get("caller").type ?? "direct") === "direct") {
    const input = block.get("input");
    const [id, tool = ""] = [block.get("id").text, block.get("name").text];
    history.call({ id, tool, input: input.value ?? {}, withInput: (next) => input.become(next) });
  } else if (type?.endsWith("tool_use")) {
    // The provider ran it, or a program that needs the exact result. It is only counted.
    history.call({ tool: block.get("name").text ?? "", input: {}, withInput: () => [] });
  } else if (type === "tool_result") {
    // A reference keeps a deferred tool loaded.
    if (block.get("content").items.some((part) => part.type === "tool_reference")) return;
    const callId = block.get("tool_use_id").text;
    history.answer(
      resultIn(block.get("content"), PARTS, block.get("is_error").value === true),
      ({ id }) => id === callId,
    );
  } else if (type === "redacted_thinking" || (type === "thinking" && block.get("signature").text)) {
    history.hasSignedReasoning = true;
  }
}
