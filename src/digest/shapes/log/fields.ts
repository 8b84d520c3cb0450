import { Trouble } from "../../recognise/severity";
import { type Form, SLOT } from "../../survey/form";

/** Stands for the name of a month or a day, which varies as the numbers of a date do. */
export const DATE_NAME = "\x8d";

const MAX_FIELDS = 80;
const FIELD = /[^ ,|]+[,|]? ?|[,|] ?/g;
/** Any white space but a single blank. */
const ODD_SPACE = /\s{2,}|[^\S ]/g;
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

export function isWordy(field: string): boolean {
  return WORDY.test(field);
}

export function countSlots(text: string): number {
  let count = 0;
  for (let index = text.indexOf(SLOT); index >= 0; index = text.indexOf(SLOT, index + 1)) count++;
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
/** A date after these is data, as in a sentence or a row of CSV. */
const CONTENT = /\b[a-z]{2,} [A-Za-z]{2}|,\S|,$/;
/** What surely ends or belongs to a header: a level in capitals, or a program with its process id. */
const SURE_FIELD = /^\W?(?:INFO|DEBUG|WARN|WARNING|ERROR|SEVERE|FATAL)\W*$|\[\x81\]: $/;
const SURE_FIELD_REACH = 11;
/** A level, in any case and with any marks around it. The first group is a warning's, and the second a failure's. */
const LEVEL =
  /^\W?(?:info|debug|trace|notice|[idv]|(warn|warning|w)|(error|err|fatal|crit|critical|severe|alert|emerg|[ef]))\W*$/i;
const MESSAGE_KEY = /^"?(?:msg|message)"?[:=]/;
const HEADER_KEY =
  /^\{?"?@?(?:t|ts|time|timestamp|s|level|lvl|severity|c|component|logger|name|caller|source|id|pid|ctx|thread|host|hostname)"?[:=]/;
const LEVEL_VALUE = /^\{?"?(?:s|level|lvl|severity)"?[:=] ?"?([A-Za-z]+)/;
const DOTTED_NAME = /^[a-z][\w$-]*(?:\.[\w$\x81-]+)+ $/;

/** `host` is a word that nearly every line of this log has after its stamp. */
export function findHeader(text: string, fields: readonly string[], host: string | undefined): LogHeader {
  if (text.startsWith("{") || text.includes(" msg=")) return findKeyedHeader(fields);
  const stamped = STAMP.exec(text);
  if (!stamped || CONTENT.test(stamped[1] ?? "")) return NO_HEADER;
  const lastWord = fields.findLastIndex(isWordy);
  const stamp = Math.max(0, fields.findIndex(isWordy));
  const landmark = findSureField(fields, stamp);
  let length = stamp;
  let depth = 0;
  let level = "";
  let logger = "";
  for (; length < lastWord; length++) {
    const field = fields[length] ?? "";
    const isBracketed = depth > 0 || field.startsWith("[");
    if (isBracketed) depth += field.split("[").length - field.split("]").length;
    const isHost = field === host || length < landmark;
    const trouble = rateLevel(field);
    if (!level && trouble) level = field;
    else if (isBracketed || isHost || trouble === Trouble.none) continue;
    else if (field.endsWith(": ") || (!logger && DOTTED_NAME.test(field))) logger = shortenLogger(field);
    else if (isWordy(field) && (!field.includes(SLOT) || /=|\/[^\x81]/.test(field) || level || logger)) break;
    if (depth <= 0 && length >= landmark && field.endsWith(": ")) return makeHeader(stamp, length + 1, level, logger);
  }
  return depth > 0 ? makeHeader(stamp, stamp, "", "") : makeHeader(stamp, length, level, logger);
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

/** `undefined` for a word that is no level. */
function rateLevel(word: string): Trouble | undefined {
  const match = LEVEL.exec(word);
  if (!match) return undefined;
  return match[1] ? Trouble.warning : match[2] ? Trouble.failure : Trouble.none;
}

/** Before a landmark come only names and ids: two words in lower case are already the message. */
function findSureField(fields: readonly string[], stamp: number): number {
  const start = fields.slice(0, SURE_FIELD_REACH);
  const index = start.findIndex((field) => SURE_FIELD.test(field));
  const before = start.slice(stamp, Math.max(stamp, index));
  const isMessage =
    before.filter((field) => /^[A-Z]?[a-z]+ $/.test(field)).length > 1 || before.some((field) => field.endsWith(": "));
  return isMessage ? -1 : index;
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
