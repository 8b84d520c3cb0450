import { Rank } from "../fact";
import type { Hints } from "../shape";
import type { Collection } from "./collection";
import { explainingRows } from "./explain";
import { focusedRows, kindsOfRow, oddRows, type RecordFinding } from "./findings";

/** The rows to show, best first: each once, for the best of its reasons, and only so many of each rank. */
export function chooseRows(
  collection: Collection,
  { focus, failed }: Hints,
  ofParent: readonly RecordFinding[],
): RecordFinding[] {
  const { rows, depth, parent } = collection;
  const kinds = kindsOfRow(collection, failed);
  const failures = kinds.filter(({ rank }) => rank === Rank.failure);
  const plain = (row: number, rank: Rank) => ({ row, rank, causes: [] });
  const hasFields = rows.some(({ value }) => typeof value !== "string");
  // The deeper a row lies, the less it matters that it is odd.
  const lessened = (odd: RecordFinding) =>
    depth > 1 || (depth > 0 && odd.rank > Rank.notable) ? { ...odd, rank: Rank.extra } : odd;
  const candidates: RecordFinding[] = [
    ...(focus ? focusedRows(collection, focus) : []),
    ...(parent ? [] : [plain(rows.length - 1, Rank.notable)]),
    ...(hasFields ? [plain(0, depth === 0 ? Rank.routine : Rank.extra)] : []),
    ...kinds,
    ...(parent ? [] : explainingRows(collection, failures)),
    ...firstMembers(collection, ofParent, kinds),
    ...oddRows(collection, failures).map(lessened),
  ];
  const room: Record<Rank, number> = {
    [Rank.focus]: 40,
    [Rank.summary]: 0,
    [Rank.failure]: 100,
    [Rank.notable]: failed ? 24 : 12,
    [Rank.detail]: 20,
    [Rank.routine]: 10,
    [Rank.extra]: 1,
  };
  const chosen = new Map<number, RecordFinding>();
  for (const finding of candidates.sort((a, b) => a.rank - b.rank)) {
    const known = chosen.get(finding.row);
    if (known)
      chosen.set(finding.row, { ...finding, ...known, causes: [...new Set([...known.causes, ...finding.causes])] });
    else if (room[finding.rank]-- > 0) chosen.set(finding.row, finding);
  }
  return [...chosen.values()];
}

/** A troubled row often keeps its place or its cause in a nested list, whose own rows report nothing. */
function firstMembers(
  { rows }: Collection,
  ofParent: readonly RecordFinding[],
  kinds: readonly RecordFinding[],
): RecordFinding[] {
  const spoken = new Set(kinds.filter(({ rank }) => rank <= Rank.notable).map(({ row }) => rows[row]?.parentRow));
  return ofParent.flatMap(({ row: parent, rank, alike }) => {
    const row =
      alike && rank <= Rank.notable && !spoken.has(parent)
        ? rows.findIndex(({ parentRow }) => parentRow === parent)
        : -1;
    return row < 0 ? [] : { row, rank: rank === Rank.notable ? Rank.routine : Rank.detail, causes: [] };
  });
}
