import type { RequestResult } from "../conversation";
import { type PartForms, resultIn, textsOf } from "./content";
import { inputOf, objectInString, openai } from "./openai";
import { BodyCursor } from "./place";
import { ConversationReader } from "./reader";
import type { Wire } from "./wire";

const PARTS: PartForms = {
  textType: "input_text",
  image: (png) => ({ type: "input_image", image_url: `data:image/png;base64,${png}`, detail: "high" }),
};

/** Calls whose results are text. Those of other tools have a structure of their own, and are left alone. */
const CALL = /^(function|custom_tool|local_shell|apply_patch)_call(_output)?$/;

/** OpenAI Responses. */
export const responses: Wire = {
  ...openai,
  name: "responses",
  path: /\/responses$/,
  sidePaths: { count: /\/responses\/input_tokens$/, summary: /\/responses\/compact$/ },

  read(parsed) {
    const body = BodyCursor.of(parsed);
    const input = body.get("input");
    if (!input.isList && input.text === undefined) return undefined;
    const history = new ConversationReader();
    if (input.text) history.say([input.text]);
    for (const item of input.items) readItem(item, history);
    const tools = [body, ...input.items.filter(({ type }) => type === "additional_tools")].flatMap(toolsIn);
    return history.conversation({
      model: body.get("model").text,
      tools: tools.filter(runsOnClient).map((tool) => tool.get("name", "type").text),
      schemas: tools.map((tool) => tool.get("parameters")),
      isHeldByProvider: body.get("previous_response_id", "conversation").exists,
    });
  },
};

/** A namespace is a tool that holds tools. */
const toolsIn = (holder: BodyCursor): BodyCursor[] =>
  holder.get("tools").items.flatMap((tool) => [tool, ...toolsIn(tool)]);

/** A shell in the provider's container has no pith. */
const runsOnClient = (tool: BodyCursor) => !tool.get("environment").type?.startsWith("container");

export const isModelItem = (item: BodyCursor): boolean =>
  item.get("role").text === "assistant" || item.type === "reasoning" || item.type?.endsWith("_call") === true;

function readItem(item: BodyCursor, history: ConversationReader): void {
  const [type = "message", role, content] = [item.type, item.get("role").text, item.get("content")];
  history.begin(isModelItem(item) ? "model" : "other");
  // The result of a program's call is that program's data, and that of an async call may be new in an old turn.
  if (item.get("caller").type === "program" || item.get("async").value === true) return;
  const [, kind, isOutput] = type.match(CALL) ?? [];
  const callId = item.get("call_id", "id").text;
  if (isOutput) history.answer(resultOf(item), ({ id }) => id === callId);
  else if (kind) history.call({ id: callId, tool: item.get("name").text ?? kind, ...inputOf(item) });
  else if (role === "system" || role === "developer") history.instruct(textsOf(content));
  else if (type !== "reasoning") history.say(textsOf(content));
}

function resultOf(item: BodyCursor): RequestResult | undefined {
  const output = item.get("output");
  // Codex may wrap a command's output, as {"output": "…", "metadata": {"exit_code": 0}}.
  const envelope = output.text?.startsWith('{"output":') ? objectInString(output) : undefined;
  const [inner, exit] = [envelope?.object.get("output"), envelope?.object.get("metadata").get("exit_code")];
  if (envelope && inner?.text !== undefined && exit?.exists)
    return { text: inner.text, isError: exit.value !== 0, withText: (text) => envelope.wrap(inner.become(text)) };
  const takesImages = item.type === "function_call_output" || item.type === "custom_tool_call_output";
  return resultIn(output, takesImages ? PARTS : { textType: PARTS.textType }, item.get("status").text === "failed");
}
