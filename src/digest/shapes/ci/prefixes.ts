import { clip } from "../../../text/clip";
import { groupBy } from "../../../text/lists";
import type { Section } from "../../claims";
import { type Fact, Rank } from "../../fact";
import { type Hints, rangesOf } from "../../shape";
import type { Line, Stream } from "../../stream";
import { askShapes, shapesNamed } from "../ask";
import { isError } from "./errors";
import { StepPart } from "./part";

/** Tools that run others and mark each line with its source. The first group of `prefix` names the source. */
const RUNNERS = [
  // buildx
  { clue: "\n#", sign: /\n#\d+ \d+\.\d+ /, prefix: /^(#\d+) \d+\.\d+(?: |$)/ },
  // Compose
  { clue: " | ", sign: /\n[a-z][\w.-]*(?:[-_]\d+| ) +\| /, prefix: /^([a-z][\w.-]*) +\|(?: |$)/ },
  // Turborepo
  { clue: ": cache ", sign: /: cache (?:miss|hit|bypass), /, prefix: /^([@a-z][\w@/.-]*:[a-z][\w:-]*):(?: |$)/ },
  // pnpm
  {
    clue: "$ ",
    sign: /\n[\w@/.-]+ [\w:-]+\$ /,
    prefix: /^([\w@.-]*[/.][\w@/.-]* [a-z][\w:-]*|[\w-]+ (?:test|build|lint)):(?: |$)/,
  },
];
const PREFIX_WIDTH = 120;
const MAX_SOURCES = 8;

/**
 * Reads each source that reports an error by itself, since their lines may be interleaved. What no shape takes stays
 * in the stream with its prefix, so a service's log keeps its name.
 */
export function claimPrefixed(stream: Stream, hints: Hints): Section[] {
  const { sample } = stream;
  return RUNNERS.filter(({ clue, sign }) => sample.includes(clue) && sign.test(sample)).flatMap(({ prefix }) => {
    const lines = stream.lines().flatMap(({ number, text }) => {
      const [whole, source] = prefix.exec(text.slice(0, PREFIX_WIDTH)) ?? [];
      return whole && source ? [{ number, source, text: text.slice(whole.length) }] : [];
    });
    return [...groupBy(lines, ({ source }) => source)]
      .filter(([, own]) => own.some(({ text }) => isError(text)))
      .slice(-MAX_SOURCES)
      .flatMap(([source, own]) => claimSource(stream, source, own, hints));
  });
}

function claimSource(stream: Stream, source: string, lines: readonly Line[], hints: Hints): Section[] {
  const part = new StepPart(lines);
  const claims = askShapes(part.stream, shapesNamed("tests", "trace", "diagnostics"), hints);
  if (claims.length === 0) return [];
  const taken = lines.filter(({ text }, index) => part.stream.isClaimed(index + 1) || text.trim() === "");
  stream.take(rangesOf(taken.map(({ number }) => number)));
  const title = stream.lines().find(({ text }) => text.startsWith(`${source} [`))?.text ?? source;
  const heading: Fact = {
    lines: [part.numberOf(1), part.numberOf(lines.length)],
    wordings: [{ text: `${clip(title, 160)}:`, rank: Rank.extra, shows: 0 }],
  };
  return [{ facts: [heading] }, ...part.place(claims, heading)];
}
