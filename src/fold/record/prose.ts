// What was said in the folded turns: the model's own answers and findings, and the reports of subagents and reviewers.

import { sliceCharacters } from "../../text/clip";
import { isFileChange } from "../actions";
import type { Message } from "../history";
import { textTokens } from "../size";
import { classifyVoice, isBareReport, isInterruption, unwrapped } from "../speakers";
import { describeAction, oneLine } from "./describe";
import { type Folded, resultAddress, takeWithin } from "./folded";
import { disarm, labelled, listed, quote } from "./labels";
import { userMessages } from "./requests";

const ANSWER_TOKENS = 1900;
/** Findings get what the answers leave of their room, and this much more. */
const FINDING_TOKENS = 300;
/** The newest answers are often the plan or the list that the current request works through. */
const ANSWERS = [
  { head: 3600, tail: 900 },
  { head: 1100, tail: 300 },
];
const OLDER_ANSWER = { head: 300, tail: 0 };
const FINDING = { head: 700, tail: 200 };
/** A message like "yes, the second one" makes no sense without the end of what it answers. */
const BARE = /^.{1,40}$|^(?:y(?:es|eah|ep)|no|ok(?:ay)?|sure|do|go|both|option|let'?s|\d)\b.{0,200}$/is;
const BEFORE_BARE = { current: 900, ended: 250 };
/** Shorter prose beside a call only announces it, as "Now the tests." does. */
const FINDING_CHARACTERS = 160;
const FINDINGS = 10;
const NARRATED_TURNS = 3;
const REPORT_TOKENS = 1500;
const REPORT_LINES = 12;
const REVIEW =
  /\bgh (?:pr view .*(?:comments|reviews)|api .*\/(?:comments|reviews))|review_?(?:comments|threads)|diff_?comments/i;

/** How many characters of a text's start and end are shown. */
interface Extent {
  readonly head: number;
  readonly tail: number;
}

/**
 * Quotes what the model said. Room goes to answers first, then findings, then the newest narration; they are shown in
 * order.
 */
export function writeProse(folded: Folded): string[] {
  const { history, count, addressOf } = folded;
  const turns = history.turns.slice(0, count).map((turn, at) => ({ ...turn, number: at + 1 }));
  const spoken = turns.filter(({ said }) => said.trim().length > 1).reverse();
  const chosen = new Map<number, Extent>();
  function choose(some: typeof turns, tokens: number, extentAt: (place: number) => Extent): number {
    const parts = some.map(({ number, said }, place) => ({
      number,
      text: excerpt(said, extentAt(place)),
      ...extentAt(place),
    }));
    const fit = takeWithin(parts, tokens, ({ text }) => text);
    for (const { number, head, tail } of fit) chosen.set(number, { head, tail });
    return tokens - textTokens(fit.map(({ text }) => text).join());
  }
  const answers = spoken.filter(({ calls }) => calls.length === 0);
  const left = choose(answers, ANSWER_TOKENS, (place) => ANSWERS[place] ?? OLDER_ANSWER);
  const findings = spoken.filter(
    ({ calls, said, number }) =>
      calls.length > 0 && (said.length >= FINDING_CHARACTERS || number > count - NARRATED_TURNS),
  );
  choose(findings.slice(0, FINDINGS), left + FINDING_TOKENS, () => FINDING);
  for (const message of userMessages(history)) {
    const { turn, text, end } = message;
    if (!BARE.test(text.trim()) || isInterruption(message) || (turns[turn - 1]?.said.trim().length ?? 0) < 2) continue;
    const { head = 0, tail = 0 } = chosen.get(turn) ?? {};
    chosen.set(turn, { head, tail: Math.max(tail, end ? BEFORE_BARE.ended : BEFORE_BARE.current) });
  }

  const blocks = turns.flatMap(({ number, said, calls }) => {
    const extent = chosen.get(number);
    if (!extent) return [];
    const whole = quote(said);
    const text = excerpt(whole, extent);
    return labelled(
      `Turn ${number}${calls.length === 0 ? ", an answer" : ""}${text === whole ? "" : `, in part (${addressOf(said)})`}:`,
      text,
    );
  });
  const gaps = spoken.length > chosen.size ? " The turns between are left out." : "";
  return blocks.length > 0 ? [[labelled(`What the assistant said.${gaps}`), ...blocks].join("\n")] : [];
}

/** Cuts the middle out of a text, between sentences where it can. A cut that saves little is not made. */
function excerpt(text: string, { head, tail }: Extent): string {
  if (text.length <= (head + tail) * 1.2) return text;
  const start = sliceCharacters(text, 0, head);
  const end = sliceCharacters(text, text.length - tail);
  const lastStop = Math.max(start.lastIndexOf("\n"), start.lastIndexOf(". ") + 1);
  const firstStop = end.search(/(?<=\n|\. )/);
  const before = lastStop > head / 2 ? start.slice(0, lastStop) : start.replace(/\s\S*$/, "");
  const after = firstStop >= 0 && firstStop < tail / 2 ? end.slice(firstStop) : end.replace(/^\S*\s/, "");
  return `${before.trim()} […] ${after.trim()}`.trim();
}

/** Where the route cannot tell a report from the user's own words, it stays whole, but not in the user's voice. */
const mayBeTyped = ({ speaker, text }: Message) => speaker === "user" && isBareReport(text);

/** Quotes the reports of subagents and jobs that have not been acted on yet, as far as there is room. */
export function writeReports(folded: Folded): string[] {
  const { history, count, oldActions, folder, addressOf } = folded;
  const fromCalls = oldActions
    .filter(
      ({ kind, line, call, outcome, output }) =>
        outcome === "ok" &&
        !/^\s*$|^Async agent launched/.test(output) &&
        (kind === "agent" || REVIEW.test(line?.slice(0, 500) ?? call.tool)),
    )
    .map((action) => ({
      turn: action.turn,
      text: action.output,
      source: () => describeAction(action, folder, 100),
      address: () => resultAddress(action, folded),
    }));
  const fromHost = history.turns.slice(0, count).flatMap(({ after }, at) =>
    after
      .filter((message) => classifyVoice(message) === "report" && !mayBeTyped(message))
      .map(({ text }) => ({
        turn: at + 1,
        text: unwrapped(text),
        source: () => "a notice of the host's",
        address: () => addressOf(text),
      })),
  );
  const reports = [...fromCalls, ...fromHost].sort((a, b) => a.turn - b.turn).slice(-REPORT_LINES);
  // Acted on: an edit and an answer followed it, or two answers did. One answer alone may only have passed it on.
  const answers = history.turns.flatMap(({ calls }, at) => (calls.length === 0 ? at + 1 : []));
  const lastEdit = folded.actions.findLast(isFileChange)?.turn ?? 0;
  const open = reports.filter(({ turn }) => turn >= (answers.at(turn < lastEdit ? -1 : -2) ?? 0));
  // Short reports stay whole, and the long ones share what room is left.
  const widths = new Map<object, number>();
  let room = REPORT_TOKENS * 4;
  for (const [at, report] of open.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    const width = Math.min(report.text.length, Math.floor(room / (open.length - at)));
    widths.set(report, width);
    room -= width;
  }
  const lines = reports
    .filter((report) => !widths.has(report))
    .map(({ turn, source, text, address }) => `turn ${turn}, ${source()}, "${oneLine(text, 100)}": ${address()}`);
  return [
    ...history.turns
      .slice(0, count)
      .flatMap(({ after }, at) =>
        after.filter(mayBeTyped).map(({ text }) => labelled(`A notice after turn ${at + 1}:`, disarm(text))),
      ),
    ...listed("Earlier reports:", lines),
    ...open.map((report) => {
      const width = widths.get(report) ?? 0;
      const isWhole = width === report.text.length;
      const label = `Report of turn ${report.turn}, from ${report.source()}${isWhole ? "" : ` (in part; whole: ${report.address()})`}:`;
      return labelled(
        label,
        isWhole
          ? quote(report.text)
          : excerpt(quote(report.text), { head: Math.ceil(width * 0.6), tail: Math.ceil(width * 0.25) }),
      );
    }),
  ];
}
