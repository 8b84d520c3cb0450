// Turns a text into images and a caption, where that costs the model clearly fewer tokens. It is loaded only when
// needed.

import { stripEscapes } from "../../../text/escapes";
import { sumBy } from "../../../text/lists";
import { estimateTokens } from "../../../text/tokens";
import { pluralize } from "../../../text/words";
import { drawPage, type ImagePage, layOutPages } from "./pages";
import { findImageTariff } from "./tariffs";

export interface Picture {
  /** What goes with the images: how to read them, the address and the identifiers. */
  readonly text: string;
  readonly pngs: readonly string[];
  readonly handle: string;
  /** The cost of the text and the images together. */
  readonly tokens: number;
}

const MOST_CHARACTERS = 200_000;
const UNDRAWABLE = /[^ -~\t\n]/gu;
const MOST_UNDRAWABLE_SHARE = 0.01;
/** An image is harder to read than text, so a small saving is not worth it. */
const MOST_SHARE_OF_COST = 0.7;

/** `store` is called only if there is to be a picture, and returns the text's handle. */
export function drawPicture(
  original: string,
  { model, mostImages, store }: { model: string; mostImages: number; store(): string },
): Picture | { declined: string } {
  const plan = planPicture(original, model, mostImages);
  if ("declined" in plan) return plan;
  const handle = store();
  return { ...plan.costWith(handle), handle, pngs: plan.pages.map(drawPage) };
}

interface PicturePlan {
  readonly pages: readonly ImagePage[];
  costWith(handle: string): Pick<Picture, "text" | "tokens">;
}

/** Lays a picture out and prices it, without drawing it. */
export function planPicture(original: string, model: string, mostImages: number): PicturePlan | { declined: string } {
  const tariff = findImageTariff(model);
  if (!tariff) return { declined: "no-formula" };
  if (original.length > MOST_CHARACTERS) return { declined: "too-long" };

  const plain = stripEscapes(original).replaceAll("\r\n", "\n");
  if ((plain.match(UNDRAWABLE)?.length ?? 0) > MOST_UNDRAWABLE_SHARE * plain.length) {
    return { declined: "not-ascii" };
  }
  const pages = layOutPages(plain, tariff);
  if (pages.length > mostImages) return { declined: "too-many-images" };

  const identifiers = listIdentifiers(plain);
  const imageTokens = sumBy(pages, ({ width, height }) => tariff.tokens(width, height));
  const costWith = (handle: string) => {
    const text = writeCaption(pages.length, handle, identifiers);
    return { text, tokens: imageTokens + Math.ceil(estimateTokens(text)) };
  };
  if (costWith("").tokens >= MOST_SHARE_OF_COST * estimateTokens(plain)) {
    return { declined: "saves-too-little" };
  }
  return { pages, costWith };
}

function writeCaption(images: number, handle: string, identifiers: readonly string[]): string {
  const head =
    `[pith: this result is drawn in ${pluralize(images, "image")}. ¶ ends a line, → is a tab, ■ is any other character outside ASCII. ` +
    `Before you quote or edit from it, get the exact text: pith get ${handle}]`;
  return identifiers.length > 0 ? `${head}\nIts identifiers, exactly and in order: ${identifiers.join(" ")}` : head;
}

/** Times are not listed: a log has one on each line, and they would cost most of the saving. */
const TIME = /\b(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?/g;
const WORD = /[^ \t\n"'`()<>[\]{},;|]+/g;
const UNGUESSABLE = [
  /^(?=.{5}).*\d/, // an id, a version, a long number
  /\b[a-f]{7,}\b/i, // a hash that has no digit, by chance
  /(?:[a-z][A-Z].{0,2}){3}/, // the same in base64
  /\w:?\/{1,3}[\w.@]/, // a path or URL
  /[^ -~]/, // not in the font
];

/**
 * The words that a model would misread in an image without noticing, such as `9f3ac1e` or `src/a.ts`. Each once, in
 * order.
 */
export function listIdentifiers(text: string): string[] {
  const words = new Set(text.replace(TIME, " ").match(WORD));
  const exact = [...words].filter((word) => UNGUESSABLE.some((pattern) => pattern.test(word)));
  return [...new Set(exact.map((word) => word.replace(/(?<=\w)[.:]$/, "")))];
}
