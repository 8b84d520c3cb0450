import { redact } from "../text/redact";
import { formatCount, pluralize } from "../text/words";
import { type Fact, Rank, type Wording } from "./fact";
import type { Choice } from "./select";

/** What a view says around its facts. */
export interface ViewFrame {
  /** How the command ended, such as `exit 1`. */
  readonly status: string | undefined;
  /** Remarks on the stream itself, such as its name or a cap on its size. */
  readonly notes: readonly string[];
  readonly lineCount: number;
  /** Lines that reached the reader before the view. */
  readonly linesPassedOn: number;
  /** The numbers of later lines that did so one by one. */
  readonly linesTold?: ReadonlySet<number>;
  readonly retrieval: string | undefined;
}

export interface View {
  readonly text: string;
  readonly lines: { readonly total: number; readonly shown: number; readonly omitted: number };
}

type Chosen = readonly (readonly [Fact, Choice])[];

const AROUND = 5;

export function printFact({ label, lines }: Fact, wording: Wording): string {
  const prefix = label === undefined ? "" : label === "line" ? `${lines[0]}: ` : `${formatCount(label.count)}x `;
  return `${prefix}${redact(wording.text)}\n`;
}

export function render(frame: ViewFrame, chosen: Chosen, address: string): View {
  const total = frame.lineCount;
  const isInView = (line: number) =>
    chosen.some(([{ lines }, { wording }]) => lines[0] <= line && line < lines[0] + wording.shows);
  const told = [...(frame.linesTold ?? [])].filter((line) => line > frame.linesPassedOn && !isInView(line)).length;
  const shown = Math.min(total, frame.linesPassedOn + told + shownLines(chosen, frame.linesPassedOn));
  const omitted = total - shown;
  const passedOn = frame.linesPassedOn > 0 ? [`the first ${formatCount(frame.linesPassedOn)} above`] : [];
  const head = [frame.status, ...frame.notes, pluralize(total, "line"), ...passedOn].filter(Boolean).join(", ");
  const body = chosen.map(([, { text }]) => text).join("");
  const count =
    shown === 0
      ? `all ${formatCount(total)} summarised`
      : `${formatCount(shown)} shown, ${formatCount(omitted)} omitted`;
  const foot = `${count}: pith get ${address} ${retrievalFor(frame, chosen)}`;
  return { text: `[pith] ${head}\n${body}[${foot}, or --grep TEXT]\n`, lines: { total, shown, omitted } };
}

function shownLines(chosen: Chosen, passedOn: number): number {
  const isFocus = ([, { wording }]: Chosen[number]) => wording.rank === Rank.focus;
  const others = chosen.filter((entry) => !isFocus(entry));
  const isRepeat = ([{ lines }]: Chosen[number]) =>
    others.some(([{ lines: span }, { wording }]) => span[0] <= lines[0] && lines[1] < span[0] + wording.shows);
  return [...others, ...chosen.filter((entry) => isFocus(entry) && !isRepeat(entry))].reduce(
    (sum, [{ lines }, { wording }]) => sum + Math.max(0, wording.shows - Math.max(0, passedOn + 1 - lines[0])),
    0,
  );
}

/** Points at what a reader is likeliest to want next: the lines around the most important one. */
function retrievalFor({ retrieval, lineCount, linesPassedOn }: ViewFrame, chosen: Chosen): string {
  const continuation = chosen.find(([, { wording }]) => wording.continuation)?.[1].wording.continuation;
  const given = continuation ?? retrieval;
  if (given) return given;
  const urgency = ({ wordings }: Fact) =>
    wordings[0]?.rank === Rank.summary ? Rank.routine : (wordings[0]?.rank ?? 0);
  const [fact] = chosen
    .filter(([, { wording }]) => wording.shows > 0)
    .map(([fact]) => fact)
    .sort((a, b) => urgency(a) - urgency(b));
  const [first, last] = fact?.lines ?? [linesPassedOn + 1, linesPassedOn + 1];
  const from = Math.max(1, Math.min(lineCount, first) - AROUND);
  return `${from}-${Math.min(lineCount, Math.min(last, first + 12 * AROUND) + AROUND)}`;
}
