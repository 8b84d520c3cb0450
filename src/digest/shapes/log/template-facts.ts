import { clip, clipAround, clipMiddle } from "../../../text/clip";
import type { LineSpan } from "../../../text/lines";
import { sumBy } from "../../../text/lists";
import { type Fact, Rank, type Wording } from "../../fact";
import { findTrouble, Trouble } from "../../recognise/severity";
import type { Stream } from "../../shape";
import type { Form } from "../../survey/form";
import { describeMessage } from "./describe";
import { DATE_NAME, isWordy } from "./fields";
import type { RankedTemplate } from "./ranking";
import { MESSAGE } from "./templates";

export type SurveyedStream = Pick<Stream, "survey" | "reader">;

const BRIEF = { width: 130, alternatives: 4, longestValue: 14 };
const FULL = { width: 320, alternatives: 8, longestValue: 48 };
const EVERY_FAILURE = { width: 900, alternatives: 24, longestValue: 48 };
const LINE_WIDTH = 600;
/** A line this long does not count as shown. */
const MOSTLY_CUT = 4 * LINE_WIDTH;

/** `singled` has the positions of the odd values in each line that is shown by itself, and so is not counted here. */
export function templateFact(
  stream: SurveyedStream,
  standing: RankedTemplate,
  singled: readonly (readonly number[])[],
): Fact {
  const apart = new Set(singled.flat());
  const { template, rank } = standing;
  const { members, count, trouble } = template;
  const [{ form, fields }] = members;
  const label = members.every((member) => member.label === members[0].label) ? members[0].label : "";
  const lines = [template.firstLine, template.lastLine] as const;
  const fuller =
    rank === Rank.extra ? rank : trouble === Trouble.none || rank > Rank.detail ? Rank.routine : Rank.detail;
  const message = (detail: typeof BRIEF) => {
    const text = describeMessage(members, { ...detail, survey: stream.survey, apart });
    return text.includes("*") && !isWordy(text) ? `like: ${form.text.trim()}` : text;
  };
  if (count > 1) {
    const full = trouble === Trouble.failure ? EVERY_FAILURE : FULL;
    const wordings = [
      lazyWording(rank, 0, () => clipKeepingTrouble(message(BRIEF), BRIEF.width)),
      lazyWording(fuller, 0, () => clipKeepingTrouble(label + message(full), full.width)),
    ];
    return { lines, label: { count: count - singled.length }, wordings };
  }
  const whole = () => stream.reader.text(form.first).trimEnd();
  const shows = form.first.end - form.first.start > MOSTLY_CUT ? 0 : 1;
  const canLoseHeader =
    fields.slice(0, MESSAGE).join("") !== "" && !form.isMasked && !fields.slice(MESSAGE).join("").includes(DATE_NAME);
  const text = (start: string, longestValue: number) =>
    canLoseHeader ? start + message({ ...FULL, longestValue }) : whole();
  const wordings = [
    lazyWording(rank, shows, () => clipKeepingTrouble(text("", FULL.longestValue / 2), BRIEF.width)),
    lazyWording(fuller, shows, () => clipKeepingTrouble(text(label, FULL.width), FULL.width)),
    lazyWording(Rank.extra, shows, () => clipMiddle(whole(), LINE_WIDTH)),
  ];
  return { lines, label: "line", wordings };
}

/** A whole line, or the part of it around `value`. */
export function singledLineFact({ reader }: SurveyedStream, place: LineSpan, rank: Rank, value = ""): Fact {
  const text = reader.text(place).trimEnd();
  const wordings = [
    { rank, shows: 1, text: clipAround(text, text.lastIndexOf(value || text), FULL.width) },
    { rank: Rank.extra, shows: 1, text: clipAround(text, text.lastIndexOf(value || text), LINE_WIDTH) },
  ];
  return { lines: [place.line, place.line], label: "line", wordings };
}

/** Clips a text, but not so that the word that names the trouble goes. */
function clipKeepingTrouble(text: string, width: number): string {
  if (text.length <= width) return text;
  const { index } = findTrouble(text.slice(0, 4 * LINE_WIDTH));
  if (index < width - 10) return clip(text, width);
  const start = clip(text, width * 0.6);
  return start + clipAround(text.slice(start.length - 1), index - start.length, width * 0.6).replace(/^…/, " ");
}

/** Most wordings are never read, and each costs reads of the stream. */
function lazyWording(rank: Rank, shows: number, word: () => string): Wording {
  return {
    rank,
    shows,
    get text() {
      return word();
    },
  };
}

const UNREADABLE = /\ufffd|\\x[01]/g;

export function findBinaryForms(forms: readonly Form[]): Set<Form> {
  const unreadable = ({ text }: Form) => text.match(UNREADABLE)?.length ?? 0;
  const clearly = forms.filter((form) => unreadable(form) > Math.max(4, form.text.length / 8));
  // Among binary data, a short run of bytes is readable by chance.
  const isMostly = clearly.length > forms.length / 2;
  return new Set(isMostly ? forms.filter((form) => unreadable(form) > 0 || form.text.length < 8) : clearly);
}

export function binaryFact(forms: readonly Form[]): Fact[] {
  const [first] = forms;
  if (!first) return [];
  const count = sumBy(forms, (form) => form.count);
  const lastLine = forms.reduce((last, form) => Math.max(last, form.lastLine), 0);
  const text = `(not text) ${clip(first.text, 40)}`;
  return [
    { lines: [first.first.line, lastLine], label: { count }, wordings: [{ text, rank: Rank.summary, shows: 0 }] },
  ];
}
