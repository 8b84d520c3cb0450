// Shortens a text to a width, and marks each cut with an ellipsis.

const isLowSurrogate = (code: number) => code >= 0xdc00 && code <= 0xdfff;

/** Like `slice`, but never between the halves of a character. */
export function sliceCharacters(text: string, start: number, end = text.length): string {
  const align = (index: number) => (isLowSurrogate(text.charCodeAt(index)) ? index - 1 : index);
  return text.slice(align(start), align(end));
}

/** Keeps the start of a text, and ends between words where one is near, so that no value reads as another. */
export function clip(text: string, width: number): string {
  if (text.length <= width) return text;
  const space = text.lastIndexOf(" ", width);
  return `${sliceCharacters(text, 0, space > width * 0.8 ? space : width)}…`;
}

/** Keeps both ends of a text. */
export function clipMiddle(text: string, width: number): string {
  if (text.length <= width) return text;
  const tail = Math.floor(width / 4);
  return clip(text, width - tail) + sliceCharacters(text, text.length - tail);
}

/** Keeps the part of a text around `index`. */
export function clipAround(text: string, index: number, width: number): string {
  if (text.length <= width || index < width * 0.6) return clip(text, width);
  const start = Math.min(Math.floor(index - width / 3), text.length - width);
  const space = text.indexOf(" ", start);
  return `…${clip(sliceCharacters(text, space >= 0 && space < index ? space + 1 : start), width)}`;
}
