// Quick estimates of tokens. A whole history is sized at every step, also inside hosts, so no text is read in full.

import { sumBy } from "../text/lists";
import type { Attachment, Call, Message, Turn } from "./history";
import { stringFields } from "./tools";

const CHARACTERS_PER_TOKEN = 3.7;
const SAMPLES = 16;
/** The role and the brackets of a block. */
const FRAME_TOKENS = 12;
/** Providers scale an image down to about this, so its bytes say little of its price. */
const IMAGE_TOKENS = 1500;
/** A page of a document is about 50 KB of base64, and 2,000 tokens. */
const DOCUMENT_BYTES_PER_TOKEN = 25;

/** Estimates a text's tokens from its length and a few of its characters. A Chinese one, say, is a token by itself. */
export function textTokens(text: string): number {
  let wide = 0;
  for (let at = 0; at < SAMPLES; at++) if (text.charCodeAt(Math.floor((at * text.length) / SAMPLES)) > 0x2e7f) wide++;
  return Math.ceil((text.length * (wide + (SAMPLES - wide) / CHARACTERS_PER_TOKEN)) / SAMPLES);
}

function attachmentTokens({ mediaType, data }: Attachment): number {
  return Math.max(IMAGE_TOKENS, mediaType.startsWith("image/") ? 0 : data.length / DOCUMENT_BYTES_PER_TOKEN);
}

export function blockTokens({ text, attachments = [] }: Pick<Message, "text" | "attachments">): number {
  return FRAME_TOKENS + textTokens(text) + sumBy(attachments, attachmentTokens);
}

function callTokens({ input, result }: Call): number {
  const written = sumBy([...stringFields(input)], ([, text]) => textTokens(text));
  return FRAME_TOKENS + written + (result ? blockTokens(result) : 0);
}

/** Estimates a turn's tokens, without its reasoning. */
export function turnTokens({ said, calls, after }: Turn): number {
  return textTokens(said) + sumBy(calls, callTokens) + sumBy(after, blockTokens);
}
