// Reads a web page into blocks of text, and marks which of them are its main part and which its chrome.

import { Parser } from "htmlparser2";
import { lineCounter } from "../../../text/offsets";

/** A heading, a paragraph, an item, a row of a table or a piece of code. */
export interface HtmlBlock {
  /** `h1` to `h6`, `li`, `tr`, `pre` or `title`. Anything else is a `p`. */
  readonly tag: string;
  readonly line: number;
  /** It is part of what surrounds the content, such as a menu, a footer or a cookie banner. */
  readonly isChrome: boolean;
  /** It lies in the element that the page marks as `main`. */
  readonly isMain: boolean;
  text: string;
  /** How many characters of the text lie in links. */
  linked: number;
  readonly links: HtmlLink[];
}

interface HtmlLink {
  readonly href: string;
  text: string;
}

/** What an element passes on to everything inside it. */
interface Inherited extends Pick<HtmlBlock, "tag" | "isChrome" | "isMain"> {
  readonly isHidden: boolean;
}

type Attributes = Readonly<Record<string, string | undefined>>;

const BLOCK =
  /^(?:h[1-6r]|p|li|d[tdl]|tr|pre|title|div|section|article|main|aside|nav|header|footer|form|[uo]l|table|blockquote|body|caption|fig\w+|summary|details|dialog)$/;
/** Blocks that give their tag to all inside them. */
const INHERITED_TAG = /^(?:h[1-6]|li|tr|pre|title)$/;
/** Blocks that a paragraph inside them does not end. */
const ONE_LINE = /^(?:h[1-6]|tr)$/;
const HIDDEN = /^(?:script|style|svg|template|select|button|iframe)$/;
const CHROME_ELEMENT = /^(?:nav|aside|footer|dialog|noscript)$/;
/** A role, id or class such as `site-nav` or `cookie-banner`. */
const CHROME_LABEL =
  /(?:^| )(?:(?:site|page|top|main)[-_]?)?(?:nav|navbar|navigation|menu|sidebar|footer|banner|contentinfo|breadcrumbs?|toc|cookies?(?:-\w+)?)(?: |$)/i;
/** The whole text of a heading's link to itself. */
const ANCHOR_MARK = /^[#¶§\ue000-\uf8ff]$/;
/** An entity such as `&#27;` can spell a control character, which no view may hold. */
const CONTROL_OR_HARD_SPACE = /(?![\n\t])[\p{Cc}\xa0]/gu;
const ROOT: Inherited = { tag: "p", isChrome: false, isMain: false, isHidden: false };
/** The parser's work on each tag grows with the number of elements that are open. */
const MAX_DEPTH = 500;

/** The text of a page in blocks, and its `<meta name="description">`. */
export function parseHtml(html: string): { blocks: HtmlBlock[]; description: string | undefined } {
  const page = new BlockCollector();
  const lineAt = lineCounter(html);
  // A page that never closes its tags is read in pieces, each of which starts again at the top level.
  for (let next = 0; next < html.length; ) {
    const start = next;
    next = html.length;
    const parser = new Parser({
      ontext: (text) => page.addText(text, lineAt(start + parser.startIndex + Math.max(0, text.search(/\S/)))),
      onclosetag: (name) => page.close(name),
      onopentag(name, attributes) {
        page.open(name, attributes);
        if (page.elements.length <= MAX_DEPTH) return;
        next = start + parser.endIndex + 1;
        parser.pause();
      },
    });
    parser.end(html.slice(start));
    page.endText();
    page.elements.length = 0;
  }
  return { blocks: page.blocks, description: page.description };
}

/** Gathers blocks from the parser's events. The parser closes every element that it opens. */
class BlockCollector {
  readonly blocks: HtmlBlock[] = [];
  /** The open elements, outermost first. */
  readonly elements: Inherited[] = [];
  description: string | undefined;
  #block: HtmlBlock | undefined;
  #link: HtmlLink | undefined;
  /** The cells of a row that were opened before its first text. All but the last are empty, and keep their columns. */
  #leadingCells = 0;
  /** The text since the last tag, which comes in pieces around each entity, and the line of its first word. */
  #text = "";
  #line: number | undefined;

  get #current(): Inherited {
    return this.elements.at(-1) ?? ROOT;
  }

  open(name: string, attributes: Attributes): void {
    this.endText();
    const isLineBreak = name === "br" || this.#staysInBlock(name);
    if (BLOCK.test(name) && !isLineBreak) this.#block = undefined;
    if (this.#block && isLineBreak) this.#block.text += "\n";
    if (name === "tr") this.#leadingCells = 0;
    if (name === "td" || name === "th") {
      if (this.#block) this.#block.text += " | ";
      else this.#leadingCells++;
    }
    if (name === "a") this.#link = { href: printable(attributes.href), text: "" };
    if (name === "meta" && attributes.name === "description") this.description = printable(attributes.content);
    this.elements.push(inherit(this.#current, name, attributes));
  }

  close(name: string): void {
    this.endText();
    if (BLOCK.test(name) && !this.#staysInBlock(name)) this.#block = undefined;
    if (name === "a") this.#link = undefined;
    if (name === "tr") this.#leadingCells = 0;
    this.elements.pop();
  }

  addText(text: string, line: number): void {
    if (this.#current.isHidden) return;
    this.#text += text;
    if (text.trim() !== "") this.#line ??= line;
  }

  /** Adds the text since the last tag to the open block, or starts a block with it. */
  endText(): void {
    const [text, line, link] = [printable(this.#text), this.#line, this.#link];
    this.#text = "";
    this.#line = undefined;
    if (text === "" || (link && ANCHOR_MARK.test(text))) return;
    if (!this.#block) {
      if (line === undefined) return;
      const { tag, isChrome, isMain } = this.#current;
      const emptyCells = " | ".repeat(Math.max(0, this.#leadingCells - 1));
      this.#block = { tag, isChrome, isMain, line, text: emptyCells, linked: 0, links: [] };
      this.#leadingCells = 0;
      this.blocks.push(this.#block);
    }
    this.#block.text += text;
    if (!link) return;
    if (link.text === "") this.#block.links.push(link);
    link.text += text;
    this.#block.linked += text.trim().length;
  }

  #staysInBlock(name: string): boolean {
    return ONE_LINE.test(this.#current.tag) && (name === "p" || name === "div");
  }
}

const printable = (text = "") => text.replace(CONTROL_OR_HARD_SPACE, " ");

function inherit(parent: Inherited, name: string, { role = "", id = "", ...others }: Attributes): Inherited {
  const opensMain = !parent.isMain && (name === "main" || role === "main");
  const hasChromeLabel = name !== "body" && name !== "html" && CHROME_LABEL.test(`${role} ${id} ${others.class ?? ""}`);
  const isChrome = CHROME_ELEMENT.test(name) || hasChromeLabel || (name === "header" && !parent.isMain);
  return {
    tag: INHERITED_TAG.test(name) ? name : parent.tag,
    isMain: parent.isMain || opensMain,
    isChrome: !opensMain && (parent.isChrome || isChrome),
    isHidden: parent.isHidden || HIDDEN.test(name) || (name === "a" && isChrome) || others.hidden === "",
  };
}
