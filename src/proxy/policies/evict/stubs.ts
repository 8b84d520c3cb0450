// What may leave the history by eviction, and the words that then give its address.

import { countTextLines } from "../../../text/offsets";
import { estimateTokens } from "../../../text/tokens";
import type { Json } from "../../../text/values";
import { pluralize } from "../../../text/words";
import type { RequestCall, RequestResult } from "../../conversation";
import { hasToolWord, holdsInstructions } from "../exempt-results";

/** Text that can leave the history, and what then stands in its place. */
export interface EvictableText {
  readonly original: string;
  readonly stubTokens: number;
  stub(handle: string): { readonly text: string } | { readonly input: Json; readonly note: string };
}

type AnsweredCall = Pick<RequestCall, "tool"> & { readonly result?: Pick<RequestResult, "text" | "isError"> };

/** Stands for any handle, since a stub is priced before its text is stored. */
const USUAL_HANDLE = "8d8335db68";
const WRITING_WORDS = ["edit", "multiedit", "editor", "write", "patch", "replace", "create"];
/** The fields of such a tool that hold a body: `content`, `old_string`, `new_str`, `file_text`, `patch`. */
const BODY_FIELD = /content|text|string|_str$|patch|input|source|diff/i;
/**
 * A line of a patch such as `*** Update File: src/a.ts`. These stay, so that the model still knows which files it
 * changed.
 */
const PATCHED_FILE = /^\*\*\* \w+ File: .*$/gm;

/** A result gives way to a line such as `[old result, 212 lines: pith get 8d8335db68]`. */
export function prepareResultStub(call: AnsweredCall, instructionTools?: readonly string[]): EvictableText | undefined {
  const { result } = call;
  if (!result || holdsInstructions(call, instructionTools)) return undefined;
  const stub = (handle: string) => ({ text: writeAddress(result.isError ? "error" : "result", result.text, handle) });
  return { original: result.text, stub, stubTokens: estimateTokens(stub(USUAL_HANDLE).text) };
}

/**
 * The bodies of an edit or a write make one artifact. Paths and flags stay. The bodies' fields go whole, and the
 * address goes below the result: a model that imitates the call then gets an error, where a marker would land in the
 * file.
 */
export function prepareInputStub(
  call: AnsweredCall & Pick<RequestCall, "input">,
  instructionTools?: readonly string[],
): EvictableText | undefined {
  const { tool, input } = call;
  if (!hasToolWord(tool, WRITING_WORDS) || /^todo|todos$/i.test(tool) || holdsInstructions(call, instructionTools))
    return undefined;
  const bodies: EditBody[] = [];
  const rest = withoutBodies(input, "input", bodies) ?? "";
  const [first] = bodies;
  if (!first) return undefined;
  const original = bodies.length === 1 ? first[1] : bodies.map(([field, text]) => `[${field}]\n${text}\n`).join("");
  const note = (handle: string) =>
    [writeAddress("text of this call", original, handle), ...(original.match(PATCHED_FILE) ?? [])].join("\n");
  const stub = (handle: string) => ({ input: rest, note: note(handle) });
  return { original, stub, stubTokens: estimateTokens(note(USUAL_HANDLE)) };
}

/**
 * What evicting a text saves. It is 0 unless the stub at least halves it: less is not worth the chance of a retrieval.
 */
export function evictableTokens(sentTokens: number, { stubTokens }: EvictableText): number {
  return sentTokens >= 2 * stubTokens ? sentTokens - stubTokens : 0;
}

function writeAddress(what: string, text: string, handle: string): string {
  return `[old ${what}, ${pluralize(countTextLines(text), "line")}: pith get ${handle}]`;
}

type EditBody = [field: string, text: string];

/** Moves the bodies in `value` to `bodies`, and gives what is left, if anything is. */
function withoutBodies(value: Json | undefined, field: string, bodies: EditBody[]): Json | undefined {
  if (typeof value === "string" && BODY_FIELD.test(field) && !/path/i.test(field)) {
    bodies.push([field, value]);
    return undefined;
  }
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value))
    return value.map((item) => withoutBodies(item, field, bodies)).filter((item) => item !== undefined);
  const entries = Object.entries(value).map(([key, item]) => [key, withoutBodies(item, key, bodies)] as const);
  return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
}
