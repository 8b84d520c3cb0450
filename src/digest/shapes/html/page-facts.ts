// Words a web page: its title, its text from the top, its headings where the text is too long, and its links.

import { clip, clipAround } from "../../../text/clip";
import { groupBy, sumBy } from "../../../text/lists";
import { redact } from "../../../text/redact";
import { pluralize } from "../../../text/words";
import { type Fact, Rank, summaryFact } from "../../fact";
import { listWithin } from "../../records/row-text";
import type { Hints } from "../../shape";
import { parseHtml } from "./parse" with { load: "lazy" };
import type { HtmlBlock } from "./parse";

const WIDTH = 1500;
const BRIEF = 300;
/** The least that a block costs, which bounds how many are worth wording. */
const TOKENS_PER_BLOCK = 4;
/** Characters for the list of headings, for each token of the budget. */
const OUTLINE_SHARE = 0.9;
/** The same for the list of links. */
const LINKS_SHARE = 0.4;

const CHARACTERS_PER_TOKEN = 3.4;

const isHeading = ({ tag }: HtmlBlock) => /^h\d$/.test(tag);
/** A block that is mostly links. */
const isMenu = ({ text, linked }: HtmlBlock) => linked > text.trim().length * 0.7;

/** A block that holds the focus is worded wherever it stands. The others are worded while there is room. */
export function htmlFacts(html: string, lines: Fact["lines"], { budget, focus }: Hints): Fact[] {
  const { blocks, description } = parseHtml(html);
  const title = blocks.find(({ tag }) => tag === "title");
  const content = selectContent(blocks.filter(({ tag }) => tag !== "title"));

  const wanted = focus?.trim().toLowerCase();
  const texts = content.map(formatBlock);

  let room = budget * CHARACTERS_PER_TOKEN;
  const isLong = sumBy(texts, (text) => text.length + 1) > room;
  const headings = isLong ? listHeadings(content.filter(isHeading), budget * OUTLINE_SHARE) : "";
  const links = listLinks(content, budget * LINKS_SHARE);
  room -= headings.length + links.length;
  const body = content.flatMap((block, at): Fact | [] => {
    const text = texts[at] ?? "";
    const hit = wanted ? text.toLowerCase().indexOf(wanted) : -1;
    const fits = room > 0 && at < budget / TOKENS_PER_BLOCK;
    room -= Math.min(WIDTH, text.length) + 1;
    if (hit < 0 && !fits) return [];
    const span = [block.line, block.line] as const;
    if (hit < 0) return summaryFact(span, clip(text, WIDTH), Rank.routine);
    return summaryFact(span, clipAround(text, hit, BRIEF * 2), Rank.focus);
  });
  const titled = title ? `; title: ${clip(formatBlock(title), BRIEF)}` : "";
  const described = description ? clip(toOneLine(description), BRIEF) : "";
  return [
    summaryFact(lines, `HTML as text, ${pluralize(content.length, "block")}${titled}`),
    ...(described ? [summaryFact(lines, `description: ${described}`, Rank.notable)] : []),
    ...body,
    ...[headings, links].filter(Boolean).map((text) => summaryFact(lines, text, Rank.notable)),
  ];
}

/**
 * Narrows a page to its main part, then drops its chrome, then its menus. A step that would leave too little of the
 * text is skipped, since the page's labels must then be misleading.
 */
function selectContent(blocks: readonly HtmlBlock[]): readonly HtmlBlock[] {
  const size = (some: readonly HtmlBlock[]) => sumBy(some, ({ text }) => text.trim().length);
  const narrowed = (some: readonly HtmlBlock[], share: number, keeps: (block: HtmlBlock) => boolean) => {
    const kept = some.filter(keeps);
    return size(kept) > size(some) * share ? kept : some;
  };
  const main = narrowed(blocks, 0, ({ isMain }) => isMain);
  const bare = narrowed(main, 0, ({ isChrome, tag }) => !isChrome || tag === "h1");
  return narrowed(bare, 0.5, (block) => isHeading(block) || !isMenu(block));
}

/** A block as Markdown would write it, with credentials masked. Entities may have hidden them until now. */
function formatBlock(block: HtmlBlock): string {
  const { tag, text } = block;
  if (tag === "pre") return redact(text.replace(/^\n/, "").trimEnd());
  return (isHeading(block) ? `${"#".repeat(Number(tag[1]))} ` : tag === "li" ? "- " : "") + toOneLine(text);
}

const toOneLine = (text: string) => redact(text).replace(/\s+/g, " ").trim();

/**
 * `headings: 12: Install; 40: Usage`, each after its line in the source. The deepest levels are dropped first, so that
 * the list spans the whole page.
 */
function listHeadings(headings: readonly HtmlBlock[], width: number): string {
  const isOneLine = headings[0]?.line === headings.at(-1)?.line;
  const word = ({ line, text }: HtmlBlock) => `${isOneLine ? "" : `${line}: `}${clip(toOneLine(text), 100)}`;
  const levels = ["h6", "h4", "h3", "h2"].map((deepest) => headings.filter(({ tag }) => tag <= deepest));
  const fitting = levels.find((level) => level.length > 2 && level.map(word).join("; ").length <= width);
  const shown = fitting ?? levels.findLast((level) => level.length > 2) ?? headings;
  return shown.length > 0 ? `headings: ${listWithin(shown, width, word, "; ")}` : "";
}

/** `links: [plans](/plans) [docs](/docs)`, each address once. */
function listLinks(content: readonly HtmlBlock[], width: number): string {
  const all = content.flatMap(({ links }) => links).filter(({ href }) => !/^(?:#|javascript:|data:|$)/.test(href));
  const links = [...groupBy(all, ({ href }) => href).values()];
  const list = listWithin(
    links,
    width,
    ([{ text, href }]) => `[${clip(toOneLine(text), 60)}](${clip(toOneLine(href), BRIEF)})`,
    " ",
  );
  return links.length > 0 ? `links: ${list}` : "";
}
