import { groupBy } from "../../text/lists";
import { Rank, type Wording } from "../fact";
import { Trouble } from "../recognise/severity";
import { type Collection, pathOf } from "./collection";
import type { RecordColumn } from "./column";
import { focusedRows } from "./findings";
import { keyTrouble, troubleJudge } from "./roles";
import { pathText } from "./row-text";
import { listed, spell } from "./spell";
import { jqPath, lengthOf } from "./value";

/** Characters for the top fields of a document, of which the shortest go first. */
const SUMMARY_WIDTH = 1600;
const BRIEF = 200;
const FULL = 1200;

/** The fields of a row that has no siblings, such as the document itself, as lines. */
export function outline(collection: Collection, focus: string | undefined): { depth: number; wordings: Wording[] }[] {
  const { columns, nested, parent } = collection;
  const base = pathOf(collection, 0);
  const fields = columns.filter((column) => !nested.has(column));
  const focused = new Set(focus ? focusedRows(collection, focus)[0]?.causes : []);
  const inherited = keyTrouble(parent?.column.path.slice(-1) ?? []);
  const summary = shortest(fields.filter(({ path }) => !parent && path.length <= 1));
  const troubles = new Map(
    fields.map((field) => [field, Math.max(inherited, troubleJudge(field, false)(field.values[0] ?? ""))]),
  );
  const rankOf = (field: RecordColumn): Rank => {
    if (focused.has(field)) return Rank.focus;
    if (summary.has(field)) return Rank.summary;
    if (troubles.get(field) === Trouble.failure) return Rank.failure;
    return troubles.get(field) === Trouble.warning ? Rank.notable : Rank.routine;
  };
  // Siblings share a line, and with it their path. A field that matters has a line to itself.
  const lines = groupBy(fields, (field) =>
    rankOf(field) === Rank.routine ? field.path.slice(0, -1).join("\n") : field,
  );

  return [...lines.values()].flatMap((siblings) => {
    const [first] = siblings;
    if (first === undefined) return [];
    const path = [...base, ...(siblings.length === 1 ? first.path : first.path.slice(0, -1))];
    const pair = (field: RecordColumn) =>
      `${pathText(field.path.slice(-1))}=${spell(field.values[0] ?? "", BRIEF / 2)}`;
    const wording = (width: number, rank: Rank) => {
      const said =
        siblings.length === 1 ? spell(first.values[0] ?? "", width, focus) : listed(siblings, width * 2, pair, " ");
      return { text: `${pathText(path, jqPath)}: ${said}`, rank, shows: 0 };
    };
    const isTrouble = troubles.get(first) === Trouble.failure;
    return {
      depth: path.length,
      wordings: [wording(BRIEF, rankOf(first)), wording(FULL, isTrouble ? Rank.detail : Rank.extra)],
    };
  });
}

function shortest(fields: readonly RecordColumn[]): Set<RecordColumn> {
  const width = ({ path, values }: RecordColumn) =>
    path.join().length + Math.min(BRIEF, lengthOf(values[0] ?? "", BRIEF));
  const kept = new Set<RecordColumn>();
  let room = SUMMARY_WIDTH;
  for (const field of fields.toSorted((a, b) => width(a) - width(b))) {
    room -= width(field);
    if (room >= 0) kept.add(field);
  }
  return kept;
}
