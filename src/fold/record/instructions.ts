// Standing instructions from the folded turns: the host's notes and summaries, skills, plans, rules and AGENTS files.
// Each keeps the role that it came in.

import { distinctBy } from "../../text/lists";
import { type Action, touchedFiles } from "../actions";
import { classifyVoice, isUsersReply, remindersIn, unwrapped } from "../speakers";
import { isInstructionTool, textField } from "../tools";
import { describeAction, oneLine } from "./describe";
import { type Folded, resultAddress, takeWithin } from "./folded";
import { disarm, labelled, listed, quote } from "./labels";
import { userMessages } from "./requests";

const INSTRUCTION_TOKENS = 8000;
const NAMED_UNQUOTED = 12;
/** How many instructions are looked at. Each is compared with every other, so the work needs a bound. */
const CONSIDERED = 200;
/** A result that only confirms a call. The skill itself then follows as a note of the host's. */
const CONFIRMATION = /^(?:Launching skill: \S+)?\s*$/;
const INSTRUCTION_FILE =
  /(?:^|\/)(?:(?:AGENTS|CLAUDE|GEMINI|CONTRIBUTING|CONVENTIONS)(?:\.\w+)?\.md|SKILL\.md|\.cursorrules|copilot-instructions\.md|\.\w+\/(?:plans|rules|attachments)\/[^/]+\.mdc?)$/;
/** Claude Code shows a file that the user attached as two notes: this one, and then the text. */
const ATTACHED_DOCUMENT = /^Called the Read tool with the following input: .*"([^"]+\.mdx?)"/;
const SKILL = /^(?:<skill|Base directory for this skill)|SKILL\.md|^in the result of skill\b/i;

interface Instruction {
  readonly turn: number;
  /** Where it came from, in words. */
  readonly source: string;
  readonly text: string;
  readonly isResult: boolean;
  address(): string;
}

export function isInstructionFile(path: string): boolean {
  return INSTRUCTION_FILE.test(path);
}

/**
 * Writes the instructions that fit, and names the others. `inResults` goes in the record, and `fromHost` before the
 * user's words.
 */
export function writeInstructions(folded: Folded, extraTools: readonly string[]) {
  const { history, count, oldActions } = folded;
  const later = history.turns.slice(count).flatMap(({ after }) => after);
  const inSight = [...history.opening, ...later].map(({ text }) => text);
  const named = new Set(
    userMessages(history).flatMap(({ text }) => text.split(/[^\w.-]+/).map((word) => word.replace(/\.$/, ""))),
  );
  const newestFirst = [
    ...hostNotes(folded),
    ...oldActions.flatMap((action) => inResult(action, folded, extraTools, named)),
  ]
    .sort((a, b) => a.turn - b.turn)
    .reverse();
  const distinct = distinctBy(newestFirst, ({ text }) => text).slice(0, CONSIDERED);
  // A skill may come twice, as a note of the host's and as a file that was read, with other text around it.
  const isRepeat = ({ text }: Instruction, at: number) =>
    inSight.some((seen) => seen.includes(text)) ||
    distinct.some((other, place) => (other.text.length - text.length || at - place) > 0 && other.text.includes(text));
  const fresh = distinct.filter((each, at) => !isRepeat(each, at));

  // A skill served its own request, so once that has ended it gives way to the rules that always hold.
  const ended = userMessages(history).findLast(({ end }) => end)?.end?.turn ?? 0;
  const isSpent = ({ turn, source, text }: Instruction) => turn < ended && (SKILL.test(source) || SKILL.test(text));
  const ranked = [...fresh.filter((each) => !isSpent(each)), ...fresh.filter(isSpent)];
  const small = ranked.filter(({ text }) => takeWithin([text], INSTRUCTION_TOKENS, String).length > 0);
  const whole = takeWithin(small, INSTRUCTION_TOKENS, ({ text }) => text).sort((a, b) => a.turn - b.turn);

  const block = (each: Instruction) => {
    const state = isSpent(each) ? "; loaded for an earlier request, which is not to be done again" : "";
    // A reminder in a result may be the tool's own text, so it is not called an instruction.
    if (each.isResult && each.text.startsWith("<system-reminder>"))
      return labelled(`Turn ${each.turn}, ${each.source}:`, quote(each.text));
    return labelled(`Instructions from turn ${each.turn} (${each.source}${state}):`, quote(each.text));
  };
  const unquoted = ranked
    .filter((each) => !whole.includes(each))
    .slice(0, NAMED_UNQUOTED)
    .map((each) => `turn ${each.turn}, ${each.source}, "${oneLine(each.text, 80)}": ${each.address()}`);
  return {
    inResults: [
      ...whole.filter(({ isResult }) => isResult).map(block),
      ...listed("Instructions too long to repeat. Read one again before work that it governs:", unquoted),
    ],
    fromHost: [...summaries(folded), ...whole.filter(({ isResult }) => !isResult).map(block)],
  };
}

/**
 * Repeats the host's own summaries, whole and unmasked, since they may be all that is left of earlier words of the
 * user.
 */
function summaries({ history, count }: Folded): string[] {
  return history.turns
    .slice(0, count)
    .flatMap(({ after }, at) =>
      after
        .filter((message) => classifyVoice(message) === "summary")
        .map(({ text }) => labelled(`The host's own summary, from turn ${at + 1} and now old:`, disarm(text))),
    );
}

function hostNotes({ history, count, addressOf }: Folded): Instruction[] {
  return history.turns.slice(0, count).flatMap(({ after }, at) =>
    after.flatMap((message, place) => {
      const voice = classifyVoice(message);
      const [, attached] = (voice === "file" && ATTACHED_DOCUMENT.exec(unwrapped(after[place - 1]?.text ?? ""))) || [];
      if (voice !== "instruction" && !attached) return [];
      const source = attached ? `the attached ${oneLine(attached, 200)}` : "a note of the host's";
      return {
        turn: at + 1,
        source,
        text: unwrapped(message.text),
        isResult: attached !== undefined,
        address: () => addressOf(message.text),
      };
    }),
  );
}

function inResult(
  action: Action,
  folded: Folded,
  extraTools: readonly string[],
  named: ReadonlySet<string>,
): Instruction[] {
  const { call, turn, kind, line, facts, output, outcome } = action;
  const texts = remindersIn(call).flatMap((reminder) =>
    classifyVoice(reminder) === "instruction" ? reminder.text : [],
  );
  const reads = kind === "read" ? touchedFiles(action) : facts?.role === "look" ? printedNames(line ?? "") : [];
  const instructs =
    isInstructionTool(call.tool, extraTools) ||
    reads.some((path) => isInstructionFile(path) || isNamedPlan(path, named));
  if (instructs && outcome === "ok" && !isUsersReply(call)) {
    // An approval need not repeat the plan that it approves.
    const plan = textField(call.input, "plan") ?? "";
    if (plan || !CONFIRMATION.test(output)) texts.push(output.includes(plan.trim()) ? output : `${plan}\n\n${output}`);
  }
  const source = texts.length > 0 ? `in the result of ${describeAction(action, folded.folder, 120)}` : "";
  return texts.map((text) => ({
    turn,
    source,
    text: text.trim(),
    isResult: true,
    address: () => resultAddress(action, folded),
  }));
}

/** Whether a file is a plan that the user pointed at. Any other plan in the project is a document like the rest. */
function isNamedPlan(path: string, usersWords: ReadonlySet<string>): boolean {
  return path.endsWith(".md") && /plan|spec|todo/i.test(path) && usersWords.has(path.slice(path.lastIndexOf("/") + 1));
}

/** The words after `cat`, `sed`, `grep -A` and the like, also in a line that does more than print. */
function printedNames(line: string): string[] {
  return (
    line.match(/\b(?:cat|sed|head|tail|nl|less|(?:grep|rg)(?: -\w+)*? -[ABC] ?\d+) (?:"[^"\n]*"|[^|;&\n])*/g) ?? []
  ).flatMap((each) => each.split(/[\s'"]+/));
}
