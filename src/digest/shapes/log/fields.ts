// Cuts a log line into fields, and finds which of them are its header. In
// `2026-03-01 12:00:01 WARN [pool-2] org.shop.Cart: slow query`, all before `slow` is the header.

import { Trouble } from "../../recognise/severity";
import { type Form, SLOT } from "../../survey/form";

/** Stands for the name of a month or a day, which varies as the numbers of a date do. */
export const DATE_NAME = "\x8d";

const MAX_FIELDS = 80;
/** A word with the comma, bar or space that ends it. */
const FIELD = /[^ ,|]+[,|]? ?|[,|] ?/g;
/** Any white space but a single blank. */
const ODD_SPACE = /\s{2,}|[^\S ]/g;
/** `Mar` or `Tue, Mar`, where a number follows. */
const DATE_NAMES = new RegExp(
  `\\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?= +${SLOT}|/${SLOT})`,
  "g",
);
const WORDY = /[A-Za-z\u00c0-\ufffd]/;

/** A form's pattern, cut at spaces, commas and bars. Each field keeps what ends it. */
export function splitFields(form: Form): string[] {
  const pattern = form.pattern().replace(DATE_NAMES, DATE_NAME).replace(ODD_SPACE, " ").trim();
  const fields = pattern.match(FIELD) ?? [];
  return fields.length > MAX_FIELDS ? [...fields.slice(0, MAX_FIELDS), "…"] : fields;
}

/** Whether a field has a letter, and so is more than numbers and marks. */
export function isWordy(field: string): boolean {
  return WORDY.test(field);
}

/** Counts the variables in a piece of a pattern. */
export function countSlots(text: string): number {
  return countOf(SLOT, text);
}

function countOf(character: string, text: string): number {
  let count = 0;
  for (let index = text.indexOf(character); index >= 0; index = text.indexOf(character, index + 1)) count++;
  return count;
}

/** How a log line starts, as counts of fields. */
interface LogHeader {
  /** The time and the ids, which say nothing about the kind of line. */
  readonly stamp: number;
  /** Those, and then the host, level, thread and logger. */
  readonly length: number;
  /** What is worth keeping when the rest goes: a level above the routine ones, and the logger's short name. */
  readonly label: string;
  readonly trouble: Trouble;
}

const NO_HEADER: LogHeader = { stamp: 0, length: 0, label: "", trouble: Trouble.none };
/** A time or a date near the start, a time in six digits after a date in six, or seconds since 1970 or since boot. */
const STAMP =
  /^(.{0,40}?)(?:\d\d:\d\d?:\d|\d{4}[-/.]\d\d[-/.]\d\d\b)|^\d{6} \d{6} |^(?:\d+ (?:\S+ ){3})?1\d{9}\b|^\[ *\d+\.\d+\]/;
/** Words or a comma before a date make it data, and no stamp: `built on 2026-03-01`, `17,2026-03-01`. */
const CONTENT = /\b[a-z]{2,} [A-Za-z]{2}|,\S|,$/;
/** A field that surely belongs to a header: a level in capitals, or a program with its process id (`sshd[412]: `). */
const SURE_FIELD = /^\W?(?:INFO|DEBUG|WARN|WARNING|ERROR|SEVERE|FATAL)\W*$|\[\x81\]: $/;
const SURE_FIELD_REACH = 11;
const PLAIN_WORD = /^[A-Z]?[a-z]+ $/;
/** A level, in any case and with any marks around it. The first group is a warning's, and the second a failure's. */
const LEVEL =
  /^\W?(?:info|debug|trace|notice|[idv]|(warn|warning|w)|(error|err|fatal|crit|critical|severe|alert|emerg|[ef]))\W*$/i;
/** In JSON and logfmt: the key of the message, the usual keys before it, and the key of the level with its value. */
const MESSAGE_KEY = /^"?(?:msg|message)"?[:=]/;
const HEADER_KEY =
  /^\{?"?@?(?:t|ts|time|timestamp|s|level|lvl|severity|c|component|logger|name|caller|source|id|pid|ctx|thread|host|hostname)"?[:=]/;
const LEVEL_VALUE = /^\{?"?(?:s|level|lvl|severity)"?[:=] ?"?([A-Za-z]+)/;
/** A logger's name, such as `org.shop.Cart `. */
const DOTTED_NAME = /^[a-z][\w$-]*(?:\.[\w$\x81-]+)+ $/;

/**
 * Finds the header of a line that starts with a time. It runs on through brackets, ids, a level and a logger, and
 * ends after a colon or before the first plain word. `host` is a word that nearly every line has after its stamp.
 */
export function findHeader(text: string, fields: readonly string[], host: string | undefined): LogHeader {
  if (text.startsWith("{") || text.includes(" msg=")) return findKeyedHeader(fields);
  const stamped = STAMP.exec(text);
  if (!stamped || CONTENT.test(stamped[1] ?? "")) return NO_HEADER;
  const lastWord = fields.findLastIndex(isWordy);
  const stamp = Math.max(0, fields.findIndex(isWordy));
  const sureField = findSureField(fields, stamp);
  let length = stamp;
  let openBrackets = 0;
  let level = "";
  let logger = "";
  for (; length < lastWord; length++) {
    const field = fields[length] ?? "";
    const isBracketed = openBrackets > 0 || field.startsWith("[");
    if (isBracketed) openBrackets += countOf("[", field) - countOf("]", field);
    const isHost = field === host || length < sureField;
    const trouble = rateLevel(field);
    if (!level && trouble) level = field;
    else if (isBracketed || isHost || trouble === Trouble.none) continue;
    else if (field.endsWith(": ") || (!logger && DOTTED_NAME.test(field))) logger = shortenLogger(field);
    else if (isWordy(field) && (level || logger || !isId(field))) break;
    const endsHeader = openBrackets <= 0 && length >= sureField && field.endsWith(": ");
    if (endsHeader) return makeHeader(stamp, length + 1, level, logger);
  }
  // A bracket that never closes was a part of the message.
  return openBrackets > 0 ? makeHeader(stamp, stamp, "", "") : makeHeader(stamp, length, level, logger);
}

/** `worker-7` is an id, but `retries=7` and `/v1/carts` are a part of the message. */
function isId(field: string): boolean {
  return field.includes(SLOT) && !/=|\/[^\x81]/.test(field);
}

/** JSON and logfmt name their message. What comes before it is a header, if it is only the usual keys. */
function findKeyedHeader(fields: readonly string[]): LogHeader {
  const length = fields.findIndex((field) => MESSAGE_KEY.test(field));
  const before = fields.slice(0, Math.max(0, length));
  const isUsual = (field: string) => HEADER_KEY.test(field) || !/[:=]/.test(field);
  if (length < 1 || !before.every(isUsual)) return NO_HEADER;
  const field = before.find((each) => LEVEL_VALUE.test(each)) ?? "";
  const trouble = rateLevel(LEVEL_VALUE.exec(field)?.[1] ?? "") ?? Trouble.none;
  return { stamp: 0, length, label: trouble === Trouble.none ? "" : field, trouble };
}

/** How bad a level such as `WARN` is, or `undefined` for a word that is no level. */
function rateLevel(word: string): Trouble | undefined {
  const match = LEVEL.exec(word);
  if (!match) return undefined;
  if (match[1]) return Trouble.warning;
  return match[2] ? Trouble.failure : Trouble.none;
}

/**
 * Finds the index of a field that surely belongs to the header, or -1. Only names and ids may come before it: in
 * `12:00:01 task ended with ERROR`, the message has already begun.
 */
function findSureField(fields: readonly string[], stamp: number): number {
  let plainWords = 0;
  for (let index = stamp; index < Math.min(fields.length, SURE_FIELD_REACH); index++) {
    const field = fields[index] as string;
    if (SURE_FIELD.test(field)) return index;
    if (field.endsWith(": ") || (PLAIN_WORD.test(field) && ++plainWords > 1)) break;
  }
  return -1;
}

function makeHeader(stamp: number, length: number, level: string, logger: string): LogHeader {
  return { stamp, length, label: level + logger, trouble: rateLevel(level) ?? Trouble.none };
}

/** `org.shop.cart.Checkout[412]:` is known by `Checkout:`. */
function shortenLogger(field: string): string {
  const name = field.replace(/\[.*\]/, "");
  if (name.includes(SLOT)) return "";
  return name.endsWith(": ") ? name.replace(/^[a-z].*\.(?=[A-Z])/, "") : name;
}
