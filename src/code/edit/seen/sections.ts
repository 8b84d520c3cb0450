// Decides whether lines still stand in the symbol or section where they were read. Equal text under another head means
// something else: `debug: false` under `prod:` is not the line that stood under `staging:`.
//
// Three things say where lines are: their owners (the symbols that enclose them), their heads (the lines that they are
// indented under), and their labels (a line such as `name: web` that tells one block from its like).

import { distance } from "fastest-levenshtein";
import type { LineRange } from "../../../text/ranges";
import { splitLines } from "../../excerpt";
import { type CodeSymbol, type ParsedFile, qualifiedName } from "../../parse/symbol";
import { hasLine, type LineMap, type LineMapper, listLines } from "./line-map";

/** Some lines of one text of a file. */
export interface TextLines {
  readonly text: string;
  readonly lines: LineRange;
}

export interface ParsedLines extends TextLines {
  /** Absent where pith has no grammar for the file. */
  readonly parsed?: ParsedFile;
}

/** In these, the items of a list have no name and so are no symbols. Only their heads tell them apart. */
const NESTED_DATA = /^(?:yaml|json)$/;
/** Such as `staging: {`, `"prod" => [` or `dev = {`. */
const KEY_HEAD = /^["']?[\w.-]+["']?\s*(?::|=>?)\s*[{[]$/;
/** Such as `staging:`, `[prod`, `server dev {`, `Host build`, `- name: web` or `<profile id="a">`. */
const NAMING_HEAD = /^\[|[:{[]$|^\w+ \S+$|\b(?:name|id|key)["']?\s*[:=]/i;
/** Such as `[staging]` or `[[servers]]`. */
const BRACKET_HEAD = /^\s*\[\[?[^\],]+\]\]?\s*(?:[#;].*)?$/;

/** A line that names the block that it stands in, such as `name: web`, `"id": 3,` or `<id>prod</id>`. */
const NAME_LINE = /^\s*(?:- +)?(?:["']?(?:name|id|key)["']?\s*[:=]\s*[^\s{[(]|<(?:name|id|key|artifactId)>)/i;
/** A head that picks one case of several, such as `get("/prod", () => {`, `case PROD:` or a shell's `prod)`. */
const CASE_HEAD = /(["'`]).+\1.*(?:[{:]|\bdo|\bthen)$|^(?:case|when) |^[\w|*-]+\)$/;
/** What divides lines that have no indent: YAML's `---`, a `[[table]]`, a Dockerfile's stage. */
const DIVIDER = /^(?:---|\[.*\]\s*$|FROM )/;

/** False if the lines have passed to another symbol or section. A symbol that was only renamed is the same. */
export function isSameSection(was: ParsedLines, now: ParsedLines, mapLines: LineMapper): boolean {
  const getMap = () => mapLines(was.text, now.text);
  const keepsHeads = (kind?: RegExp) => hasSameHeads(was, now, getMap, kind);
  if (was.text === now.text) return true;
  if (hasOtherLabel(was, now)) return false;
  if (!was.parsed || !now.parsed || NESTED_DATA.test(now.parsed.language)) return keepsHeads();

  const hasOldNeighbour = keepsNeighbour(was, now, getMap());
  // In a file that has been broken since, the grammar's idea of where a symbol ends is a guess.
  if (now.parsed.isPartial && !was.parsed.isPartial) return hasOldNeighbour || keepsHeads();
  // So it is in one that the grammar never read whole, as with much C. There, both kinds of evidence must agree.
  if (now.parsed.isPartial && hasOldNeighbour && keepsHeads()) return true;
  const [before, after] = [findEnclosingSymbols(was), findEnclosingSymbols(now)];
  // Lines that are still indented under the names of all their owners have not left them, whatever lies around.
  const heads = findHeads(was).map(({ line }) => line);
  const isUnderOwners = before.every(({ nameLine }) => heads.includes(nameLine) || hasLine(was.lines, nameLine));
  if (hasOldNeighbour && heads.length > 0 && isUnderOwners && keepsHeads()) return true;
  const isKept = (owner: CodeSymbol, depth: number) => {
    const successor = after[depth];
    return successor && (ownName(owner, before) === ownName(successor, after) || isRenamed(was, owner, now, successor));
  };
  return before.length === after.length && before.every(isKept) && keepsHeads(KEY_HEAD);
}

/**
 * Whether the lines have left one labelled block for another: they were beside `name: web`, and are now beside `name:
 * worker`. If `web` is gone from the file and `worker` is new to it, the block was renamed, and is the same.
 */
function hasOtherLabel(was: TextLines, now: TextLines): boolean {
  const [old, fresh] = [findLabels(was), findLabels(now)];
  const [lost, gained] = [old.filter((each) => !fresh.includes(each)), fresh.filter((each) => !old.includes(each))];
  if (lost.length === 0 || gained.length === 0) return false;
  const count = ({ text }: TextLines, label: string) =>
    splitLines(text).filter((line) => toLabel(line) === label).length;
  const growth = (label: string) => count(now, label) - count(was, label);
  return gained.some((label) => growth(label) <= 0) || lost.every((label) => growth(label) >= 0);
}

/** A line without its indent, list mark and trailing comma, which may change while the label stays. */
const toLabel = (line: string) => line.replace(/^\s*(?:- +)?|,?\s*$/g, "");

/** Lists the labels of the blocks around a place: a head such as `case PROD:`, or a line inside such as `"id": 3`. */
function findLabels(place: TextLines): string[] {
  const all = splitLines(place.text);
  const lineAt = (line: number) => all[line - 1] ?? "";
  const depthAt = (line: number) => lineAt(line).search(/(?!- )\S/);
  const heads = findHeads(place).map(({ line }) => line);
  const names = [place.lines.first, ...heads].flatMap((inside) => {
    const depth = depthAt(inside);
    const opensBlock = (line: number) =>
      DIVIDER.test(lineAt(line)) || (/\S/.test(lineAt(line)) && lineAt(line).search(/\S/) < depth);
    let [first, last] = [inside, inside];
    while (first > 1 && !opensBlock(first)) first--;
    while (last < all.length && !opensBlock(last + 1)) last++;
    if (lineAt(first).startsWith("FROM ")) return first;
    // A YAML document may have its name further in, as under `metadata`.
    const isDocument = depth === 0 && [first, last + 1].some((line) => lineAt(line).startsWith("---"));
    const isName = (line: number) => NAME_LINE.test(lineAt(line)) && (isDocument || depthAt(line) === depth);
    return listLines({ first, last })
      .filter(isName)
      .slice(0, isDocument ? 1 : undefined);
  });
  return [...names, ...heads.filter((line) => CASE_HEAD.test(lineAt(line).trim()))].map((line) =>
    toLabel(lineAt(line)),
  );
}

/** Lists the symbols that the lines are a part of, outermost first. One that lies wholly within them does not count. */
export function findEnclosingSymbols({ parsed, lines }: ParsedLines): CodeSymbol[] {
  return (parsed?.symbols ?? []).filter(({ firstLine, lastLine }) => {
    const isWithin = hasLine(lines, firstLine) && hasLine(lines, lastLine);
    return !isWithin && firstLine <= lines.last && lines.first <= lastLine;
  });
}

/**
 * A symbol's name within its chain. The outermost keeps its owners, as Go's `Cart.Total` does, since nothing encloses
 * it.
 */
const ownName = (symbol: CodeSymbol, chain: readonly CodeSymbol[]) =>
  symbol === chain[0] ? qualifiedName(symbol) : symbol.name;

/**
 * Whether `successor` is `owner` under a new name: `total` has gone, `sum` is new, it follows the same symbol, and most
 * lines of the body are the same. This never holds for a key or a table, whose name is its meaning.
 */
function isRenamed(was: ParsedLines, owner: CodeSymbol, now: ParsedLines, successor: CodeSymbol): boolean {
  const has = ({ parsed }: ParsedLines, symbol: CodeSymbol) =>
    parsed?.symbols.some((each) => qualifiedName(each) === qualifiedName(symbol));
  if (/^(?:key|table|block|rule)$/.test(owner.kind) || has(now, owner) || has(was, successor)) return false;
  const neighbour = ({ parsed }: ParsedLines, { depth, firstLine }: CodeSymbol) =>
    parsed?.symbols.findLast((each) => each.depth === depth && each.lastLine < firstLine)?.name;
  const body = ({ text }: TextLines, { nameLine, lastLine }: CodeSymbol) =>
    splitLines(text).slice(nameLine, lastLine).filter(hasWordCharacter);
  const [old, fresh] = [body(was, owner), new Set(body(now, successor))];
  const kept = old.filter((line) => fresh.has(line)).length;
  return neighbour(was, owner) === neighbour(now, successor) && 2 * kept > Math.max(old.length, fresh.size);
}

/** Whether a line has a letter or a digit. One that has none, such as `});`, is no evidence of anything. */
export const hasWordCharacter = (line: string) => /[\p{L}\p{N}]/u.test(line);

/** Whether a line with words that was beside the target has come along with it. */
function keepsNeighbour(was: TextLines, now: TextLines, { runs, before }: LineMap): boolean {
  const own = runs.filter((run) => listLines(run, was.lines).some((line) => hasLine(now.lines, line + run.shift)));
  return own.some((run) =>
    listLines(run).some((line) => !hasLine(was.lines, line) && hasWordCharacter(before[line] ?? "")),
  );
}

interface Head {
  /** Without arguments or comments. */
  readonly text: string;
  readonly line: number;
}

/**
 * Compares the heads above two places: those that match `kind`, or all. A head that names nothing may be revised in
 * place, as from `- uses: tool@v3` to `- uses: tool@v4`. One like `staging:` must be equal.
 */
function hasSameHeads(was: TextLines, now: TextLines, getMap: () => LineMap, kind = /^/): boolean {
  const [old = [], fresh = []] = [was, now].map((place) => findHeads(place).filter(({ text }) => kind.test(text)));
  const isRevised = (head: Head, successor: Head) => {
    const { before, after, countBefore } = getMap();
    const isInPlace = before[head.line - 1] === after[successor.line - 1];
    const isNew = countBefore(after[successor.line]) === 0 && !after.includes(before[head.line] ?? "");
    return (
      isInPlace && isNew && !NAMING_HEAD.test(head.text) && distance(head.text, successor.text) < head.text.length / 2
    );
  };
  const isKept = (head: Head, successor?: Head) =>
    successor && (head.text === successor.text || isRevised(head, successor));
  return old.length === fresh.length && old.every((head, depth) => isKept(head, fresh[depth]));
}

/** Lists the lines that a place is indented under, innermost first, and then the `[section]` above them. */
function findHeads({ text, lines }: TextLines): Head[] {
  const all = splitLines(text).map((line) => line.trimEnd());
  const isFilled = (line: string) => /^\s*(?!#|;|\/\/)\S/.test(line);
  // A YAML list may stand at the depth of its key.
  const measureDepth = (line: string) => line.search(/\S/) + (/^\s*- /.test(line) ? 0.5 : 0);
  const own = all.slice(lines.first - 1, lines.last);
  const first = own.find(isFilled) ?? own.find(Boolean) ?? "";
  if (BRACKET_HEAD.test(first) && measureDepth(first) === 0) return [];
  const heads: Head[] = [];
  // What closes a block stands at the depth of its head, and belongs to it.
  let depth = measureDepth(first) + (/^\s*(?:[\]}]|<\/)/.test(first) ? 0.25 : 0);
  for (const [index, line] of [...all.slice(0, lines.first - 1).entries()].reverse()) {
    if (line.startsWith("[") && BRACKET_HEAD.test(line))
      return [...heads, { text: line.slice(0, line.indexOf("]")), line: index + 1 }];
    // A brace on a line of its own leaves the name to the line above.
    if (!isFilled(line) || !hasWordCharacter(line) || measureDepth(line) >= depth) continue;
    depth = measureDepth(line);
    heads.push({ text: line.trim().replace(/(?<=\w)\(.*|\s+(?:#|\/\/).*/, ""), line: index + 1 });
  }
  return heads;
}
