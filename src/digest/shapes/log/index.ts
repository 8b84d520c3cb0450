import { groupBy } from "../../../text/lists";
import { type Fact, Rank } from "../../fact";
import { Trouble } from "../../recognise/severity";
import type { Claim, Hints, Shape, Stream } from "../../shape";
import { SLOT } from "../../survey/form";
import { findOddValues, splitRareWords } from "./odd-values";
import { rankTemplates } from "./ranking";
import { binaryFact, findBinaryForms, type SurveyedStream, singledLineFact, templateFact } from "./template-facts";
import { findTemplates, type Template } from "./templates";
import { claimVerdicts } from "./verdicts";

/** No budget has room for more. */
const MAX_TEMPLATES = 200;
const NOTABLE_ODD_LINES = 4;
const MAX_ODD_LINES = 10;
const STEP_LINES = 20;
const MAX_LAST_STEPS = 5;

/** A line that is shown by itself, though it belongs to a group. */
interface SingledLine {
  readonly fact: Fact;
  readonly template: Template;
  /** Of the odd value in it. */
  readonly position?: number;
}

/** Lines that say that tests failed or that none ran, in output that would otherwise look like a success. */
export const verdictShape: Shape = {
  name: "log",
  reads: "anything",
  skipsPrintedFiles: true,
  claim(stream, { failed }, { earlier }) {
    const run = earlier.find(({ isTestRun }) => isTestRun);
    if (failed || run?.facts.some(({ failures }) => failures)) return undefined;
    const claim = claimVerdicts(stream, run !== undefined);
    return claim && { ...claim, leadsView: true };
  },
};

export const logShape: Shape = {
  name: "log",
  reads: "anything",
  acceptsTimedLines: true,
  claim(stream, hints, { earlier }) {
    const isRest = earlier.some(({ shape }) => shape !== verdictShape);
    return claimAsLog(stream, hints, isRest);
  },
};

/** The default: takes whatever lines are left, and keeps each kind of error and whatever is rare. */
export function claimAsLog(whole: Stream, { failed }: Hints, isRest: boolean): Claim {
  const survey = whole.surveyRest();
  const stream = { survey, reader: whole.reader };
  const binary = findBinaryForms(survey.forms);
  const forms = survey.forms.filter((form) => !binary.has(form) && form.text.trim() !== "");
  const templates = findTemplates(forms)
    .flatMap(splitRareWords)
    .sort((a, b) => a.firstLine - b.firstLine);
  const candidates = [...findOddLines(stream, templates), ...(failed ? findLastSteps(stream, templates) : [])];
  const singled = [...groupBy(candidates, ({ fact }) => fact.lines[0]).values()];
  const groups = rankTemplates(templates, survey.lineCount, { failed, isRest })
    .slice(0, MAX_TEMPLATES)
    .map((standing) => {
      const own = singled.filter(([{ template }]) => template === standing.template);
      return templateFact(
        stream,
        standing,
        own.map((line) => line.flatMap(({ position }) => position ?? [])),
      );
    });
  const facts = [...groups, ...singled.map(([{ fact }]) => fact), ...binaryFact([...binary])];
  return {
    lines: [[1, survey.lineCount]],
    facts: facts.map((fact, priority) => ({ ...fact, priority })).sort((a, b) => a.lines[0] - b.lines[0]),
  };
}

function findOddLines(stream: SurveyedStream, templates: readonly Template[]): SingledLine[] {
  return findOddValues(stream.survey, templates, MAX_ODD_LINES).map(({ position, value, template }, index) => {
    const rank = index < NOTABLE_ODD_LINES ? Rank.notable : Rank.extra;
    return { template, position, fact: singledLineFact(stream, stream.survey.placeAt(position), rank, value) };
  });
}

/** Where a failed command stopped: its last line, and the last of each routine that ended at an error. */
function findLastSteps(stream: SurveyedStream, templates: readonly Template[]): SingledLine[] {
  const { survey } = stream;
  const errors = templates.filter(({ trouble }) => trouble === Trouble.failure).map(({ firstLine }) => firstLine);
  const endsAtError = ({ lastLine, members }: Template) =>
    (members.length > 1 || members[0].form.pattern().includes(SLOT)) &&
    errors.some((line) => lastLine < line && lastLine >= line - STEP_LINES);
  return templates
    .filter((template) => template.count > 2 && (template.lastLine === survey.lineCount || endsAtError(template)))
    .sort((a, b) => b.lastLine - a.lastLine)
    .slice(0, MAX_LAST_STEPS)
    .map((template) => {
      const position = template.members.reduce((last, { form }) => Math.max(last, form.lastPosition), 0);
      const rank = template.lastLine === survey.lineCount ? Rank.failure : Rank.detail;
      return { template, fact: singledLineFact(stream, survey.placeAt(position), rank) };
    });
}
