import { Tally } from "../stats/tally";
import type { Column } from "../survey/form";
import type { Survey } from "../survey/survey";
import { columnsAt } from "./describe";
import type { HeaderOf } from "./header";
import { groupBy, type Member, type Template, toTemplate } from "./templates";

/** A value that sets one line apart from the others of its template. */
export interface Oddity {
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
  const { members, trouble } = template;
  if (members.length === 1 || template.count < MIN_LINES) return [template];
  const rare = new Set<Member>();
  for (let position = 0; position < members[0].fields.length; position++) {
    const tally = new Tally<string | undefined, undefined>();
    for (const { fields, form } of members) tally.add(fields[position], undefined, form.count);
    const words = tally.rare().map(({ key }) => key);
    if (words.length > 0) for (const member of members) if (words.includes(member.fields[position])) rare.add(member);
  }
  const parts = groupBy(members, (member) => (rare.has(member) ? member.fields.join("") : undefined));
  return [...parts.values()].map((part) => toTemplate(part, trouble));
}

/** The rare values and outlying numbers of a template, after its time stamp. */
export function odditiesOf(survey: Survey, template: Template, headerOf: HeaderOf): Oddity[] {
  const { members, count } = template;
  if (count < MIN_LINES) return [];
  const from = headerOf(template).stamp;
  const [{ fields }] = members;
  return fields.flatMap((field, position) => {
    if (position < from) return [];
    const sharing = groupBy(members, (member) => member.fields[position] === field).get(true);
    return sharing ? columnsAt(sharing, position).flatMap((column) => oddValues(survey, column)) : [];
  });
}

function oddValues(survey: Survey, { tally, spread }: Column): Oddity[] {
  const rare = tally.total < MIN_LINES ? [] : tally.rare();
  const found = rare.length > 0 ? rare : spread.outliers().map(({ witness }) => ({ witness, count: 1 }));
  return found
    .map(({ witness, count }) => ({ position: witness, value: survey.valueAt(witness), surprise: tally.total / count }))
    .filter(({ value }) => !TIME.test(value));
}
