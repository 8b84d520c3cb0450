// The `rewrite` operation: previews or applies one change wherever code has a shape.

import { relative } from "node:path";
import type { Context } from "../../../system/context";
import { clip } from "../../../text/clip";
import { PithError } from "../../../text/errors";
import { lineAt } from "../../../text/offsets";
import { pluralize } from "../../../text/words";
import { type ListingPaging, pageOf } from "../../page";
import { applyChanges, type EditResult } from "../apply";
import type { FileChange, MadeSplice } from "../change";
import { matchesOf } from "./ast-grep";
import { candidatesFor, type RewriteQuery } from "./candidates";
import { checkVariables, type FilledTemplate, keepingSemicolon, spliced } from "./fill";
import { withAllNamed } from "./leftover";
import { settle } from "./settle";

export interface RewriteRequest extends RewriteQuery, ListingPaging {
  readonly replacement: string;
  readonly apply?: boolean;
  readonly force?: boolean;
}

export interface Rewritten {
  readonly file: string;
  readonly line: number;
  readonly old: string;
  readonly new: string;
}

/** A match that stays as it is, because replacing it would lose code or change what the code means. */
export interface SkippedMatch {
  readonly file: string;
  readonly line: number;
  readonly reason: string;
}

export interface RewriteResult extends Omit<EditResult, "files"> {
  /** Places that change, on all pages. A match inside another counts with it. */
  readonly total: number;
  /** Those on this page of a preview, or all of them with `apply`. */
  readonly entries: readonly Rewritten[];
  readonly skipped: readonly SkippedMatch[];
  /** The `from` of the next page. */
  readonly next?: number;
}

const SKIPS_SHOWN = 10;

export async function rewrite(request: RewriteRequest, context: Context): Promise<RewriteResult> {
  const { pattern, replacement, apply, force } = request;
  if (apply && request.from)
    throw new PithError("usage", "--apply changes the matches of every page; leave out --from");
  checkVariables(pattern, replacement);
  const { sources, skipped: unfit } = candidatesFor(request, context);
  const rule = { pattern: withAllNamed(pattern), template: replacement };
  const matches = matchesOf(rule.pattern, sources, context.env);
  const changes: FileChange[] = [];
  const entries: Rewritten[] = [];
  const skipped: SkippedMatch[] = [];
  for (const before of sources) {
    const { path, text } = before;
    const file = relative(context.cwd, path);
    const found = matches.get(before)?.map((match) => keepingSemicolon(match, text, pattern, replacement));
    if (!found) continue;
    const settled = await settle(before, found, rule);
    for (const [{ start }, reason] of [...settled.skipped].sort(([a], [b]) => a.start - b.start))
      skipped.push({ file, line: lineAt(text, start), reason });
    const replacements = settled.replacements.filter((each) => each.text !== text.slice(each.start, each.end));
    if (replacements.length === 0) continue;
    const after = spliced({ start: 0, end: text.length }, replacements, (from, to) => text.slice(from, to)).text;
    changes.push({ path, before, after, splices: replacements.map(madeSplice) });
    let [line, offset] = [1, 0];
    for (const { start, end, text: written } of replacements) {
      line += text.slice(offset, start).split("\n").length - 1;
      offset = start;
      entries.push({ file, line, old: text.slice(start, end), new: written });
    }
  }

  const total = entries.length;
  const count = `${pluralize(total, "change")} in ${pluralize(changes.length, "file")}`;
  const none =
    matches.size > 0
      ? `no changes${skipped.length > 0 ? "" : ": every match is already so"}`
      : "no matches outside ignored files and unknown languages";
  const passed =
    (unfit.length > 0 ? `; minified or huge, so left out unless named: ${clip(unfit.join(", "), 200)}` : "") +
    wordSkipped(skipped);
  if (apply && total > 0) {
    const { files, ...result } = await applyChanges(changes, { force, notes: [count + passed] }, context);
    return { ...result, total, entries, skipped };
  }
  const head = `${total > 0 ? `${count}, not written until --apply` : none}${passed}`;
  const listing = { command: ["rewrite"], head, entries, word, headingOf: ({ file }: Rewritten) => file };
  const page = pageOf(listing, request, context);
  // The pattern and its replacement are long, and the caller has just typed them.
  const text = page.text.replace(/more: pith rewrite (--from .*\n)$/, "more: the same command with $1");
  return { ...page, text, skipped, status: total > 0 ? "previewed" : "unchanged", failures: [], diagnostics: [] };
}

function madeSplice({ start, end, text, marks }: FilledTemplate): MadeSplice {
  const copies = marks
    .filter(({ given }) => given)
    .map(({ start, end, origin }) => ({ span: [start, end] as const, origin: [origin.start, origin.end] as const }));
  return { span: [start, end], text, copies };
}

function wordSkipped(skipped: readonly SkippedMatch[]): string {
  if (skipped.length === 0) return "";
  const lines = skipped.slice(0, SKIPS_SHOWN).map(({ file, line, reason }) => `${file}:${line} skipped: ${reason}`);
  const rest = skipped.slice(SKIPS_SHOWN).map(({ file, line }) => `${file}:${line}`);
  const more = rest.length > 0 ? [`also skipped: ${clip(rest.join(", "), 400)}`] : [];
  return [`; ${pluralize(skipped.length, "place")} skipped`, ...lines, ...more].join("\n");
}

function word({ line, old, new: written }: Rewritten): string {
  const marked = (mark: string, text: string) => text.split(/\r?\n/).map((each) => mark + each);
  return [`${line}:`, ...marked("-", old), ...(written ? marked("+", written) : [])].join("\n");
}
