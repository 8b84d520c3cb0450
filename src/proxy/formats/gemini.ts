import type { RequestCall, RequestResult } from "../conversation";
import { BodyCursor } from "./place";
import { ConversationReader } from "./reader";
import type { Wire } from "./wire";

const ERROR_STATUSES: Record<number, string> = { 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 504: "DEADLINE_EXCEEDED" };

/** Gemini, also as Vertex AI and Code Assist serve it. Google takes every name in camel case and in snake case. */
export const gemini: Wire = {
  name: "gemini",
  origin: "https://generativelanguage.googleapis.com",
  path: /:(?:streamG|g)enerateContent$/,
  sidePaths: { count: /:countTokens$/ },

  read(parsed, path) {
    const outer = BodyCursor.of(parsed);
    const body = requestIn(outer);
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

  usageOf(parsed) {
    // Without `alt=sse`, a stream is one list of events.
    if (Array.isArray(parsed)) return parsed.map((event) => gemini.usageOf(event)).findLast(Boolean);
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

/** Code Assist puts requests and replies one level down. */
const unwrap = (place: BodyCursor, key: string) => (place.get(key).exists ? place.get(key) : place);

/** A request to count tokens may hold the whole of the request that it asks about. */
export const requestIn = (body: BodyCursor): BodyCursor =>
  ["request", "generateContentRequest", "generate_content_request"].reduce(unwrap, body);

const textFieldOf = (response: BodyCursor) => response.get("output", "error", "result", "content");
export const responseTextOf = (response: BodyCursor): string =>
  textFieldOf(response).text ?? JSON.stringify(response.value ?? {});

function readPart(part: BodyCursor, history: ConversationReader, takesImages: boolean): void {
  const { text } = part.get("text");
  const [call, answer] = [part.get("functionCall", "function_call"), part.get("functionResponse", "function_response")];
  if (text !== undefined && part.get("thought").value !== true) history.say([text]);
  if (call.get("name").text) {
    const [id, tool = "", args] = [call.get("id").text, call.get("name").text, call.get("args")];
    history.call({ id, tool, input: args.value ?? {}, withInput: (next) => args.become(next) });
  }
  if (answer.get("name").text) {
    const [id, tool] = [answer.get("id").text, answer.get("name").text];
    const isItsCall = (call: RequestCall) => (id && call.id ? call.id === id : call.tool === tool);
    history.answer(resultOf(answer, takesImages), isItsCall);
  }
}

/** A response is an object. Where one of the usual fields holds its text, the others stay; otherwise it is all text. */
function resultOf(answer: BodyCursor, takesImages: boolean): RequestResult {
  const response = answer.get("response");
  const field = textFieldOf(response);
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
    text: responseTextOf(response),
    isError,
    withText,
    withImages: takesImages ? (text, pngs) => [...withText(text), ...pngs.map(image)] : undefined,
  };
}
