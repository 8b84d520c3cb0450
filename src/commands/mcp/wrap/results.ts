// Replaces the large parts of a wrapped tool's result by views.

import { isDeepStrictEqual } from "node:util";
import { SMALL_BYTES } from "../../../digest/small";
import { attempt } from "../../../text/errors";
import { joinJsonArray, joinJsonObject, splitJsonArray, splitJsonObject } from "../../../text/json-edits";

type View = (text: string) => string | undefined;

/** Neighbouring blocks that are digested as one text. A block that is not text has no `text`. */
interface BlockGroup {
  readonly blocks: string[];
  readonly isOpen: boolean;
  text?: string;
}

export const textBlock = (text: string) => JSON.stringify({ type: "text", text });

/** A tool's result with views in place of its large parts, or the same text if it has none. */
export function digestResult(result: string, view: View): string {
  if (Buffer.byteLength(result) <= SMALL_BYTES) return result;
  const members = splitJsonObject(result);
  const original = splitJsonArray(members.content);
  const content = groupBlocks(original).flatMap(({ blocks, text }) => {
    const shown = text && view(text);
    return shown ? joinJsonObject({ ...splitJsonObject(blocks[0]), text: JSON.stringify(shown) }) : blocks;
  });

  // Some hosts show the structured part instead of the text, so a large one has to go: as a copy, or into the store.
  let { structuredContent } = members;
  if (structuredContent && isCopy(JSON.parse(structuredContent), JSON.parse(joinJsonArray(original)))) {
    if (!isDeepStrictEqual(content, original)) structuredContent = undefined;
  } else if (structuredContent) {
    const shown = view(structuredContent);
    if (shown) {
      content.push(textBlock(shown));
      structuredContent = undefined;
    }
  }
  return isDeepStrictEqual(content, original)
    ? result
    : joinJsonObject({ ...members, content: joinJsonArray(content), structuredContent });
}

/**
 * Joins neighbouring small text blocks, to be digested as one text. Servers often send a list as one block for each
 * item.
 */
function groupBlocks(blocks: readonly string[]): BlockGroup[] {
  const runs: BlockGroup[] = [];
  for (const block of blocks) {
    const { type, text, ...rest } = JSON.parse(block) ?? {};
    const isText = type === "text" && typeof text === "string";
    const isOpen = isText && Buffer.byteLength(text) <= SMALL_BYTES && Object.keys(rest).length === 0;
    const last = runs.at(-1);
    if (isOpen && last?.isOpen) {
      last.blocks.push(block);
      last.text += `\n${text}`;
    } else runs.push({ blocks: [block], isOpen, text: isText ? text : undefined });
  }
  return runs;
}

/** Whether the structured part, or its only member, says just what the blocks say. */
function isCopy(structured: unknown, blocks: readonly ({ text?: string } | null)[]): boolean {
  const members = Object.values(structured ?? {});
  const texts = blocks.map((block) => block?.text);
  const values = texts.map((text) => attempt(() => JSON.parse(text ?? "")));
  return [structured, ...(members.length === 1 ? members : [])].some((part) =>
    [blocks, texts, values, ...texts, ...values].some((said) => isDeepStrictEqual(part, said)),
  );
}
