// Turns a file's changed text into bytes, so that every byte that the change does not touch stays as it was, even in a
// file that is not valid UTF-8. There, U+FFFD in the text stands for the bytes that could not be read.

import { encodeText } from "../../../text/decode";
import { PithError } from "../../../text/errors";
import { decodeSource, type Source } from "../../source";
import type { AppliedSplice, FileChange } from "../change";

type Form = Pick<Source, "encoding" | "hasMark" | "hasOnlyCr">;

const UNREADABLE = /\ufffd/g;
const WORD = /[\w\P{ASCII}]+/gu;
const NOT_ASCII = /\P{ASCII}/u;
const NAME_IT = "give the file's encoding, as in --encoding windows-1252";

/** The bytes that the file had when it was read. */
export const encodeOriginal = (source: Source) => source.inexactBytes ?? encodeWhole(source.text, source);

/** Encodes the new text as the file was encoded, or a new file in `encoding`. It refuses text that this cannot hold. */
export function encodeChange(change: FileChange & { after: string }, encoding = "utf-8"): Buffer {
  const { before, after } = change;
  const form: Form = before ?? { encoding, hasMark: encoding.startsWith("utf-16") || undefined };
  const unfit = [...new Set(after.match(/\P{ASCII}/gu))].find((character) => !canHold(character, form.encoding));
  if (before?.inexactBytes && before.encoding !== "utf-8") {
    throw refuse(`not all of it would stay the same in ${before.encoding}; check the encoding`);
  }
  if (unfit)
    throw refuse(`${form.encoding.toUpperCase()} cannot hold ${JSON.stringify(unfit)}; write that as an escape`);
  if (!before?.inexactBytes) return encodeWhole(after, form);

  const kept = carryUnreadableBytes(before, before.inexactBytes, change);
  const parts = [encodeWhole("", form)];
  let offset = 0;
  for (const piece of after.split(UNREADABLE)) {
    offset += piece.length;
    parts.push(encodeWhole(piece, { ...form, hasMark: undefined }), kept.get(offset++) ?? Buffer.of());
  }
  const bytes = Buffer.concat(parts);
  // Stray bytes that the change brings together could form a character.
  if (decodeSource(bytes).text !== decodeSource(encodeWhole(after, form)).text) {
    throw refuse(`it is not UTF-8, and this would change how its other bytes read; ${NAME_IT}`);
  }
  return bytes;
}

function encodeWhole(text: string, { encoding, hasMark, hasOnlyCr }: Form): Buffer {
  return encodeText((hasMark ? "\ufeff" : "") + (hasOnlyCr ? text.replace(/\r?\n/g, "\r") : text), encoding);
}

function canHold(character: string, encoding: string): boolean {
  return decodeSource(encodeText(` ${character}`, encoding), encoding).text === ` ${character}`;
}

/**
 * Finds the bytes behind each U+FFFD of the new text, by offset. Inserted text must be ASCII, since the file's true
 * encoding is unknown. The exception is a word that it carries over from the text that it replaces, as a rewrite's
 * captures do: `caf\ufffd` keeps its last byte.
 */
function carryUnreadableBytes(before: Source, bytes: Buffer, { after = "", splices }: FileChange): Map<number, Buffer> {
  const unreadable = findUnreadableBytes(before, bytes);
  const kept = new Map<number, Buffer>();
  const carry = (from: number, to: number, length: number) => {
    for (const { index } of before.text.slice(from, from + length).matchAll(UNREADABLE)) {
      kept.set(to + index, unreadable.get(from + index) as Buffer);
    }
  };
  const bytesOfWord = ({ 0: word, index }: RegExpExecArray, start: number) =>
    [...word.matchAll(UNREADABLE)].map((each) => unreadable.get(start + index + each.index)?.toString("hex")).join();
  let [passed, written] = [0, 0];
  for (const splice of splices ?? [{ span: [0, before.text.length] as const, text: after }]) {
    const { span, text } = splice;
    carry(passed, written, span[0] - passed);
    written += span[0] - passed;
    const replaced = findNonAsciiWords(before.text.slice(...span));
    const origins = traceCopiedWords(splice, before.text);
    for (const { 0: word, index } of findNonAsciiWords(text)) {
      const named = replaced.filter(([each]) => each === word);
      const copied = named.find((each) => span[0] + each.index === origins.get(index));
      const alike = copied ? [copied] : named;
      if (!alike[0] || new Set(alike.map((each) => bytesOfWord(each, span[0]))).size > 1) {
        throw refuse(`it is not UTF-8, and ${JSON.stringify(word)} is not ASCII; ${NAME_IT}`);
      }
      carry(span[0] + alike[0].index, written + index, word.length);
    }
    [passed, written] = [span[1], written + text.length];
  }
  carry(passed, written, before.text.length - passed);
  return kept;
}

/**
 * Maps each copied word that is not ASCII, by its offset in the splice, to where it stood. Different bytes can read
 * alike.
 */
function traceCopiedWords({ text, copies = [] }: AppliedSplice, before: string): Map<number, number> {
  const origins = new Map<number, number>();
  for (const { span, origin } of copies) {
    const words = findNonAsciiWords(text.slice(...span));
    for (const [rank, { index }] of findNonAsciiWords(before.slice(...origin)).entries()) {
      const copy = words[rank];
      if (copy) origins.set(span[0] + copy.index, origin[0] + index);
    }
  }
  return origins;
}

const findNonAsciiWords = (text: string) => [...text.matchAll(WORD)].filter(([word]) => NOT_ASCII.test(word));

/**
 * Finds the bytes behind each U+FFFD, by offset in the text. One stands for up to three: a character that breaks off.
 */
function findUnreadableBytes({ text, hasMark }: Source, bytes: Buffer): Map<number, Buffer> {
  const found = new Map<number, Buffer>();
  let [passed, position] = [0, hasMark ? 3 : 0];
  for (const { index } of text.matchAll(UNREADABLE)) {
    const start = position + Buffer.byteLength(text.slice(passed, index));
    const length = [3, 2].find((each) => bytes.toString("utf8", start, start + each) === "\ufffd") ?? 1;
    [passed, position] = [index + 1, start + length];
    found.set(index, bytes.subarray(start, position));
  }
  return found;
}

const refuse = (cause: string) => new PithError("refused", cause);
