import type { Context } from "../../system/context";
import { type ListingPage, pageOf } from "../page";
import { marks, tally, type Use, usesOf } from "./refs";
import type { GraphRequest } from "./request";
import { subjectOf } from "./subject";

export interface CallersResult extends ListingPage<Use> {
  readonly kind: "callers";
}

export async function callers({ target, ...paging }: GraphRequest, context: Context): Promise<CallersResult> {
  const subject = await subjectOf("callers", target, context);
  const entries = await usesOf(subject, true);
  const head = `${subject.title}: ${tally(entries, "call")}${subject.unsearched}${entries.length === 0 ? "; pith graph refs lists other uses" : ""}`;
  const word = (use: Use) => `${use.line}${marks(subject, use)}: ${use.source}`;
  const headingOf = ({ file, within }: Use) =>
    within ? `${file}#${within.name} ${within.firstLine}-${within.lastLine}` : file;
  const listing = { command: ["graph", "callers", target], head, entries, word, headingOf };
  return { kind: "callers", ...pageOf(listing, paging, context) };
}
