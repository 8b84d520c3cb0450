import { Column, SLOT } from "../survey/form";
import type { Survey } from "../survey/survey";
import { DATE_NAME, groupBy, type Member } from "./templates";

/** How much to say about what varies. */
export interface Detail {
  /** How many alternatives to list. */
  readonly alternatives: number;
  /** A longer value is written `*`. */
  readonly longestValue: number;
}

const LISTED_VALUES = 3;
const UNIT = /[^\d.]*$/;

/** Words the fields of `members` from position `from`: constants as they are, the rest as ranges, lists or `*`. */
export function describe(
  survey: Survey,
  members: readonly [Member, ...Member[]],
  from: number,
  detail: Detail,
): string {
  let text = "";
  for (let position = from; position < members[0].fields.length; position++) {
    const variants = [...groupBy(members, ({ fields }) => fields[position]).values()];
    const listed = variants.slice(0, variants.length > detail.alternatives + 1 ? detail.alternatives : undefined);
    const texts = listed.map((variant) => describeField(survey, variant, position, detail));
    text += variants.length === 1 ? texts[0] : choice(texts, variants.length - listed.length);
  }
  return text.replace(/\*(?:[ :/,-]+\*)+/g, "*").trimEnd();
}

/** The columns of one field, over members that all have that field. */
export function columnsAt(members: readonly [Member, ...Member[]], position: number): readonly Column[] {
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

function describeField(survey: Survey, members: [Member, ...Member[]], position: number, detail: Detail): string {
  const columns = columnsAt(members, position);
  const [start = "", ...rest] = (members[0].fields[position] ?? "").replaceAll(DATE_NAME, "*").split(SLOT);
  return start + rest.map((after, slot) => describeColumn(survey, columns[slot], detail) + after).join("");
}

function describeColumn(survey: Survey, column: Column | undefined, detail: Detail): string {
  if (!column) return "*";
  const { tally, spread } = column;
  if (
    tally.values &&
    tally.values.length <= LISTED_VALUES &&
    (tally.values.length === 1 || !spread.outliers().length)
  ) {
    const values = tally.commonestFirst().map(({ witness }) => survey.valueAt(witness));
    if (values.join("|").length <= detail.longestValue) return values.length === 1 ? `${values[0]}` : choice(values, 0);
  }
  if (!column.isNumeric || !spread.lowest[0] || !spread.highest[0]) return "*";
  const [low, high] = [spread.lowest[0], spread.highest[0]].map(({ witness }) => survey.valueAt(witness));
  const range = `${low?.replace(UNIT, "")}..${high}`;
  return range.length <= detail.longestValue ? range : "*";
}

/** `{a|b|+3}`, with the punctuated start and end that all share outside the braces. */
function choice(texts: readonly string[], more: number): string {
  const [first = ""] = texts;
  const cuts = [...first.matchAll(/[^\p{L}\p{N}*.|{}_-]/gu)].map(({ index }) => index);
  const isWhole = (part: string) => part.split("{").length === part.split("}").length;
  const starts = more > 0 ? cuts.filter((cut) => "=:".includes(first.charAt(cut))).slice(0, 1) : cuts;
  const start = starts
    .map((cut) => first.slice(0, cut + 1))
    .findLast((part) => isWhole(part) && texts.every((text) => text.startsWith(part) && text.length > part.length));
  const middles = texts.map((text) => text.slice(start?.length ?? 0));
  const end = cuts
    .map((cut) => first.slice(cut))
    .find((part) => /^\W+$/.test(part) && isWhole(part) && middles.every((text) => text.endsWith(part)));
  const listed = middles.map((text) => text.slice(0, text.length - (end?.length ?? 0)).trimEnd());
  return `${start ?? ""}{${[...listed, ...(more > 0 ? [`+${more}`] : [])].join("|")}}${end ?? ""}`;
}

function slotCount(text: string): number {
  let count = 0;
  for (let index = text.indexOf(SLOT); index >= 0; index = text.indexOf(SLOT, index + 1)) count++;
  return count;
}
