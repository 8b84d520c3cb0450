// The output of several tasks that ran at once, with a task's name before each line: `web-1  | FAIL cart.test.js`.

import { clip } from "../../../text/clip";
import { groupBy } from "../../../text/lists";
import { Rank, summaryFact } from "../../fact";
import { reportsError } from "../../recognise/severity";
import { type Hints, type OtherShapes, type Section, type Shape, toRanges } from "../../shape";
import type { Line } from "../../stream";
import { TASK_RUNNERS, type TaskRunner } from "./formats";
import { Substream } from "./substream";

interface Task {
  /** The line that says what the task does, or else its name. */
  readonly title: string;
  /** Without their prefix. */
  readonly lines: readonly Line[];
}

const PREFIX_WIDTH = 120;
const TITLE_WIDTH = 160;
const MAX_TASKS = 8;

/**
 * Reads each task that reports an error by itself, since the tasks' lines may be interleaved. What no shape takes
 * stays in the stream with its prefix, so a service's log keeps its name.
 */
export const prefixedShape: Shape = {
  name: "ci",
  reads: "nested",
  claim(stream, hints, others) {
    const { sample } = stream;
    const claimed = new Set<number>();
    const nested: Section[] = [];
    for (const runner of TASK_RUNNERS.filter(({ clue, sign }) => sample.includes(clue) && sign.test(sample))) {
      const linesLeft = stream.lines().filter(({ number }) => !claimed.has(number));
      for (const task of findFailedTasks(linesLeft, runner)) {
        const { sections, lines } = readTask(task, hints, others);
        nested.push(...sections);
        for (const { number } of lines) claimed.add(number);
      }
    }
    if (nested.length === 0) return undefined;
    return { lines: toRanges([...claimed].sort((a, b) => a - b)), facts: [], nested };
  },
};

/** Sorts lines by their task, and keeps the last few tasks that report an error. */
function findFailedTasks(lines: readonly Line[], { prefix, titleMark }: TaskRunner): Task[] {
  const unprefixed = lines.flatMap(({ number, text }) => {
    const [whole, task] = prefix.exec(text.slice(0, PREFIX_WIDTH)) ?? [];
    return whole && task ? [{ number, task, text: text.slice(whole.length) }] : [];
  });
  const findTitle = (name: string) => titleMark && lines.find(({ text }) => text.startsWith(name + titleMark))?.text;
  return [...groupBy(unprefixed, ({ task }) => task)]
    .filter(([, own]) => own.some(({ text }) => reportsError(text)))
    .slice(-MAX_TASKS)
    .map(([name, own]) => ({ title: findTitle(name) ?? name, lines: own }));
}

/** What the shapes of failures find in a task, under its title, and the lines that they took with the blank ones. */
function readTask({ title, lines }: Task, hints: Hints, others: OtherShapes): { sections: Section[]; lines: Line[] } {
  const part = new Substream(lines);
  const found = others.ask(part.stream, hints, ({ reads }) => reads === "failures");
  if (found.length === 0) return { sections: [], lines: [] };
  const span = [part.outerNumber(1), part.outerNumber(lines.length)] as const;
  const heading = summaryFact(span, `${clip(title, TITLE_WIDTH)}:`, Rank.extra);
  return {
    sections: [{ facts: [heading] }, ...part.nestUnder(heading, found)],
    lines: lines.filter(({ text }, index) => part.stream.isClaimed(index + 1) || text.trim() === ""),
  };
}
