// Groups failed tests by their cause, and words each group: one report, and the names of the others.

import { clip, clipMiddle } from "../../../text/clip";
import { groupBy, type NonEmpty } from "../../../text/lists";
import { formatCount, pluralize } from "../../../text/words";
import { type Fact, Rank, type Wording } from "../../fact";
import type { TestFailure } from "./failures";
import { type WeighedLine, Weight } from "./report";
import { indentWidth } from "./sections";

type Group = NonEmpty<TestFailure>;

/**
 * Past this many causes, a failure's name comes before any more of the reports. Past twice as many, causes that differ
 * only in numbers are one.
 */
const MANY = 12;
/** What differs between reports of one cause: a thread, an address, and spacing. */
const INCIDENTAL = /thread '[^']*'(?: \(\d+\))?| at 0x\w+|\s/g;
const BRIEF_LINES = 3;
const NAMES_IN_BRIEF = 4;
/** A longer list of names would not fit any view. */
const NAMES_IN_FULL = [60, 150];

/** One fact for each cause. */
export function testFailureFacts(failures: readonly TestFailure[]): Fact[] {
  const exact = byCause(failures, exactCause);
  const groups = exact.length > MANY * 2 ? byCause(failures, roughCause) : exact;
  const depth = groups.length <= 2 ? 32 : groups.length <= 6 ? 18 : 10;
  return groups.map((group, index) => {
    const [first] = group;
    const word = (rank: Rank, names: number, lines: number, width: number) =>
      wordGroup(group, rank, names, lines, width);
    const longLists = group.length > NAMES_IN_BRIEF ? NAMES_IN_FULL : [];
    return {
      lines: first.span,
      failures: group.map(({ name }) => name),
      pointsAt: first.place && { path: first.place.path, line: first.place.line },
      wordings: [
        ...(index < MANY ? [] : [word(Rank.failure, 1, 0, 0)]),
        ...[NAMES_IN_BRIEF, ...longLists.slice(0, 1)].map((names) => word(Rank.failure, names, BRIEF_LINES, 200)),
        ...(longLists.length > 0 ? longLists : [NAMES_IN_BRIEF]).map((names) =>
          word(Rank.detail, names, depth, 200 + depth * 14),
        ),
      ],
    };
  });
}

/** The lines of a report that say what went wrong, as a key. */
function exactCause({ lines, remark }: TestFailure): string {
  const said = lines.filter(({ weight }) => weight <= Weight.values).map(({ text }) => text.replace(INCIDENTAL, ""));
  return said.join("\n") || (remark ?? "");
}

/** The same without numbers. The cases of a table-driven test fail in one place, each with numbers of its own. */
const roughCause = (failure: TestFailure) =>
  exactCause(failure).replace(/\d+/g, "#") +
  (/\d/.test(exactCause(failure)) ? (failure.place?.text ?? failure.name) : "");

function byCause(failures: readonly TestFailure[], pickKey: (failure: TestFailure) => string): Group[] {
  // Two tests in different places that both merely say `assert False` have little in common.
  const isChance = ([a, b, c]: Group) => b && !c && a.place?.text !== b.place?.text;
  // Those that give no cause have nothing in common, and share a list only to save room.
  const isUnrelated = (group: Group) => exactCause(group[0]) === "" && group.length <= MANY;
  return [...groupBy(failures, pickKey).values()].flatMap((group) =>
    isChance(group) || isUnrelated(group) ? group.map((failure): Group => [failure]) : [group],
  );
}

/** `FAIL name (place)`, up to `depth` lines of the first report, and up to `names` of the other tests. */
function wordGroup(group: Group, rank: Rank, names: number, depth: number, width: number): Wording {
  const [first] = group;
  const lines = weightiest(first.lines, depth, rank === Rank.failure ? Weight.values : Weight.rest);
  const margin = Math.min(...lines.map(({ text }) => indentWidth(text)));
  const body = lines.map(
    ({ text }) => `  ${clipMiddle(text.slice(margin).trimEnd().replace(/ {5,}/g, "    "), width)}`,
  );
  const { place, remark } = first;
  const isPlaced = !place || lines.some(({ text }) => text.includes(place.text));
  const notes = `${remark ? ` - ${clip(remark, 300)}` : ""}${isPlaced ? "" : ` (${place.text})`}`;
  const others = group.length > 1 ? [`  ${listOthers(group, names)}`] : [];
  const text = [`FAIL ${clip(first.name, 240)}${notes}`, ...body, ...others].join("\n");
  return { text, rank, shows: Math.min(lines.length + 1, first.span[1] - first.span[0] + 1) };
}

/** Up to `count` of the lines that matter most, none with a weight past `lightest`, in the order of the output. */
function weightiest(lines: readonly WeighedLine[], count: number, lightest: number): WeighedLine[] {
  return lines
    .filter(({ weight }) => weight <= lightest)
    .sort((a, b) => a.weight - b.weight)
    .slice(0, count)
    .sort((a, b) => a.number - b.number);
}

/** `3 others alike: a, b, +1 more`. In a long list, a file is named once for the tests in it that follow. */
function listOthers([first, ...others]: Group, count: number): string {
  const filePrefix = (name = "") => name.slice(0, name.indexOf("::") + 1);
  const names = others.slice(0, count).map(({ name, place }, index) => {
    const isSameFile =
      others.length > MANY && filePrefix(name) !== "" && filePrefix(name) === filePrefix(others[index - 1]?.name);
    const shortName = clip(isSameFile ? name.slice(name.indexOf("::")) : name, 160);
    const isImplied = others.length > MANY && name.startsWith(place?.path ?? "");
    if (!place || isImplied || place.text === first.place?.text) return shortName;
    return `${shortName} (${place.text})`;
  });
  const rest = others.length > count ? [`+${formatCount(others.length - count)} more`] : [];
  const cause = exactCause(first);
  const likeness = others.slice(0, count).every((other) => exactCause(other) === cause)
    ? "alike"
    : "alike but for numbers";
  return `${pluralize(others.length, "other")} ${cause ? likeness : "with no cause given"}: ${[...names, ...rest].join(", ")}`;
}
