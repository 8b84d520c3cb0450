/** Only `html` makes these, so a plain string can never reach the page as markup. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };
export type HtmlContent = Markup | string | number | false | undefined | readonly HtmlContent[];

const SPECIAL = /[&<>"']/g;
/** Control characters, and those that reorder the text around them so that one command reads as another. */
const UNSEEN = /(?![\t\n])[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu;

function asText(text: string): string {
  return text
    .replace(UNSEEN, (unseen) => `\\u${unseen.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .replace(SPECIAL, (special) => `&#${special.charCodeAt(0)};`);
}

function sourceOf(content: HtmlContent): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === "object") return content.map(sourceOf).join("");
  return content === false || content === undefined ? "" : asText(`${content}`);
}

/** A template whose values stay text, in elements and in quoted attributes. */
export function html(parts: TemplateStringsArray, ...values: HtmlContent[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n */g, "\n") + sourceOf(values[index])).join(""));
}
