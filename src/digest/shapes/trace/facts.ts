import { clip, clipMiddle } from "../../../text/clip";
import { groupBy, type NonEmpty } from "../../../text/lists";
import { pluralize } from "../../../text/words";
import { type Fact, Rank, type Wording } from "../../fact";
import { pointOf } from "../../recognise/location";
import type { Stack, Trace } from "./traces";
import { identityOf, ownFrames, saidIn, type TraceDepth, wordStack } from "./wordings";

const MAX_TRACES = 100;
/** Of a longer chain of causes, both ends are kept. */
const MAX_STACKS = 8;
const BRIEF: TraceDepth = { frames: 1, said: 4, width: 300, quotesSource: false };
const FULL: TraceDepth = { frames: 6, said: 14, width: 600, quotesSource: true };
const FULLEST: TraceDepth = { ...FULL, frames: 20 };
const THREAD = /^(?:goroutine \d|"[^"]+" #\d|Thread 0x)/;

export function traceFacts(traces: readonly Trace[]): Fact[] {
  // Where traces abound, the last is the one that ended the program, and the rare ones are news.
  const isLast = (same: readonly Trace[]) => Number(same.at(-1) === traces.at(-1));
  return [...groupBy(traces, keyOf).values()]
    .sort((a, b) => Number(isThread(a[0])) - Number(isThread(b[0])) || isLast(b) - isLast(a) || a.length - b.length)
    .slice(0, MAX_TRACES)
    .map(factOf)
    .sort((a, b) => a.lines[0] - b.lines[0]);
}

const messagesOf = ({ before, after }: Stack) =>
  saidIn([...before, ...after]).filter((text) => !text.includes("Traceback ("));
const messageOf = ({ stacks, logged }: Trace) => [logged ?? [], ...stacks.map(messagesOf)].flat().join(" ");

/** A stack in a dump of all threads, which reports no error of its own. */
const isThread = ({ stacks }: Trace) => THREAD.test(stacks[0].before[0] ?? "");

/** Traces are the same when the same kinds of error passed through the same frames of the user's. */
function keyOf({ stacks }: Trace): string {
  const kindOf = (stack: Stack) => messagesOf(stack)[0]?.split(":", 1)[0]?.replace(/\d+/g, "");
  return stacks.map((stack) => `${kindOf(stack)} ${ownFrames(stack).map(identityOf).join(" ")}`).join("\n");
}

function factOf(same: NonEmpty<Trace>, priority: number): Fact {
  const [trace] = same;
  const isFailure = !isThread(trace);
  const root = (trace.stacks[0].isInnermostLast ? undefined : trace.stacks.at(-1)) ?? trace.stacks[0];
  const frame = ownFrames(root).find(({ kind }) => kind === "user");
  const name = messagesOf(root).find((text) => /error|exception|panic/i.test(text)) ?? messagesOf(root)[0];
  const others = isFailure ? otherMessages(same) : [];
  return {
    wordings: [
      word(trace, BRIEF, isFailure ? Rank.failure : Rank.notable, others),
      word(trace, FULL, isFailure ? Rank.detail : Rank.extra, others),
      word(trace, FULLEST, isFailure && priority < 3 ? Rank.detail : Rank.extra, others),
    ],
    lines: [trace.first, same.at(-1)?.last ?? trace.last],
    label: same.length > 1 ? { count: same.length } : "line",
    priority,
    ...(isFailure && {
      failures: [clip((name ?? frame?.text ?? "stack trace").trim().replace(/\b(?:0x\w+|\d+)\b/g, "N"), 200)],
      pointsAt: pointOf(frame?.place),
    }),
  };
}

/** What the repeats say that the first does not: the rarest wordings, or else the last one's numbers. */
function otherMessages(same: NonEmpty<Trace>): string[] {
  const [first, ...forms] = groupBy(same, (trace) => messageOf(trace).replace(/\d+/g, "")).values();
  const known = new Set(same[0].stacks.flatMap(messagesOf));
  const others = [...forms.sort((a, b) => a.length - b.length).map(([trace]) => trace), ...(first?.slice(-1) ?? [])];
  const news = others.map(({ stacks }) => stacks.flatMap(messagesOf).filter((text) => !known.has(text)));
  return news.filter(({ length }) => length > 0).map((texts) => texts.map((text) => text.trim()).join(" "));
}

function word({ stacks, logged }: Trace, depth: TraceDepth, rank: Rank, others: readonly string[]): Wording {
  const extra = stacks.length - MAX_STACKS;
  const rows = stacks.flatMap((stack, index) => {
    if (index < MAX_STACKS / 2 || index >= MAX_STACKS / 2 + extra) return wordStack(stack, depth);
    return index === MAX_STACKS / 2 ? [{ text: `… ${pluralize(extra, "more error")}`, isShown: false }] : [];
  });
  const limit = Math.min(depth.frames, 6);
  const text = [
    ...(logged ? [clipMiddle(logged, depth.width)] : []),
    ...rows.map(({ text }) => text),
    ...others.slice(0, limit).map((other) => `  also ${clipMiddle(other, 300)}`),
    ...(others.length > limit ? [`  … ${pluralize(others.length - limit, "other message")}`] : []),
  ].join("\n");
  return { text, rank, shows: rows.filter(({ isShown }) => isShown).length };
}
