// Turns bytes into text and back. A byte order mark decides the encoding, then the caller, and otherwise it is UTF-8.

import { attempt } from "./errors";
import { memoize } from "./memoize";

const MARKS: Record<string, string> = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/** The encoding that the bytes' own mark names, if they start with one. */
export function markedEncoding(bytes: Buffer): string | undefined {
  return MARKS[bytes.toString("hex", 0, 3)] ?? MARKS[bytes.toString("hex", 0, 2)];
}

/** The standard name of an encoding, as `windows-1252` for `latin1`, if Node knows it. */
export const encodingNamed = (label: string) => attempt(() => new TextDecoder(label).encoding);

/** A decoder for a stream that starts with `head`. It keeps a mark, as U+FEFF. */
export function createDecoder(head: Buffer, encoding = "utf-8") {
  return new TextDecoder(markedEncoding(head) ?? encoding, { ignoreBOM: true });
}

/** The text without its mark. A byte that the encoding does not have becomes U+FFFD. */
export function decodeText(bytes: Buffer, encoding?: string): string {
  const decoder = createDecoder(bytes, encoding);
  // Unless it streams, Node takes Windows-1252 for Latin-1 and loses the euro sign. UTF-8 is faster in one piece.
  const text = decoder.decode(bytes, { stream: decoder.encoding !== "utf-8" }) + decoder.decode();
  return text.replace(/^\ufeff/, "");
}

/**
 * Encodes a text, and leaves out what the encoding cannot hold. So a caller first checks that the bytes decode alike.
 */
export function encodeText(text: string, encoding: string): Buffer {
  if (encoding === "utf-8") return Buffer.from(text);
  if (encoding === "utf-16le") return Buffer.from(text, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  const codes = codesByCharacter(encoding);
  return Buffer.from(
    text.replace(/\P{ASCII}/gu, (character) => codes.get(character) ?? ""),
    "latin1",
  );
}

/** Node only decodes the older encodings, so this decodes each code of one or two bytes and turns the table around. */
const codesByCharacter = memoize((encoding) => {
  const decoder = createDecoder(Buffer.of(), encoding);
  const codes = new Map<string, string>();
  const learn = (...bytes: number[]) => {
    const character = decoder.decode(Buffer.from(bytes), { stream: true }) + decoder.decode();
    const isCode = character !== "" && !character.includes("\ufffd");
    if (isCode && !codes.has(character)) codes.set(character, String.fromCharCode(...bytes));
    return isCode;
  };
  for (let first = 0x80; first <= 0xff; first++) {
    if (!learn(first)) for (let second = 0x40; second <= 0xff; second++) learn(first, second);
  }
  return codes;
});
