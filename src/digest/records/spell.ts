import { clipAround } from "../../text/clip";
import { redact } from "../../text/redact";
import { formatCount, pluralize } from "../../text/words";
import { findTrouble } from "../recognise/severity";
import { prose } from "./roles";
import { isFields, membersOf, minified, type Value } from "./value";

/** A string that reads the same without its quotes. */
const PLAIN = /^"(?!(?:true|false|null|NaN|-?Infinity|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)"$|[[{])[^\s"\\,]+"$/i;

/** A value in its own spelling. A long one is masked first, then clipped around the focus or its trouble. */
export function spell(value: Value, width: number, focus?: string): string {
  const whole = redact(minified(value));
  const text = PLAIN.test(whole) ? whole.slice(1, -1) : whole;
  if (text.length <= width || /^[-+\d.eE]+$/.test(whole)) return text;
  const focused = focus ? text.toLowerCase().indexOf(focus.toLowerCase()) : -1;
  return clipAround(text, focused >= 0 ? focused : findTrouble(prose(text.slice(0, width * 3))).index, width);
}

/** Stands for a container whose members are told elsewhere. */
export function sizeOf(container: Value): string {
  const { length } = membersOf(container);
  return isFields(container) ? `{${pluralize(length, "key")}}` : `[${pluralize(length, "item")}]`;
}

/** As many items as fit the width, and the count of the others. */
export function listed<Item>(
  items: readonly Item[],
  width: number,
  word: (item: Item) => string,
  separator = ", ",
): string {
  const words: string[] = [];
  let room = width;
  for (const item of items) {
    const text = word(item);
    room -= text.length + separator.length;
    if (room < 0 && words.length > 0) break;
    words.push(text);
  }
  return [...words, ...(words.length < items.length ? [`+${formatCount(items.length - words.length)} more`] : [])].join(
    separator,
  );
}
