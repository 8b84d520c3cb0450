import { clip, clipAround, clipMiddle } from "../../text/clip";
import type { Place } from "../../text/lines";
import { type Fact, Rank, type Wording } from "../fact";
import { binaryFact, binaryForms } from "../log/binary";
import { describe } from "../log/describe";
import { type HeaderOf, headerFinder } from "../log/header";
import { odditiesOf, splitRareWords } from "../log/oddities";
import { rankTemplates, type Standing } from "../log/ranking";
import { type Template, templatesOf } from "../log/templates";
import type { Claim, Hints, Stream } from "../shape";
import { findTrouble, Trouble } from "../trouble";

const BRIEF = { width: 110, alternatives: 2, longestValue: 14 };
const FULL = { width: 320, alternatives: 3, longestValue: 48 };
const EVERY_ALTERNATIVE = { width: 900, alternatives: 24, longestValue: 48 };
const LINE_WIDTH = 600;
/** No budget has room for more. */
const MAX_TEMPLATES = 200;
const NOTABLE_ODDITIES = 4;
const MAX_ODDITIES = 10;

/** The default: takes whatever lines are left, and keeps each kind of error and whatever is rare. */
export function claimAsLog(stream: Stream, hints: Hints): Claim {
  const { survey } = stream;
  const binary = binaryForms(survey.forms);
  const forms = survey.forms.filter((form) => !binary.has(form) && form.text.trim() !== "");
  const templates = templatesOf(forms).flatMap(splitRareWords);
  const headerOf = headerFinder(templates);
  const standings = rankTemplates(templates, survey.lineCount, hints.failed).slice(0, MAX_TEMPLATES);

  const singled = [...oddLines(stream, templates, headerOf), ...lastLine(stream, templates, hints)].filter(
    ({ fact }, index, all) => all.findIndex((other) => other.fact.lines[0] === fact.lines[0]) === index,
  );
  const facts = standings.map((standing, priority) => {
    const apart = singled.filter(({ template }) => template === standing.template).length;
    return { ...templateFact(stream, standing, headerOf, apart), priority };
  });
  const all = [...facts, ...singled.map(({ fact }) => fact), ...binaryFact([...binary])];
  return { lines: [[1, survey.lineCount]], facts: all.sort((a, b) => a.lines[0] - b.lines[0]) };
}

/** A line that is shown by itself, though it belongs to a group. */
interface Singled {
  readonly fact: Fact;
  readonly template: Template;
}

function templateFact(
  { survey, reader }: Stream,
  { template, rank }: Standing,
  headerOf: HeaderOf,
  apart: number,
): Fact {
  const { members, count, trouble } = template;
  const lines = [template.firstLine, template.lastLine] as const;
  const fuller = rank > Rank.notable ? Rank.extra : trouble === Trouble.none ? Rank.routine : Rank.detail;
  const worded = (detail: typeof BRIEF, part: "message" | "label" | "header") => {
    const header = headerOf(template);
    const text = describe(survey, members, part === "header" ? header.stamp : header.length, detail);
    return around(part === "label" ? header.label + text : text, detail.width);
  };
  if (count === 1) {
    const whole = () => reader.text(members[0].form.first).trimEnd();
    const start = (width: number) => {
      const isStamped = headerOf(template).length > 0 && !members[0].form.isMasked;
      return isStamped ? worded({ ...FULL, width, longestValue: width }, "label") : around(whole(), width);
    };
    const wordings = [
      lazily(rank, 1, () => start(BRIEF.width + 20)),
      lazily(fuller, 1, () => start(FULL.width)),
      lazily(Rank.extra, 1, () => clipMiddle(whole(), LINE_WIDTH)),
    ];
    return { lines, label: "line", wordings };
  }
  const wordings = [
    lazily(rank, 0, () => worded(BRIEF, "message")),
    lazily(fuller, 0, () => worded(trouble === Trouble.failure ? EVERY_ALTERNATIVE : FULL, "label")),
    lazily(Rank.extra, 0, () => worded(trouble === Trouble.failure ? EVERY_ALTERNATIVE : FULL, "header")),
  ];
  return { lines, label: { count: count - apart }, wordings };
}

function oddLines(stream: Stream, templates: readonly Template[], headerOf: HeaderOf): Singled[] {
  return templates
    .flatMap((template) => odditiesOf(stream.survey, template, headerOf).map((oddity) => ({ ...oddity, template })))
    .sort((a, b) => b.surprise - a.surprise)
    .slice(0, MAX_ODDITIES)
    .map(({ position, value, template }, index) => {
      const rank = index < NOTABLE_ODDITIES ? Rank.notable : Rank.extra;
      return { template, fact: lineFact(stream, stream.survey.placeAt(position), rank, value) };
    });
}

/** Where the output stopped is a fact, even when the line is like many others. */
function lastLine(stream: Stream, templates: readonly Template[], { failed }: Hints): Singled[] {
  const { survey, reader } = stream;
  const template = templates.find(({ lastLine, count }) => lastLine === survey.lineCount && count > 2);
  if (!template) return [];
  const place = survey.placeAt(reader.source.size - 1);
  return [{ template, fact: lineFact(stream, place, failed ? Rank.failure : Rank.extra, "") }];
}

function lineFact({ reader }: Stream, place: Place, rank: Rank, value: string): Fact {
  const text = reader.text(place).trimEnd();
  const wordings = [
    { rank, shows: 1, text: clipAround(text, text.indexOf(value), FULL.width) },
    { rank: Rank.extra, shows: 1, text: clipAround(text, text.indexOf(value), LINE_WIDTH) },
  ];
  return { lines: [place.line, place.line], label: "line", wordings, priority: MAX_TEMPLATES };
}

/** Clips a text, but not so that the word that names the trouble goes. */
function around(text: string, width: number): string {
  if (text.length <= width) return text;
  const { index } = findTrouble(text.slice(0, 4 * LINE_WIDTH));
  if (index < width - 20) return clip(text, width);
  return clip(text, width / 2) + clipAround(text, index, width / 2).replace(/^…/, "");
}

/** Most wordings are never read, and each costs reads of the stream. */
function lazily(rank: Rank, shows: number, word: () => string): Wording {
  return {
    rank,
    shows,
    get text() {
      return word();
    },
  };
}
