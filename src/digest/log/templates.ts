import { type Form, SLOT } from "../survey/form";
import { type Trouble, troubleOf } from "../trouble";

/** Stands for the name of a month or a day, which varies as the numbers of a date do. */
export const DATE_NAME = "\ufffe";

/** A form, cut at spaces and commas. Each field keeps what ends it. */
export interface Member {
  readonly form: Form;
  readonly fields: readonly string[];
}

/** Forms that are one kind of line: they differ only where a name or a path varies. */
export interface Template {
  /** The commonest first. */
  readonly members: readonly [Member, ...Member[]];
  readonly count: number;
  readonly firstLine: number;
  readonly lastLine: number;
  readonly trouble: Trouble;
}

/** Fewer alternatives than this are more likely different events, such as `opened` and `closed`. */
const MIN_ALTERNATIVES = 4;
const MANY_ALTERNATIVES = 12;
const MAX_FIELDS = 80;

const FIELD = /[^ ,]*, ?|[^ ,]+ ?/g;
const DATE_NAMES = new RegExp(
  `\\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?= +${SLOT}|/${SLOT})`,
  "g",
);
const WORDY = /[A-Za-z\u00c0-\ufffd]/;

export function isWordy(field: string): boolean {
  return WORDY.test(field);
}

export function templatesOf(forms: readonly Form[]): Template[] {
  const members = forms.map((form) => ({ form, fields: fieldsOf(form), trouble: troubleOf(form.text) }));
  return [...groupBy(members, ({ fields, trouble }) => fields.length * 4 + trouble).values()]
    .flatMap((alike) => partition(alike).map((group) => toTemplate(group, alike[0].trouble)))
    .sort((a, b) => a.firstLine - b.firstLine);
}

export function toTemplate(group: readonly [Member, ...Member[]], trouble: Trouble): Template {
  const members: [Member, ...Member[]] = [...group];
  let [count, firstLine, lastLine] = [0, Number.POSITIVE_INFINITY, 0];
  for (const { form } of members) {
    count += form.count;
    firstLine = Math.min(firstLine, form.first.line);
    lastLine = Math.max(lastLine, form.lastLine);
  }
  return { members: members.sort((a, b) => b.form.count - a.form.count), count, firstLine, lastLine, trouble };
}

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

function fieldsOf(form: Form): string[] {
  const pattern = form.pattern().replace(DATE_NAMES, DATE_NAME).replace(/\s+/g, " ").trim();
  const fields = pattern.match(FIELD) ?? [];
  return fields.length > MAX_FIELDS ? [...fields.slice(0, MAX_FIELDS), "…"] : fields;
}

/** Splits members of equal length on the field that varies least, until what still varies looks like a parameter. */
function partition(members: [Member, ...Member[]]): [Member, ...Member[]][] {
  if (members.length === 1) return [members];
  let fewest: Map<string | undefined, [Member, ...Member[]]> | undefined;
  let [constants, varying] = [0, 0];
  for (const [position, field] of members[0].fields.entries()) {
    if (members.every(({ fields }) => fields[position] === field)) {
      if (isWordy(field)) constants++;
      continue;
    }
    varying++;
    if (fewest && fewest.size < MIN_ALTERNATIVES) continue;
    const parts = groupBy(members, ({ fields }) => fields[position]);
    if (!fewest || parts.size < fewest.size) fewest = parts;
  }
  if (!fewest) return [members];
  const isParameter =
    (fewest.size >= MIN_ALTERNATIVES && constants >= varying * 2) ||
    (fewest.size >= MANY_ALTERNATIVES && constants * 2 >= varying && constants > 0 && varying <= 4);
  return isParameter ? [members] : [...fewest.values()].flatMap(partition);
}
