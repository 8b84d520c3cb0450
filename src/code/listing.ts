import type { Context } from "../system/context";
import { loadSettings } from "../system/settings";
import { clip } from "../text/clip";
import { PithError } from "../text/errors";
import { redact } from "../text/redact";
import { formatCount, pluralize, shellQuote } from "../text/words";
import { costOf } from "./excerpt";

export interface ListingPaging {
  readonly budget?: number;
  /** The first entry to show, counting from 1. */
  readonly from?: number;
}

export interface PagedListing<Entry> {
  /** The words after `pith` that ask for it. */
  readonly command: readonly (string | undefined)[];
  readonly head: string;
  readonly entries: readonly Entry[];
  /** Called only for the entries that may be shown. The text has no final newline. */
  word(entry: Entry): string;
  /** Stands above each run of entries that share it. */
  headingOf?(entry: Entry): string;
}

export interface ListingPage<Entry> {
  /** Those on this page. */
  readonly entries: readonly Entry[];
  readonly total: number;
  /** The `from` of the next page, if there is one. */
  readonly next?: number;
  readonly text: string;
}

/** As many whole entries as fit the budget, with credentials masked, and the command that shows more. */
export function pageListing<Entry>(
  listing: PagedListing<Entry>,
  { budget, from = 1 }: ListingPaging,
  context: Context,
): ListingPage<Entry> {
  const total = listing.entries.length;
  if (from > Math.max(1, total)) {
    throw new PithError(
      "not-found",
      `--from ${from} is past the end: there are ${pluralize(total, "entry", "entries")}`,
    );
  }
  const command = listing.command.flatMap((word) => (word ? shellQuote(word) : [])).join(" ");
  const footer = (next: number) =>
    `[${formatCount(total - next + 1)} more: pith ${command} --from ${next}${budget ? ` --budget ${budget}` : ""}]\n`;
  let text = `${redact(listing.head)}\n`;
  let room = (budget ?? loadSettings(context.env, context.cwd).settings.budget) - costOf(text + footer(from)) - 2;
  let lastHeading: string | undefined;
  const entries: Entry[] = [];
  for (const entry of listing.entries.slice(from - 1)) {
    const heading = listing.headingOf?.(entry);
    let block = redact(`${heading && heading !== lastHeading ? `${heading}\n` : ""}${listing.word(entry)}`);
    if (entries.length > 0 && costOf(`${block}\n`) > room) break;
    // The first is cut to fit, so that paging always moves on.
    while (block.length > 40 && costOf(`${block}\n`) > room) block = clip(block, Math.floor(block.length * 0.8));
    text += `${block}\n`;
    room -= costOf(`${block}\n`);
    lastHeading = heading;
    entries.push(entry);
  }
  const next = from + entries.length;
  return next > total ? { entries, total, text } : { entries, total, next, text: text + footer(next) };
}
