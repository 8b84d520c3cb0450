import { groupBy } from "../../text/group-by";
import { type Fact, Rank } from "../fact";
import { binaryFact, binaryForms } from "../log/binary";
import { odditiesOf, splitRareWords } from "../log/oddities";
import { rankTemplates } from "../log/ranking";
import { type Template, templatesOf } from "../log/templates";
import { lineFact, type Surveyed, templateFact } from "../log/wordings";
import type { Claim, Hints, Stream } from "../shape";

/** No budget has room for more. */
const MAX_TEMPLATES = 200;
const NOTABLE_ODDITIES = 4;
const MAX_ODDITIES = 10;

/** A line that is shown by itself, though it belongs to a group. */
interface Singled {
  readonly fact: Fact;
  readonly template: Template;
  readonly position: number;
}

/** The default: takes whatever lines are left, and keeps each kind of error and whatever is rare. */
export function claimAsLog(whole: Stream, { failed }: Hints, isRest: boolean): Claim {
  const survey = whole.surveyRest();
  const stream = { survey, reader: whole.reader };
  const binary = binaryForms(survey.forms);
  const forms = survey.forms.filter((form) => !binary.has(form) && form.text.trim() !== "");
  const templates = templatesOf(forms)
    .flatMap(splitRareWords)
    .sort((a, b) => a.firstLine - b.firstLine);
  const candidates = [...oddLines(stream, templates), ...lastLine(stream, templates, failed)];
  const singled = [...groupBy(candidates, ({ fact }) => fact.lines[0]).values()];
  const groups = rankTemplates(templates, survey.lineCount, { failed, isRest })
    .slice(0, MAX_TEMPLATES)
    .map((standing) => {
      const own = singled.filter(([{ template }]) => template === standing.template);
      return templateFact(
        stream,
        standing,
        own.map((line) => line.map(({ position }) => position)),
      );
    });
  const facts = [...groups, ...singled.map(([{ fact }]) => fact), ...binaryFact([...binary])];
  return {
    lines: [[1, survey.lineCount]],
    facts: facts.map((fact, priority) => ({ ...fact, priority })).sort((a, b) => a.lines[0] - b.lines[0]),
  };
}

function oddLines(stream: Surveyed, templates: readonly Template[]): Singled[] {
  return templates
    .flatMap((template) => odditiesOf(stream.survey, template))
    .sort((a, b) => b.surprise - a.surprise)
    .slice(0, MAX_ODDITIES)
    .map(({ position, value, template }, index) => {
      const rank = index < NOTABLE_ODDITIES ? Rank.notable : Rank.extra;
      return { template, position, fact: lineFact(stream, stream.survey.placeAt(position), rank, value) };
    });
}

/** Where a failed command stopped is a fact, even when the line is like many others. */
function lastLine(stream: Surveyed, templates: readonly Template[], failed: boolean): Singled[] {
  const { survey, reader } = stream;
  const template = templates.find(({ lastLine, count }) => lastLine === survey.lineCount && count > 2);
  if (!template || !failed) return [];
  const position = reader.source.size - 1;
  return [{ template, position, fact: lineFact(stream, survey.placeAt(position), Rank.failure) }];
}
