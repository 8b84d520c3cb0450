// The parts of a message in any provider's spelling: their text, their images and documents, and their cache markers.

import type { Attachment, Message } from "../../fold/history";
import type { JsonEdit } from "../../text/json-edits";
import type { Json } from "../../text/values";
import type { RequestResult } from "../conversation";
import { type BodyCursor, isJsonObject } from "./body-cursor";
import type { HistoryReader } from "./history-reader";

/** How a provider spells the parts of a result. */
export interface PartSpelling {
  readonly textType: string;
  readonly image?: (png: string) => Json;
}

const CACHE_MARKERS = ["cache_control", "prompt_cache_breakpoint"];

/** The texts of content that is a string or a list of parts. */
export function readTexts(content: BodyCursor): string[] {
  const texts = content.isList ? content.items.map((part) => part.get("text").text) : [content.text];
  return texts.filter((text) => text !== undefined);
}

/**
 * Reads a tool's result whose content is a string or a list of parts. Any other form is not understood, and left alone.
 */
export function readResult(
  content: BodyCursor,
  { textType, image }: PartSpelling,
  isError = false,
): RequestResult | undefined {
  if (content.exists && !content.isList && content.text === undefined) return undefined;
  const parts = content.items.filter((part) => part.type === textType && part.get("text").text !== undefined);

  function replace(text: string, images: readonly Json[] = []): JsonEdit[] {
    const { at } = content;
    const textPart = { type: textType, text };
    if (!content.isList) return [{ at, set: images.length > 0 ? [textPart, ...images] : text }];
    const additions = parts.length > 0 ? images : [textPart, ...images];
    return [...mergeParts(parts, text), ...additions.map((append) => ({ at, append }))];
  }

  return {
    text: content.text ?? parts.map((part) => part.get("text").text).join("\n"),
    isError,
    withText: (text) => replace(text),
    withImages: image && ((text, pngs) => replace(text, pngs.map(image))),
  };
}

/**
 * Puts one text in place of several parts. The last takes it, with any cache marker, and the others go: none may be
 * empty.
 */
function mergeParts(parts: readonly BodyCursor[], text: string): JsonEdit[] {
  const kept = parts.at(-1);
  if (!kept) return [];
  const markers = CACHE_MARKERS.flatMap((name) => {
    const marker = parts.findLast((part) => part.get(name).exists)?.get(name);
    return kept.get(name).become(marker?.value);
  });
  return [
    ...parts.slice(0, -1).flatMap((part) => part.become(undefined)),
    ...kept.get("text").become(text),
    ...markers,
  ];
}

interface MessageContent {
  readonly text: string;
  readonly attachments?: readonly Attachment[];
}

const DATA_URL = /^data:([^;,]+)[^,]*;base64,/;
/** Where a result can hold no image, pi and opencode send it in the user's role, after these words. */
const TOOL_MEDIA = /^(?:Attached (?:image\(s\)|media) from tool result|Tool result image):$/;

/** Reads a string or a list of parts for a fold. A part of an unknown kind is kept as its JSON. */
export function readContent(content: BodyCursor): MessageContent {
  if (!content.isList) return { text: content.text ?? (content.exists ? JSON.stringify(content.value) : "") };
  const parts = content.items.map(readContentPart);
  const attachments = parts.flatMap((part) => part.attachments ?? []);
  const text = parts.flatMap((part) => part.text || []).join("\n");
  return attachments.length > 0 ? { text, attachments } : { text };
}

export function readContentPart(part: BodyCursor): MessageContent {
  const { text } = part.get("text", "refusal");
  if (text !== undefined) return { text };
  const attachment = readAttachment(part);
  return attachment ? { text: "", attachments: [attachment] } : { text: JSON.stringify(withoutCacheMarkers(part)) };
}

/** Gives each part to the reader as a message of its own, since hosts put their notes beside the user's words. */
export function tellParts(reader: HistoryReader, speaker: Message["speaker"], content: BodyCursor): void {
  const parts = content.isList ? content.items.map(readContentPart) : [readContent(content)];
  const [first, ...rest] = parts;
  const isToolMedia =
    TOOL_MEDIA.test(first?.text ?? "") && reader.attach(rest.flatMap((part) => part.attachments ?? []));
  for (const part of isToolMedia ? rest.filter(({ text }) => text) : parts) reader.tell(speaker, part);
}

/** An image, a sound or a document, given as data or by its address. */
function readAttachment(part: BodyCursor): Attachment | undefined {
  // OpenAI and the gateways name the field after the part's type, as in `{ type: "video_url", video_url: { url } }`.
  const holder = part.get("source", "inlineData", "inline_data", "fileData", "file_data", "image_url", part.type ?? "");
  const fields = isJsonObject(holder.value) ? holder : part;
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

/** Copies a part for the made-up turn. A host moves its markers with each request, but the copy must stay the same. */
export function withoutCacheMarkers({ value }: BodyCursor): Json {
  if (!isJsonObject(value)) return value ?? null;
  return Object.fromEntries(Object.entries(value).filter(([key]) => !CACHE_MARKERS.includes(key)));
}

/** The last cache marker on the parts of these messages. The made-up turn inherits it, so no breakpoint is lost. */
export function findLastCacheMarker(messages: readonly BodyCursor[]): Record<string, Json> {
  for (const message of messages.toReversed()) {
    for (const part of message.get("content").items.reverse()) {
      const name = CACHE_MARKERS.find((each) => part.get(each).exists);
      if (name) return { [name]: part.get(name).value ?? null };
    }
  }
  return {};
}
