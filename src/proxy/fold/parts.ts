// The parts of a message in any provider's spelling: their text, their images and documents, and their cache markers.

import type { Attachment, Message } from "../../fold/history";
import type { Json } from "../../text/values";
import { CACHE_MARKERS } from "../formats/content";
import { type BodyCursor, isObject } from "../formats/place";
import type { HistoryReader } from "./translation";

export interface MessageContent {
  readonly text: string;
  readonly attachments?: readonly Attachment[];
}

const DATA_URL = /^data:([^;,]+)[^,]*;base64,/;
/** Where a result can hold no image, pi and opencode send it in the user's role, after these words. */
const TOOL_MEDIA = /^(?:Attached (?:image\(s\)|media) from tool result|Tool result image):$/;

/** Content that is a string or a list of parts. A part of an unknown kind is kept as its JSON. */
export function contentOf(content: BodyCursor): MessageContent {
  if (!content.isList) return { text: content.text ?? (content.exists ? JSON.stringify(content.value) : "") };
  const parts = content.items.map(partOf);
  const attachments = parts.flatMap((part) => part.attachments ?? []);
  const text = parts.flatMap((part) => part.text || []).join("\n");
  return attachments.length > 0 ? { text, attachments } : { text };
}

export function partOf(part: BodyCursor): MessageContent {
  const { text } = part.get("text", "refusal");
  if (text !== undefined) return { text };
  const attachment = attachmentIn(part);
  return attachment ? { text: "", attachments: [attachment] } : { text: JSON.stringify(unmarked(part)) };
}

/** Each part is a message of its own, since hosts put their notes beside the user's words. */
export function tellParts(reader: HistoryReader, speaker: Message["speaker"], content: BodyCursor): void {
  const parts = content.isList ? content.items.map(partOf) : [contentOf(content)];
  const [first, ...rest] = parts;
  const isToolMedia =
    TOOL_MEDIA.test(first?.text ?? "") && reader.attach(rest.flatMap((part) => part.attachments ?? []));
  for (const part of isToolMedia ? rest.filter(({ text }) => text) : parts) reader.tell(speaker, part);
}

function attachmentIn(part: BodyCursor): Attachment | undefined {
  // OpenAI and the gateways name the field after the part's type, as in `{ type: "video_url", video_url: { url } }`.
  const holder = part.get("source", "inlineData", "inline_data", "fileData", "file_data", "image_url", part.type ?? "");
  const fields = isObject(holder.value) ? holder : part;
  const audioType = part.type === "input_audio" ? `audio/${fields.get("format").text ?? "wav"}` : undefined;
  const mediaType = fields.get("media_type", "mimeType", "mime_type").text ?? audioType;
  const data = fields.get("data").text;
  if (mediaType && data !== undefined)
    return { mediaType, data: fields.type === "text" ? Buffer.from(data).toString("base64") : data };

  const address = fields.get("url", "image_url", "file_data", "file_url", "fileUri", "file_uri", "file_id").text;
  if (address === undefined) return undefined;
  const [head, type] = DATA_URL.exec(address) ?? [];
  return head && type
    ? { mediaType: type, data: address.slice(head.length) }
    : { mediaType: "text/uri-list", data: address };
}

/** A copy for the made-up turn. A host moves its markers, and the copy must stay the same. */
export function unmarked({ value }: BodyCursor): Json {
  if (!isObject(value)) return value ?? null;
  return Object.fromEntries(Object.entries(value).filter(([key]) => !CACHE_MARKERS.includes(key)));
}

/** The last cache marker on the parts of these messages. The made-up turn inherits it, so no breakpoint is lost. */
export function lastMarkerIn(messages: readonly BodyCursor[]): Record<string, Json> {
  for (const message of messages.toReversed()) {
    for (const part of message.get("content").items.reverse()) {
      const name = CACHE_MARKERS.find((each) => part.get(each).exists);
      if (name) return { [name]: part.get(name).value ?? null };
    }
  }
  return {};
}
