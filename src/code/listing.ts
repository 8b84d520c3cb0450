// Pages a list of results, such as a symbol's callers, under a head and with the command that shows the rest.

import type { Context } from "../system/context";
import { loadSettings } from "../system/settings";
import { PithError } from "../text/errors";
import { pageItems } from "../text/page";
import { redact } from "../text/redact";
import { formatCount, pluralize, shellQuote } from "../text/words";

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

/** Shows as many whole entries as fit the budget, from the one that `from` names, with credentials masked. */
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
  const rest = listing.entries.slice(from - 1);
  let lastHeading: string | undefined;
  const { text, shown } = pageItems(rest, {
    budget: budget ?? loadSettings(context.env, context.cwd).settings.budget,
    head: `${redact(listing.head)}\n`,
    print(entry) {
      const heading = listing.headingOf?.(entry);
      const above = heading && heading !== lastHeading ? `${heading}\n` : "";
      lastHeading = heading;
      return `${redact(above + listing.word(entry))}\n`;
    },
    footer: (count) => footer(from + count),
  });
  const entries = rest.slice(0, shown);
  return shown < rest.length ? { entries, total, next: from + shown, text } : { entries, total, text };
}
