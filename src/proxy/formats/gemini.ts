// Gemini's format, also as Vertex AI and Code Assist serve it: how it is read, billed and folded. Google takes every
// name in camel case and in snake case.

import { FOLD_TOOL } from "../../fold/history";
import type { RequestCall, RequestResult } from "../conversation";
import { BodyCursor } from "./body-cursor";
import { readContent, readContentPart, tellParts } from "./content";
import { ConversationReader } from "./conversation-reader";
import { type FoldTranslation, GOOGLE_STAND_IN, type ProviderFormat } from "./format";
import type { HistoryReader } from "./history-reader";

const ERROR_STATUSES: Record<number, string> = { 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 504: "DEADLINE_EXCEEDED" };

/** Code Assist puts requests and replies one level down. */
const unwrap = (place: BodyCursor, key: string) => (place.get(key).exists ? place.get(key) : place);

/** Finds the request in a body. One to count tokens may hold the whole of the request that it asks about. */
const findRequest = (body: BodyCursor): BodyCursor =>
  ["request", "generateContentRequest", "generate_content_request"].reduce(unwrap, body);

const findTextField = (response: BodyCursor) => response.get("output", "error", "result", "content");
const readResponseText = (response: BodyCursor): string =>
  findTextField(response).text ?? JSON.stringify(response.value ?? {});

const listParts = (content: BodyCursor) => content.get("parts").items;
const findCall = (part: BodyCursor) => part.get("functionCall", "function_call");
const findAnswer = (part: BodyCursor) => part.get("functionResponse", "function_response");
const findSignature = (part: BodyCursor) => part.get("thoughtSignature", "thought_signature");
const isThought = (part: BodyCursor) => part.get("thought").value === true;

/** How the format is folded. */
const folding: FoldTranslation = {
  findItems: (body) => findRequest(body).get("contents"),
  isReply: (content) => content.get("role").text === "model",

  readItem(content, reader) {
    const parts = listParts(content);
    if (folding.isReply(content)) for (const part of parts) readReplyPart(part, reader);
    else if (parts.some((part) => findAnswer(part).exists)) readAnswers(parts, reader);
    else tellParts(reader, "user", content.get("parts"));
  },

  findReasoningRules: ({ bindsReasoning, replies }) => ({
    isBound: bindsReasoning || replies.some((content) => listParts(content).some((part) => findSignature(part).exists)),
  }),

  writeMadeUpTurn({ index, callId, record, requests }, folded) {
    // Vertex AI refuses an id where the Gemini API takes one.
    const hasIds = folded.some((content) => listParts(content).some((part) => findCall(part).get("id").exists));
    const named = { ...(hasIds && { id: callId }), name: FOLD_TOOL };
    return [
      { role: "model", parts: [{ functionCall: { ...named, args: { index } }, thoughtSignature: GOOGLE_STAND_IN }] },
      { role: "user", parts: [{ functionResponse: { ...named, response: { output: record } } }] },
      ...(requests ? [{ role: "user", parts: [{ text: requests }] }] : []),
    ];
  },

  dropReasoning(content) {
    // A stream can end with a part that has a signature and no text.
    const isOnlyReasoning = (part: BodyCursor) =>
      !findCall(part).exists && (isThought(part) || part.get("text").text === "");
    if (listParts(content).every(isOnlyReasoning)) return content.become(undefined);
    return listParts(content).flatMap((part) => {
      if (isOnlyReasoning(part)) return part.become(undefined);
      return findSignature(part).become(findCall(part).exists ? GOOGLE_STAND_IN : undefined);
    });
  },
};

export const geminiFormat: ProviderFormat = {
  name: "gemini",
  origin: "https://generativelanguage.googleapis.com",
  gateway: { variable: "GOOGLE_GEMINI_BASE_URL" },
  path: /:(?:streamG|g)enerateContent$/,
  sidePaths: { count: /:countTokens$/ },
  folding,

  read(parsed, path) {
    const outer = BodyCursor.of(parsed);
    const body = findRequest(outer);
    const [contents, tools] = [body.get("contents"), body.get("tools")];
    if (!contents.isList) return undefined;
    const model = path.match(/\/models\/([^/:]+):/)?.[1] ?? outer.get("model").text ?? body.get("model").text;
    const takesImages = Number(model?.match(/gemini-(\d+)/)?.[1]) >= 3;
    const history = new ConversationReader();
    for (const content of contents.items) {
      history.begin(content.get("role").text === "model" ? "model" : "other");
      for (const part of content.get("parts").items) readPart(part, history, takesImages);
    }
    const declared = tools.items.flatMap((tool) => tool.get("functionDeclarations", "function_declarations").items);
    return history.conversation({
      model,
      tools: declared.map((tool) => tool.get("name").text),
      schemas: declared.map((tool) => tool.get("parametersJsonSchema", "parameters_json_schema", "parameters")),
      isHeldByProvider: body.get("cachedContent", "cached_content").exists,
    });
  },

  readUsage(parsed) {
    // Without `alt=sse`, a stream is one list of events.
    if (Array.isArray(parsed)) return parsed.map((event) => geminiFormat.readUsage(event)).findLast(Boolean);
    const usage = unwrap(BodyCursor.of(parsed), "response").get("usageMetadata");
    if (usage.get("promptTokenCount").count === undefined) return undefined;
    const tokens = (kind: string) => usage.get(`${kind}TokenCount`).count ?? 0;
    const cacheRead = tokens("cachedContent");
    const input = Math.max(0, tokens("prompt") - cacheRead) + tokens("toolUsePrompt");
    return { input, cacheRead, cacheWrite: 0, output: tokens("candidates") + tokens("thoughts") };
  },

  errorBody: (code, message) => ({
    error: { code, message, status: ERROR_STATUSES[code] ?? (code < 500 ? "INVALID_ARGUMENT" : "UNAVAILABLE") },
  }),
};

function readPart(part: BodyCursor, history: ConversationReader, takesImages: boolean): void {
  const { text } = part.get("text");
  const call = findCall(part);
  const answer = findAnswer(part);
  if (text !== undefined && !isThought(part)) history.say([text]);
  if (call.get("name").text) {
    const [id, tool = "", args] = [call.get("id").text, call.get("name").text, call.get("args")];
    history.call({ id, tool, input: args.value ?? {}, withInput: (next) => args.become(next) });
  }
  if (answer.get("name").text) {
    const [id, tool] = [answer.get("id").text, answer.get("name").text];
    const isItsCall = (call: RequestCall) => (id && call.id ? call.id === id : call.tool === tool);
    history.answer(readFunctionResult(answer, takesImages), isItsCall);
  }
}

/**
 * A response is an object. If a usual field holds its text, as in `{ output: "…" }`, the others stay. Else all of it is
 * text.
 */
function readFunctionResult(answer: BodyCursor, takesImages: boolean): RequestResult {
  const response = answer.get("response");
  const field = findTextField(response);
  const isError = response.get("error").exists;
  const withText = (text: string) =>
    field.text === undefined
      ? [{ at: response.at, set: { [isError ? "error" : "output"]: text } }]
      : field.become(text);
  const image = (data: string) => ({
    at: answer.get("parts").at,
    append: { inlineData: { mimeType: "image/png", data } },
  });
  return {
    text: readResponseText(response),
    isError,
    withText,
    withImages: takesImages ? (text, pngs) => [...withText(text), ...pngs.map(image)] : undefined,
  };
}

function readReplyPart(part: BodyCursor, reader: HistoryReader): void {
  const [call, { text }] = [findCall(part), part.get("text")];
  reader.reason(findSignature(part).text);
  if (call.exists)
    reader.call({ id: call.get("id").text, tool: call.get("name").text ?? "", input: call.get("args").value ?? {} });
  else if (text !== undefined) reader.say(isThought(part) ? undefined : text);
  else if (!findSignature(part).exists || Object.keys(part.value ?? {}).length > 1) {
    // The provider ran code or drew an image.
    const [tool = ""] = Object.keys(part.value ?? {});
    reader.call({ tool, input: {}, result: { ...readContentPart(part), isError: false } });
  }
}

/**
 * Reads a message of results. For a model that takes no image inside a result, Gemini CLI puts the image right after
 * it.
 */
function readAnswers(parts: readonly BodyCursor[], reader: HistoryReader): void {
  let followsAnswer = false;
  for (const part of parts) {
    const content = findAnswer(part).exists ? undefined : readContentPart(part);
    if (!content) readAnswer(findAnswer(part), reader);
    else if (followsAnswer && content.attachments && reader.attach(content.attachments)) continue;
    else reader.tell("user", content);
    followsAnswer = !content;
  }
}

function readAnswer(answer: BodyCursor, reader: HistoryReader): void {
  const [id, tool, response] = [answer.get("id").text, answer.get("name").text, answer.get("response")];
  const { attachments } = readContent(answer.get("parts"));
  const isAlone = Object.keys(response.value ?? {}).length === 1;
  const text = isAlone ? readResponseText(response) : JSON.stringify(response.value ?? {});
  const result = { text, isError: response.get("error").exists, ...(attachments && { attachments }) };
  reader.answer(result, (call) => (id && call.id ? call.id === id : call.tool === tool));
}
