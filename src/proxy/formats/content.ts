import type { Json } from "../../text/values";
import type { BodyEdit, RequestResult } from "../conversation";
import type { BodyCursor } from "./place";

/** How a provider spells the parts of a result. */
export interface PartForms {
  readonly textType: string;
  readonly image?: (png: string) => Json;
}

export const CACHE_MARKERS = ["cache_control", "prompt_cache_breakpoint"];

/** The texts of content that is a string or a list of parts. */
export function textsOf(content: BodyCursor): string[] {
  const texts = content.isList ? content.items.map((part) => part.get("text").text) : [content.text];
  return texts.filter((text) => text !== undefined);
}

/** A tool's result whose content is a string or a list of parts. Any other form is not understood, and left alone. */
export function resultIn(
  content: BodyCursor,
  { textType, image }: PartForms,
  isError = false,
): RequestResult | undefined {
  if (content.exists && !content.isList && content.text === undefined) return undefined;
  const parts = content.items.filter((part) => part.type === textType && part.get("text").text !== undefined);

  function replace(text: string, images: readonly Json[] = []): BodyEdit[] {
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

/** Providers refuse empty parts, so the last takes the text and the others go. It inherits their cache marker. */
function mergeParts(parts: readonly BodyCursor[], text: string): BodyEdit[] {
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
