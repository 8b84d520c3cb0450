import { SLOT } from "../survey/form";
import { DATE_NAME, isWordy, type Template } from "./templates";

/** How a log line starts, as counts of fields. */
export interface Header {
  /** The time and the ids, which say nothing about the kind of line. */
  readonly stamp: number;
  /** Those, and then the host, level, thread and logger. */
  readonly length: number;
  /** The fields that are worth keeping when the rest goes: a level above the routine ones, and the logger's name. */
  readonly label: string;
}

export type HeaderOf = (template: Template) => Header;

const NO_HEADER: Header = { stamp: 0, length: 0, label: "" };
const STAMPED = /^.{0,40}\d\d:\d\d:\d\d|^\W?(?:\d{4}[-/]\d\d[-/]\d\d|\d{5,}(?:\.\d+)?\]? )|^\[ *\d+\.\d+\]/;
const ROUTINE_LEVEL = /^\W?(?:info|debug|trace|notice|[IDV])\W*$/i;
const ALARM_LEVEL = /^\W?(?:warn|warning|error|err|fatal|crit|critical|severe|alert|emerg|[WEF])\W*$/i;
const DOTTED_NAME = /^[a-z][\w$-]*(?:\.[\w$\uffff-]+)+ $/;
const MIN_TEMPLATES_FOR_HOST = 5;

/** Finds headers in the templates of one log, which together show whether a word is the host's name. */
export function headerFinder(templates: readonly Template[]): HeaderOf {
  const words = templates.map(({ members }) => members[0].fields.find(isWordy));
  const candidate = words[words.length >> 1];
  const sharing = words.filter((word) => word === candidate).length;
  const host = sharing >= Math.max(MIN_TEMPLATES_FOR_HOST, templates.length * 0.8) ? candidate : undefined;
  return ({ members: [{ form, fields }] }) => (STAMPED.test(form.text) ? headerOf(fields, host) : NO_HEADER);
}

function headerOf(fields: readonly string[], host: string | undefined): Header {
  const lastWord = fields.findLastIndex(isWordy);
  const stamp = Math.max(0, fields.findIndex(isWordy));
  let [length, depth, level, logger] = [stamp, 0, "", ""];
  for (; length < lastWord; length++) {
    const field = fields[length] ?? "";
    const isBracketed = depth > 0 || field.startsWith("[");
    depth += field.split("[").length - field.split("]").length;
    if (ALARM_LEVEL.test(field)) level = field;
    else if (isBracketed || ROUTINE_LEVEL.test(field) || field === host) continue;
    else if (field.endsWith(": ")) return { stamp, length: length + 1, label: level + shortName(field) };
    else if (DOTTED_NAME.test(field) && !logger) logger = shortName(field);
    else if (isWordy(field) && !(field.includes(SLOT) && !field.includes("=") && !level && !logger)) break;
  }
  return depth > 0 ? { stamp, length: stamp, label: "" } : { stamp, length, label: level + logger };
}

/** `org.shop.cart.Checkout[412]:` is known by `Checkout:`. */
function shortName(field: string): string {
  const name = field.replace(/\[.*\]/, "").replace(/^.*\.(?=[^.]{4})/, "");
  return name.includes(SLOT) || name.includes(DATE_NAME) ? "" : name;
}
