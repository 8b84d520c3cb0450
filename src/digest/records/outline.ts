import { Rank, type Wording } from "../fact";
import { Trouble } from "../trouble";
import { type Collection, pathOf } from "./collection";
import { type Column, groupBy } from "./column";
import { focusedRows } from "./findings";
import { keyTrouble, troubleJudge } from "./roles";
import { pathText } from "./row-text";
import { listed, spell } from "./spell";
import { jqPath } from "./value";

const MAX_SUMMARY_FIELDS = 25;
const WIDTH = 200;
const FULL_WIDTH = 1200;

/** The fields of a row that has no siblings, such as the document itself: the wordings of one fact to a line. */
export function outline(collection: Collection, focus: string | undefined): Wording[][] {
  const { columns, nested, parent } = collection;
  const base = pathOf(collection, 0);
  const focused = new Set(focus ? focusedRows(collection, focus)[0]?.causes : []);
  const inherited = keyTrouble(parent?.column.path.slice(-1) ?? []);
  const rankOf = (column: Column, index: number): Rank => {
    if (focused.has(column)) return Rank.focus;
    const trouble = Math.max(inherited, troubleJudge(column, false)(column.values[0] ?? ""));
    if (trouble === Trouble.failure) return Rank.failure;
    if (!parent && column.path.length <= 1 && index < MAX_SUMMARY_FIELDS) return Rank.summary;
    return trouble === Trouble.warning ? Rank.notable : Rank.routine;
  };
  const fields = columns
    .filter((column) => !nested.has(column))
    .map((column, index) => ({ ...column, rank: rankOf(column, index) }));
  const tops = fields.filter(({ path }) => path.length <= 1).length;
  // Siblings share a line, and with it their path. A field that matters has a line to itself.
  const lines = groupBy(fields, (field) => (field.rank === Rank.routine ? field.path.slice(0, -1).join("\n") : field));
  return [...lines.values()].map((siblings): Wording[] => {
    const [{ path, values, rank }] = siblings as [(typeof fields)[number]];
    if (siblings.length === 1) {
      const line = (width: number) =>
        `${pathText([...base, ...path], jqPath)}: ${spell(values[0] ?? "", width, focus)}`;
      const brief = { text: line(rank === Rank.summary && tops > 10 ? WIDTH / 2 : WIDTH), rank, shows: 0 };
      return [brief, { text: line(FULL_WIDTH), rank: rank === Rank.failure ? Rank.detail : Rank.extra, shows: 0 }];
    }
    const pair = (field: Column) => `${pathText(field.path.slice(-1))}=${spell(field.values[0] ?? "", WIDTH / 2)}`;
    const line = (width: number) =>
      `${pathText([...base, ...path.slice(0, -1)], jqPath)}: ${listed(siblings, width, pair, " ")}`;
    return [
      { text: line(WIDTH * 2), rank, shows: 0 },
      { text: line(FULL_WIDTH), rank: Rank.extra, shows: 0 },
    ];
  });
}
