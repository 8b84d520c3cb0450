// Words a call, a path or any text as one short, masked line.

import { clip, clipMiddle } from "../../text/clip";
import { redact } from "../../text/redact";
import { type Action, touchedFiles } from "../actions";
import { stringFields, textField } from "../tools";

const TARGET_FIELDS = ["description", "pattern", "query", "url", "skill", "name", "subject", "title", "target"];
const SECRET_FIELD = /pass(?:word|wd|phrase)|secret|token|credential|auth|(?:api|access|private)_?key/i;
const HERE_DOCUMENT = /(?<!<)<<-? ?['"]?(\w+)/;

/**
 * Shortens a path inside `folder` to the rest. Any other stays absolute, and one whose folder is unknown begins with a
 * dot.
 */
export function shownPath(path: string, folder: string | undefined): string {
  if (folder && /^\w(?!:)/.test(path)) return `./${path}`;
  return folder && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/** Makes one masked line of at most `width` characters. It masks before it cuts, so that no part of a key shows. */
export function oneLine(text: string, width: number): string {
  return clip(
    redact(text.slice(0, width + 4000))
      .replace(/\s+/g, " ")
      .trim(),
    width,
  );
}

/**
 * Words what a call was about, such as `Bash, npm test`. No host spells a call so, and the model will not imitate it.
 */
export function describeAction(action: Action, folder: string | undefined, width: number): string {
  const { call, line } = action;
  const files = touchedFiles(action).map((path) => shownPath(path, folder));
  const fields = () =>
    Array.from(stringFields(call.input), ([field, text]) =>
      SECRET_FIELD.test(field) ? field : `${field}: ${text.slice(0, 4000)}`,
    );
  const words = line?.includes("<<") ? withoutHereDocuments(line) : line;
  const target = files.join(", ") || (words ?? textField(call.input, ...TARGET_FIELDS) ?? fields().join(", "));
  const short = folder ? withoutFolder(target, folder) : target;
  const whole = short ? `${call.tool}, ${short}` : call.tool;
  return whole.length > 4000 ? oneLine(whole, width) : clipMiddle(oneLine(whole, 4000), width);
}

/** Shortens the paths inside a folder. The folder by itself, as a command's argument, stays. */
function withoutFolder(text: string, folder: string): string {
  const [first = "", ...rest] = text.replaceAll(`cd ${folder} && `, "").split(`${folder}/`);
  return first + rest.map((part) => (/^[\w.]/.test(part) ? part : `${folder}/${part}`)).join("");
}

/**
 * Cuts each here-document to its first line, which is a commit's subject. The rest would hide the commands after it.
 */
function withoutHereDocuments(line: string): string {
  const kept: string[] = [];
  let open: { end: string; isFirst: boolean } | undefined;
  for (const each of line.split("\n")) {
    if (!open) {
      kept.push(each);
      const [, end] = HERE_DOCUMENT.exec(each) ?? [];
      if (end) open = { end, isFirst: true };
    } else if (each.trim() === open.end) open = undefined;
    else if (open.isFirst) {
      kept.push(`${oneLine(each, 60)} …`);
      open.isFirst = false;
    }
  }
  return kept.join("\n");
}
