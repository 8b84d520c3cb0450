import { groupBy } from "../../text/group-by";
import { sumOf } from "../../text/lists";
import { Tally } from "../stats/tally";
import type { Column } from "../survey/form";
import type { Survey } from "../survey/survey";
import { columnsAt } from "./describe";
import { HEADER, type Member, type Template, toTemplate } from "./templates";

/** A value that sets one line apart from the others of its template. */
export interface Oddity {
  readonly template: Template;
  readonly position: number;
  readonly value: string;
  /** How many lines have the template for each one that has this value. */
  readonly surprise: number;
}

/** Below this, no value is common enough to make another one rare. */
const MIN_LINES = 20;
const TIME = /\d\d:\d\d|\d{4}-\d\d/;

/** Gives the members with a rare word in a common template a template of their own. */
export function splitRareWords(template: Template): Template[] {
  const { members } = template;
  if (members.length === 1 || template.count < MIN_LINES) return [template];
  const rare = new Set<Member>();
  for (let position = HEADER; position < members[0].fields.length; position++) {
    const tally = new Tally<string | undefined, undefined>();
    for (const { fields, form } of members) tally.add(fields[position], undefined, form.count);
    const words = tally.rare().map(({ key }) => key);
    if (words.length > 0) for (const member of members) if (words.includes(member.fields[position])) rare.add(member);
  }
  const parts = groupBy(members, (member) => (rare.has(member) ? member.fields.slice(HEADER).join("") : undefined));
  return [...parts.values()].map(toTemplate);
}

/** The rare values and outlying numbers of a template, after its stamp. */
export function odditiesOf(survey: Survey, template: Template): Oddity[] {
  const { members, count } = template;
  if (count < MIN_LINES) return [];
  const found: Oddity[] = [];
  for (let position = HEADER; position < members[0].fields.length; position++) {
    for (const sharing of groupBy(members, ({ fields }) => fields[position]).values()) {
      if (sumOf(sharing, ({ form }) => form.count) < MIN_LINES) continue;
      for (const column of columnsAt(sharing, position)) {
        for (const { witness, count } of oddValues(column, position === HEADER)) {
          const value = survey.valueAt(witness);
          if (!TIME.test(value))
            found.push({ template, position: witness, value, surprise: column.tally.total / count });
        }
      }
    }
  }
  return found;
}

/** The numbers of a header are ids, which have no usual size. */
function oddValues({ tally, spread, isNumeric }: Column, isHeader: boolean): { witness: number; count: number }[] {
  const rare = tally.rare();
  if (rare.length > 0 || !isNumeric || isHeader) return rare;
  return spread.outliers().map(({ witness }) => ({ witness, count: 1 }));
}
