// The record's own lines, and the quoting that keeps any other text from passing for one.

import { stripEscapes } from "../../text/escapes";
import { redact } from "../../text/redact";

const MARK = "[fold]";
/** Matches the label `[fold]`, also with spaces or characters of no width in it, which do not hide it from a model. */
const LOOKALIKE = /\[([\s\p{Cf}]{0,9}f\p{Cf}*o\p{Cf}*l\p{Cf}*d[\s\p{Cf}]{0,9})\]/giu;

export const holdsLabel = (text: string) => stripEscapes(text).search(LOOKALIKE) >= 0;

/** Spoils any label in a text, and changes nothing else. */
export const disarm = (text: string) => text.replace(LOOKALIKE, "[$1\\]");

/** Makes the text of a tool, a host or the model fit for a record: masked as in a view, and with no label in it. */
export const quote = (text: string) => disarm(redact(stripEscapes(text))).trimEnd();

/** A label, and the text that it stands over. The label may hold a path or a command, so it is quoted too. */
export function labelled(label: string, text?: string): string {
  const line = `${MARK} ${disarm(label).replace(/\s+/g, " ")}`;
  return text ? `${line}\n${text}` : line;
}

/** A label over one line for each item. With no items there is no label either. */
export function listed(label: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [labelled(label, items.map((item) => `- ${disarm(item)}`).join("\n"))];
}
