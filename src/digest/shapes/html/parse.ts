import { attribute, type HtmlToken, tokensOf } from "./tokens";

/** A heading, a paragraph, an item, a row of a table or a piece of code. */
export interface HtmlBlock {
  readonly tag: string;
  readonly line: number;
  readonly isChrome: boolean;
  readonly isMain: boolean;
  text: string;
  /** How much of the text lies in links. */
  linked: number;
  readonly links: { readonly href: string; text: string }[];
}

interface Element extends Pick<HtmlBlock, "tag" | "isChrome" | "isMain"> {
  readonly name: string;
  readonly isHidden: boolean;
}

const BLOCK =
  /^(?:h[1-6r]|p|li|d[tdl]|tr|pre|title|div|section|article|main|aside|nav|header|footer|form|[uo]l|table|blockquote|body|caption|fig\w+|summary|details|dialog)$/;
/** Blocks that give their kind to all inside them. */
const KIND = /^(?:h[1-6]|li|tr|pre|title)$/;
/** Blocks that a paragraph inside them does not end. */
const ONE_LINE = /^(?:h[1-6]|tr)$/;
const VOID = /^(?:area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const HIDDEN = /^(?:svg|template|select|button|iframe)$/;
const CHROME = /^(?:nav|aside|footer|dialog|noscript)$/;
const CHROME_NAME =
  /(?:^| )(?:(?:site|page|top|main)[-_]?)?(?:nav|navbar|navigation|menu|sidebar|sphinxsidebar|footer|banner|contentinfo|breadcrumbs?|toc|cookies?(?:-\w+)?|headerlink)(?: |$)/i;
const ROOT: Element = { name: "", tag: "p", isChrome: false, isMain: false, isHidden: false };
const MAX_DEPTH = 200;

/** The text of a page in blocks, and what the page says about itself. */
export function parseHtml(html: string): { blocks: HtmlBlock[]; description: string | undefined } {
  const blocks: HtmlBlock[] = [];
  const open: Element[] = [];
  let block: HtmlBlock | undefined;
  let link: HtmlBlock["links"][number] | undefined;
  let description: string | undefined;
  for (const token of tokensOf(html)) {
    const { tag, isChrome, isMain, isHidden } = open.at(-1) ?? ROOT;
    if (token.kind === "text") {
      const isAnchorMark = link && ["#", "¶", "§"].includes(token.text);
      if (isHidden || isAnchorMark || (!block && token.text.trim() === "")) continue;
      block ??= { tag, isChrome, isMain, line: token.line, text: "", linked: 0, links: [] };
      if (block !== blocks.at(-1)) blocks.push(block);
      block.text += token.text;
      if (link?.text === "") block.links.push(link);
      if (link) [link.text, block.linked] = [link.text + token.text, block.linked + token.text.trim().length];
      continue;
    }
    const { name } = token;
    const staysInLine = ONE_LINE.test(tag) && (name === "p" || name === "div");
    if (BLOCK.test(name) && !staysInLine) block = undefined;
    if (token.kind === "close") {
      const at = open.findLastIndex((element) => element.name === name);
      if (at >= 0) open.length = at;
      if (name === "a") link = undefined;
      continue;
    }
    if (block && (name === "td" || name === "th")) block.text += " | ";
    if (block && (name === "br" || staysInLine)) block.text += "\n";
    if (name === "a") link = { href: attribute(token.attributes, "href") ?? "", text: "" };
    if (name === "meta" && attribute(token.attributes, "name") === "description")
      description = attribute(token.attributes, "content");
    // The end tag of an item, a row or a paragraph is optional.
    if (name === open.at(-1)?.name && /^(?:p|li|t[rdh]|d[td])$/.test(name)) open.pop();
    const isEmpty = VOID.test(name) || /["'\s]\/$/.test(token.attributes);
    if (!isEmpty && open.length < MAX_DEPTH) open.push(elementOf(token, open.at(-1) ?? ROOT));
  }
  return { blocks, description };
}

function elementOf({ name, attributes }: Extract<HtmlToken, { kind: "open" }>, parent: Element): Element {
  const labels = attributes && ["role", "id", "class"].map((key) => attribute(attributes, key) ?? "").join(" ");
  const opensMain = !parent.isMain && (name === "main" || labels.startsWith("main "));
  const isNamedChrome = name !== "body" && name !== "html" && CHROME_NAME.test(labels);
  const isChrome = CHROME.test(name) || isNamedChrome || (name === "header" && !parent.isMain);
  return {
    name,
    tag: KIND.test(name) ? name : parent.tag,
    isMain: parent.isMain || opensMain,
    isChrome: !opensMain && (parent.isChrome || isChrome),
    isHidden:
      parent.isHidden || HIDDEN.test(name) || (name === "a" && isChrome) || attribute(attributes, "hidden") === "",
  };
}
