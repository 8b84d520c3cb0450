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
export function fieldsOf(form: Form): string[] {
  const pattern = form.pattern().replace(DATE_NAMES, DATE_NAME).replace(ODD_SPACE, " ").trim();
  const fields = pattern.match(FIELD) ?? [];
  return fields.length > MAX_FIELDS ? [...fields.slice(0, MAX_FIELDS), "…"] : fields;
}

export function isWordy(field: string): boolean {
  return WORDY.test(field);
}

export function slotCount(text: string): number {
  let count = 0;
  for (let index = text.indexOf(SLOT); index >= 0; index = text.indexOf(SLOT, index + 1)) count++;
  return count;
}
