import { clip, clipMiddle } from "../../../text/clip";
import { groupBy } from "../../../text/lists";
import { formatCount } from "../../../text/words";
import type { Rank, Wording } from "../../fact";
import { sharedFolder } from "../listing/names";
import { difference, type Group, tellingNotes } from "./groups";
import { ownPlace, type Problem } from "./problem";

/** How much of a group one wording holds. */
export interface DiagnosticDepth {
  readonly rank: Rank;
  readonly width: number;
  readonly places: number;
  readonly notes: number;
  readonly source: number;
}

const EMPTY_GUTTER = /^[\s\d|│]*$/;

export function wordGroup(group: Group, depth: DiagnosticDepth): Wording {
  const [[model]] = group.variants;
  const telling = tellingNotes(model);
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

/** The lines that lead up to the caret. */
function quotedSource(source: readonly string[], limit: number): string[] {
  const lines = source.filter((line) => !EMPTY_GUTTER.test(line));
  const end = lines.findIndex((line) => /^[\s|│_~-]*\^|^\s*~+$/.test(line)) + 1 || Math.min(limit, lines.length);
  return lines.slice(Math.max(0, end - limit), end).map((line) => clip(line, 200));
}

/** Every variant gets one place before any gets two. */
function otherPlaces({ variants }: Group, limit: number): string[] {
  const [[model]] = variants;
  const all = variants.flatMap((variant) =>
    [...groupBy(variant, ownPlace)]
      .filter(([place]) => place && (variant[0] !== model || place !== ownPlace(model)))
      .map(([place = ""], turn) => ({ place, turn: variant[0] === model ? turn + 1 : turn, like: variant[0] })),
  );
  if (all.length === 0) return [];
  const kept = new Set(all.toSorted((a, b) => a.turn - b.turn).slice(0, all.length === limit + 1 ? undefined : limit));
  const folder = longFolder([ownPlace(model) ?? "", ...[...kept].map(({ place }) => place)]);
  const short = (place: string) => (folder && place.startsWith(folder) ? `…/${place.slice(folder.length)}` : place);
  const label = (like: Problem) => (like === model ? "" : `${clip(difference(like, model), 100)} at `);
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
