import { clipMiddle } from "../../text/clip";
import { redact } from "../../text/redact";
import { formatCount, pluralize } from "../../text/words";
import { Rank, type Wording } from "../fact";
import type { Collection } from "./collection";
import type { RecordFinding } from "./findings";
import { fieldNames, profileLines, rosterLine } from "./profile";
import type { RowWriter } from "./row-text";
import { listed } from "./spell";

const BRIEF = 300;
const FULL = 900;

const described = (text: string, rank: Rank): Wording => ({ text, rank, shows: 0 });

/** The path and size, then the names of the fields, then what each holds. */
export function headingWordings(collection: Collection, isMain: boolean): Wording[] {
  const { pattern, rows, columns, depth } = collection;
  const size =
    typeof rows[0]?.step === "string" ? pluralize(rows.length, "entry", "entries") : pluralize(rows.length, "row");
  const title = pattern ? `${clipMiddle(redact(pattern), 160)}: ${size}` : size;
  const named = columns.filter(({ path }) => path.length > 0);
  const ordinary = depth <= 1 ? Rank.routine : Rank.extra;
  return [
    described(title, depth === 0 || isMain ? Rank.summary : ordinary),
    ...(named.length > 0 ? [described(`${title} with ${fieldNames(named)}`, isMain ? Rank.notable : ordinary)] : []),
    described(
      [title, ...profileLines(collection)].join("\n  "),
      isMain ? Rank.notable : depth === 0 ? Rank.routine : Rank.extra,
    ),
  ];
}

export function rosterWordings(collection: Collection): Wording[] {
  const roster = (width: number, rank: Rank) => {
    const line = rosterLine(collection, width);
    return line === undefined ? [] : [described(`  ${line}`, rank)];
  };
  return [...roster(BRIEF, Rank.routine), ...roster(FULL * 2, Rank.extra)];
}

/** `shows` is how many lines the row has to itself. */
export function rowWordings(
  writer: RowWriter,
  finding: RecordFinding,
  lineOf: (row: number) => number,
  shows: number,
): Wording[] {
  const { row, rank, alike = [] } = finding;
  const name = (other: number) =>
    writer.shortName(other) ?? (writer.address(other).slice(0, -2) || `line ${lineOf(other)}`);
  const matters = rank <= Rank.failure;
  const text = (width: number) => {
    const names = rank <= Rank.notable ? `: ${listed(alike, matters ? width : width / 4, name)}` : "";
    const others = alike.length > 0 ? ` (${formatCount(alike.length)} more like it${names})` : "";
    return writer.address(row) + writer.cells(finding, width) + others;
  };
  return [
    { text: text(BRIEF), rank, shows },
    { text: text(FULL), rank: matters ? Rank.detail : Rank.extra, shows },
  ];
}
