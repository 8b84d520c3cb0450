import { clip, clipAround } from "../../../text/clip";
import { groupBy, sumBy } from "../../../text/lists";
import { redact } from "../../../text/redact";
import { pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { listWithin } from "../../records/row-text";
import type { Hints } from "../../shape";
import { type HtmlBlock, parseHtml } from "./parse";

const WIDTH = 1500;
const BRIEF = 300;
/** No budget has room for more blocks than it has tokens, over this. */
const TOKENS_PER_BLOCK = 4;
const OUTLINE_SHARE = 0.9;
const LINKS_SHARE = 0.4;

const isHeading = ({ tag }: HtmlBlock) => /^h\d$/.test(tag);
const isMenu = ({ text, linked }: HtmlBlock) => linked > text.trim().length * 0.7;

/** A page's title, its text from the top, its headings where the text is too long, and its links. */
export function htmlFacts(html: string, lines: Fact["lines"], { budget, focus }: Hints): Fact[] {
  const { blocks, description } = parseHtml(html);
  const title = blocks.find(({ tag }) => tag === "title");
  const content = selectContent(blocks.filter(({ tag }) => tag !== "title"));
  const said = (text: string, rank: Rank): Fact => ({ lines, wordings: [{ text, rank, shows: 0 }] });
  const wanted = focus?.trim().toLowerCase();
  const texts = content.map(formatBlock);

  let room = budget * 3.4;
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
    const wording =
      hit < 0
        ? { text: clip(text, WIDTH), rank: Rank.routine }
        : { text: clipAround(text, hit, BRIEF * 2), rank: Rank.focus };
    return { lines: [block.line, block.line], wordings: [{ ...wording, shows: 0 }] };
  });
  return [
    said(
      `HTML as text, ${pluralize(content.length, "block")}${title ? `; title: ${clip(formatBlock(title), BRIEF)}` : ""}`,
      Rank.summary,
    ),
    ...(description ? [said(`description: ${clip(toOneLine(description), BRIEF)}`, Rank.notable)] : []),
    ...body,
    ...[headings, links].filter(Boolean).map((text) => said(text, Rank.notable)),
  ];
}

/** The main part, less its chrome and menus. A step that would leave next to nothing is left out. */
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

function formatBlock(block: HtmlBlock): string {
  const { tag, text } = block;
  if (tag === "pre") return redact(text.replace(/^\n/, "").trimEnd());
  return (isHeading(block) ? `${"#".repeat(Number(tag[1]))} ` : tag === "li" ? "- " : "") + toOneLine(text);
}

const toOneLine = (text: string) => redact(text).replace(/\s+/g, " ").trim();

/** The deepest levels give way first, so that the outline spans the page. Each heading has its source line. */
function listHeadings(headings: readonly HtmlBlock[], width: number): string {
  const isOneLine = headings[0]?.line === headings.at(-1)?.line;
  const word = ({ line, text }: HtmlBlock) => `${isOneLine ? "" : `${line}: `}${clip(toOneLine(text), 100)}`;
  const levels = ["h6", "h4", "h3", "h2"].map((deepest) => headings.filter(({ tag }) => tag <= deepest));
  const fitting = levels.find((level) => level.length > 2 && level.map(word).join("; ").length <= width);
  const shown = fitting ?? levels.findLast((level) => level.length > 2) ?? headings;
  return shown.length > 0 ? `headings: ${listWithin(shown, width, word, "; ")}` : "";
}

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
