import { groupBy, type NonEmpty } from "../../text/group-by";
import { Column, SLOT } from "../survey/form";
import type { Survey } from "../survey/survey";
import { DATE_NAME, slotCount } from "./fields";
import { MESSAGE, type Member } from "./templates";

/** How much to say about what varies. */
export interface Detail {
  /** Up to this many alternatives are all listed. Of more, the commonest stand as examples. */
  readonly alternatives: number;
  /** A longer value is written `*`. */
  readonly longestValue: number;
}

interface Subject extends Detail {
  readonly survey: Survey;
  /** The positions of odd values, whose lines are not counted in the group. */
  readonly apart: ReadonlySet<number>;
}

const EXAMPLES = 3;
const WORD_PART = /[A-Za-z\d\x80-\uffff]/;

/** Words the message that `members` share: constants as they are, and the rest as ranges, lists or `*`. */
export function describe(members: NonEmpty<Member>, subject: Subject): string {
  let text = "";
  for (let position = MESSAGE; position < members[0].fields.length; position++) {
    const variants = groupBy(members, ({ fields }) => fields[position] ?? "");
    const listed = [...variants.values()].slice(0, variants.size > subject.alternatives ? EXAMPLES : undefined);
    const texts = listed.map((variant) => describeField(variant, position, subject));
    text += variants.size === 1 ? texts[0] : choice(texts, [...variants.keys()]);
  }
  return text.replace(/\*(?:[ :/,-]+\*)+/g, "*").trimEnd();
}

/** The columns of one field, over members that all have that field. */
export function columnsAt(members: NonEmpty<Member>, position: number): readonly Column[] {
  const width = slotCount(members[0].fields[position] ?? "");
  if (width === 0) return [];
  const each = members.map(({ form, fields }) => {
    const first = slotCount(fields.slice(0, position).join(""));
    return form.columns.slice(first, first + width);
  });
  if (each.length === 1) return each[0] ?? [];
  return Array.from({ length: width }, (_, slot) =>
    each.reduce((sum, columns) => (columns[slot] ? sum.merge(columns[slot]) : sum), new Column()),
  );
}

function describeField(members: NonEmpty<Member>, position: number, subject: Subject): string {
  const columns = columnsAt(members, position);
  const [start = "", ...rest] = (members[0].fields[position] ?? "").replaceAll(DATE_NAME, "*").split(SLOT);
  return start + rest.map((after, slot) => describeColumn(columns[slot], subject) + after).join("");
}

function describeColumn(column: Column | undefined, { survey, apart, longestValue }: Subject): string {
  if (!column) return "*";
  const values = column.tally.commonestFirst().filter(({ witness, count }) => count > 1 || !apart.has(witness));
  if (values.length > 0 && values.length <= EXAMPLES) {
    const list = values.map(({ witness }) => survey.valueAt(witness)).join("|");
    if (list.length <= longestValue) return values.length === 1 ? list : `{${list}}`;
  }
  const { lowest, highest } = column.spread;
  const [low, high] = [lowest, highest].map((end) => end.find(({ witness }) => !apart.has(witness)) ?? end[0]);
  if (!column.isNumeric || !low || !high) return "*";
  const range = `${survey.valueAt(low.witness)}..${survey.valueAt(high.witness)}`;
  return range.length <= longestValue ? range : "*";
}

/** `zone={north|south|+3},` from the texts of some of a field's `patterns`. */
function choice(texts: readonly string[], patterns: readonly string[]): string {
  const [first = ""] = patterns;
  let start = 0;
  for (let index = 0; index < first.length - 1 && first[index] !== SLOT; index++) {
    if (!patterns.every((pattern) => pattern[index] === first[index] && index < pattern.length - 1)) break;
    if (!WORD_PART.test(first.charAt(index))) start = index + 1;
  }
  let end = 0;
  const sharesEnd = (pattern: string) =>
    pattern.length - end > start + 1 && pattern.at(-end - 1) === first.at(-end - 1);
  while (!WORD_PART.test(first.at(-end - 1) ?? "a") && patterns.every(sharesEnd)) end++;
  const listed = texts.map((text) => text.slice(start, text.length - end).trimEnd());
  // A `*` stands for any number of alternatives, so beside it a count would be too low.
  const rest = listed.some((text) => text.includes("*")) ? "…" : `+${patterns.length - texts.length}`;
  const more = patterns.length > texts.length ? [rest] : [];
  return `${first.slice(0, start).replaceAll(DATE_NAME, "*")}{${[...listed, ...more].join("|")}}${end === 0 && first.endsWith(" ") ? " " : first.slice(first.length - end)}`;
}
