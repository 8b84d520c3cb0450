// Words each group of diagnostics: one problem in full, and then the places of the others.

import { clip, clipMiddle } from "../../../text/clip";
import { groupBy } from "../../../text/lists";
import { formatCount } from "../../../text/words";
import { type Fact, Rank, type Wording } from "../../fact";
import { sharedFolder } from "../../file-lists";
import { parseLocation } from "../../recognise/location";
import { type DiagnosticGroup, describeDifference, distinguishingNotes, fullMessage, groupDiagnostics } from "./groups";
import { placeToFix, type ToolDiagnostic } from "./parse";

/** No budget has room for more groups than this. */
const MAX_GROUPS = 200;
/** A group of at most this many problems is rare, and worded in full. */
const RARE = 3;
/** With more groups than this, quoted source costs more than it tells. */
const FEW_GROUPS = 6;

/** One fact for each group: errors first, then problems of no stated severity, then warnings. */
export function problemFacts(problems: readonly ToolDiagnostic[], failed: boolean): Fact[] {
  // When the command failed, a problem of no stated severity is taken to be why.
  const isFailure = ({ severity }: ToolDiagnostic) => severity === "error" || (failed && !severity);
  const weight = ({ variants: [[model]] }: DiagnosticGroup) =>
    model.severity === "error" ? 0 : model.severity ? 2 : 1;
  const groups = groupDiagnostics(problems)
    .sort((a, b) => weight(a) - weight(b) || a.turn - b.turn)
    .slice(0, MAX_GROUPS);
  const worst = groups.filter((group) => weight(group) === weight(groups[0] ?? group));

  return groups
    .map((group, priority) => {
      const [[model]] = group.variants;
      const { length: count } = group.problems;
      const quotes = worst.length <= FEW_GROUPS && worst.includes(group) && count <= RARE;
      const wordings = chooseDepths(group, isFailure(model), quotes)
        .map((depth) => wordGroup(group, depth))
        .filter(({ text }, index, all) => text !== all[index - 1]?.text);
      const fact: Fact = {
        wordings,
        priority,
        lines: [model.first, group.problems.reduce((last, problem) => Math.max(last, problem.last), 0)],
        ...(count > 1 && { label: { count } }),
        ...(isFailure(model) && {
          failures: [...new Set(group.problems.map(nameFailure))],
          pointsAt: parseLocation(placeToFix(model)),
        }),
      };
      return { fact, weight: weight(group) };
    })
    .sort((a, b) => a.weight - b.weight || a.fact.lines[0] - b.fact.lines[0])
    .map(({ fact }) => fact);
}

/** The depths of a group's wordings, from the briefest. Errors get more notes and places than warnings. */
function chooseDepths({ variants, problems }: DiagnosticGroup, isFailure: boolean, quotes: boolean): DiagnosticDepth[] {
  const isError = variants[0][0].severity === "error";
  const brief = { rank: isFailure ? Rank.failure : Rank.notable, width: 240, places: 3, notes: 0, source: 0 };
  const notes = isError ? 4 : problems.length <= RARE ? 2 : 0;
  const places = isError ? 20 : Math.min(12, Math.max(5, variants.length));
  const full = { rank: Rank.detail, width: 400, places, notes, source: 0 };
  const fullest = { ...full, places: isError ? 150 : places, source: quotes ? 5 : 0 };
  return [brief, full, fullest, { ...fullest, rank: Rank.extra, places: Math.max(fullest.places, 25) }];
}

/** Names a failure by its file and message, which stay the same when an edit moves its line. */
function nameFailure(problem: ToolDiagnostic): string {
  const path = parseLocation(placeToFix(problem))?.path;
  return clip(`${path ? `${path}: ` : ""}${fullMessage(problem)}`, 200);
}

/** How much of a group one wording holds: characters to a line, other places, notes, and lines of source. */
interface DiagnosticDepth {
  readonly rank: Rank;
  readonly width: number;
  readonly places: number;
  readonly notes: number;
  readonly source: number;
}

/** A line of quoted source with nothing but its number and bar. */
const EMPTY_GUTTER = /^[\s\d|│]*$/;

function wordGroup(group: DiagnosticGroup, depth: DiagnosticDepth): Wording {
  const [[model]] = group.variants;
  const telling = distinguishingNotes(model);
  const source = quotedSource(model.source, depth.source);
  const unquoted = [...new Set(model.notes)].filter((note) => !source.some((line) => line.endsWith(note)));
  const others = unquoted.filter((note) => !telling.includes(note)).slice(0, depth.notes);
  const notes = unquoted.filter((note) => telling.includes(note) || others.includes(note));
  const shown = [
    [model.place, clipMiddle(model.message, depth.width)].filter(Boolean).join(": "),
    ...(model.origin ? [`  ${clipMiddle(model.origin.text, depth.width)}`] : []),
    ...source,
    ...notes.map((note) => `  ${clipMiddle(note, depth.width)}`),
  ];
  const text = [...shown, ...otherPlaces(group, depth.places)].join("\n");
  return { text, rank: depth.rank, shows: Math.min(shown.length, model.last - model.first + 1) };
}

/** Up to `limit` lines of quoted source: those that end at the caret, or else the first. */
function quotedSource(source: readonly string[], limit: number): string[] {
  const lines = source.filter((line) => !EMPTY_GUTTER.test(line));
  const end = lines.findIndex((line) => /^[\s|│_~-]*\^|^\s*~+$/.test(line)) + 1 || Math.min(limit, lines.length);
  return lines.slice(Math.max(0, end - limit), end).map((line) => clip(line, 200));
}

/**
 * The line `also b.ts:3, c.ts:9; 'tax' at d.ts:2, +5 more`. Each different message gets one place before any gets two.
 */
function otherPlaces({ variants }: DiagnosticGroup, limit: number): string[] {
  const [[model]] = variants;
  const all = variants.flatMap((variant) =>
    [...groupBy(variant, placeToFix)]
      .filter(([place]) => place && (variant[0] !== model || place !== placeToFix(model)))
      .map(([place = ""], turn) => ({ place, turn: variant[0] === model ? turn + 1 : turn, like: variant[0] })),
  );
  if (all.length === 0) return [];
  // One more place is about as short as `+1 more`.
  const count = all.length === limit + 1 ? all.length : limit;
  const kept = new Set(all.toSorted((a, b) => a.turn - b.turn).slice(0, count));
  const folder = longFolder([placeToFix(model) ?? "", ...[...kept].map(({ place }) => place)]);
  const short = (place: string) => (folder && place.startsWith(folder) ? `…/${place.slice(folder.length)}` : place);
  const label = (like: ToolDiagnostic) => (like === model ? "" : `${clip(describeDifference(like, model), 100)} at `);
  const lists = [
    ...groupBy(
      all.filter((entry) => kept.has(entry)),
      ({ like }) => like,
    ),
  ].map(([like, entries]) => label(like) + entries.map(({ place }) => short(place)).join(", "));
  const rest = all.length > kept.size ? `, +${formatCount(all.length - kept.size)} more` : "";
  return [`  also ${lists.join("; ")}${rest}`];
}

/** A long absolute start that all places share, which only the first need spell out. */
function longFolder(places: readonly string[]): string {
  const folder = sharedFolder(places);
  return folder.startsWith("/") && folder.length > 10 ? folder : "";
}
