// Folding in Gemini's format. Google takes every name in camel case and in snake case.

import { FOLD_TOOL } from "../../fold/history";
import { requestIn, responseTextOf } from "../formats/gemini";
import type { BodyCursor } from "../formats/place";
import { contentOf, partOf, tellParts } from "./parts";
import { GOOGLE_STAND_IN, type HistoryReader, type RequestTranslation } from "./translation";

const partsOf = (content: BodyCursor) => content.get("parts").items;
const callIn = (part: BodyCursor) => part.get("functionCall", "function_call");
const answerIn = (part: BodyCursor) => part.get("functionResponse", "function_response");
const signatureOf = (part: BodyCursor) => part.get("thoughtSignature", "thought_signature");
const isThought = (part: BodyCursor) => part.get("thought").value === true;

export const geminiTranslation: RequestTranslation = {
  listIn: (body) => requestIn(body).get("contents"),
  isReply: (content) => content.get("role").text === "model",

  read(content, reader) {
    const parts = partsOf(content);
    if (geminiTranslation.isReply(content)) for (const part of parts) readReplyPart(part, reader);
    else if (parts.some((part) => answerIn(part).exists)) readAnswers(parts, reader);
    else tellParts(reader, "user", content.get("parts"));
  },

  reasoningRules: ({ bindsReasoning, replies }) => ({
    isBound: bindsReasoning || replies.some((content) => partsOf(content).some((part) => signatureOf(part).exists)),
  }),

  madeUpTurn({ index, callId, record, requests }, folded) {
    // Vertex AI refuses an id where the Gemini API takes one.
    const hasIds = folded.some((content) => partsOf(content).some((part) => callIn(part).get("id").exists));
    const named = { ...(hasIds && { id: callId }), name: FOLD_TOOL };
    return [
      { role: "model", parts: [{ functionCall: { ...named, args: { index } }, thoughtSignature: GOOGLE_STAND_IN }] },
      { role: "user", parts: [{ functionResponse: { ...named, response: { output: record } } }] },
      ...(requests ? [{ role: "user", parts: [{ text: requests }] }] : []),
    ];
  },

  withoutReasoning(content) {
    // A stream can end with a part that has a signature and no text.
    const isOnlyReasoning = (part: BodyCursor) =>
      !callIn(part).exists && (isThought(part) || part.get("text").text === "");
    if (partsOf(content).every(isOnlyReasoning)) return content.become(undefined);
    return partsOf(content).flatMap((part) => {
      if (isOnlyReasoning(part)) return part.become(undefined);
      return signatureOf(part).become(callIn(part).exists ? GOOGLE_STAND_IN : undefined);
    });
  },
};

function readReplyPart(part: BodyCursor, reader: HistoryReader): void {
  const [call, { text }] = [callIn(part), part.get("text")];
  reader.reason(signatureOf(part).text);
  if (call.exists)
    reader.call({ id: call.get("id").text, tool: call.get("name").text ?? "", input: call.get("args").value ?? {} });
  else if (text !== undefined) reader.say(isThought(part) ? undefined : text);
  else if (!signatureOf(part).exists || Object.keys(part.value ?? {}).length > 1) {
    // The provider ran code or drew an image.
    const [tool = ""] = Object.keys(part.value ?? {});
    reader.call({ tool, input: {}, result: { ...partOf(part), isError: false } });
  }
}

/** For a model that takes no image inside a result, Gemini CLI puts it right after that. */
function readAnswers(parts: readonly BodyCursor[], reader: HistoryReader): void {
  let followsAnswer = false;
  for (const part of parts) {
    const content = answerIn(part).exists ? undefined : partOf(part);
    if (!content) readAnswer(answerIn(part), reader);
    else if (followsAnswer && content.attachments && reader.attach(content.attachments)) continue;
    else reader.tell("user", content);
    followsAnswer = !content;
  }
}

function readAnswer(answer: BodyCursor, reader: HistoryReader): void {
  const [id, tool, response] = [answer.get("id").text, answer.get("name").text, answer.get("response")];
  const { attachments } = contentOf(answer.get("parts"));
  const isAlone = Object.keys(response.value ?? {}).length === 1;
  const text = isAlone ? responseTextOf(response) : JSON.stringify(response.value ?? {});
  const result = { text, isError: response.get("error").exists, ...(attachments && { attachments }) };
  reader.answer(result, (call) => (id && call.id ? call.id === id : call.tool === tool));
}
