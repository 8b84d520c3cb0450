// Words symbols as the rows of an outline: `12-20 function total(items)` with a signature, or `method add:3-5 clear:7`
// without.

import { clip } from "../../text/clip";
import { formatRanges } from "../../text/ranges";
import { redact } from "../../text/redact";
import type { CodeSymbol } from "../parse/symbol";

/** One line of an outline. */
export interface OutlineRow {
  readonly text: string;
  readonly symbols: readonly CodeSymbol[];
}

const NAME_WIDTH = 120;
const SIGNATURE_WIDTH = 200;
const NAMES_IN_A_ROW = 12;

export const formatSymbolLines = ({ firstLine, lastLine }: Pick<CodeSymbol, "firstLine" | "lastLine">) =>
  formatRanges([{ first: firstLine, last: lastLine }]);

/** Gives a symbol's signature on one line, with credentials masked. */
export function formatSignature(text: string, { signature: [start, end] }: CodeSymbol): string {
  const flat = redact(text.slice(start, Math.min(end, start + 20 * SIGNATURE_WIDTH)))
    .replace(/\s+/g, " ")
    .replace(/(?<=[(<[]) |,? (?=[)\]])| ?=>? ?$/g, "");
  return clip(flat.trim(), SIGNATURE_WIDTH);
}

/**
 * Yields the rows. Symbols less deep than `signedDepth` get their signatures, and other neighbours of one kind share a
 * row.
 */
export function* makeOutlineRows(
  text: string,
  symbols: readonly CodeSymbol[],
  signedDepth: number,
): Generator<OutlineRow> {
  let open: { text: string; symbols: CodeSymbol[]; head?: string } | undefined;
  for (const [index, symbol] of symbols.entries()) {
    const { kind, depth, owners } = symbol;
    const indent = " ".repeat(depth);
    const name = clip(redact(symbol.name).replace(/\s+/g, " "), NAME_WIDTH);
    const owner = owners.slice(depth).join(".");
    const head = `${indent}${kind}${owner && ` (${owner})`}`;
    const entry = ` ${name}:${formatSymbolLines(symbol)}`;
    const isLeaf = (symbols[index + 1]?.depth ?? 0) <= depth;
    if (isLeaf && open?.head === head && open.symbols.length < NAMES_IN_A_ROW) {
      open.text += entry;
      open.symbols.push(symbol);
      continue;
    }
    if (open) yield ended(open);
    if (depth < signedDepth) {
      const words = completeSignature(symbol, name, owner, formatSignature(text, symbol));
      open = { text: `${indent}${formatSymbolLines(symbol)} ${words}`, symbols: [symbol] };
    } else open = { text: head + entry, symbols: [symbol], head };
  }
  if (open) yield ended(open);
}

const ended = ({ text, symbols }: OutlineRow): OutlineRow => ({ text: `${text}\n`, symbols });

/** Puts the kind, the owner and the name before a signature, where it does not say them itself. */
function completeSignature({ kind }: CodeSymbol, name: string, owner: string, signature: string): string {
  const words = [
    !signature.split(" ").some((word) => word.length > 3 && kind.startsWith(word)) && kind,
    !signature.includes(owner) && `(${owner})`,
    !signature.includes(name) && name,
    signature,
  ];
  return words.filter(Boolean).join(" ");
}
