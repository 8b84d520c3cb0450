import { estimateTokens } from "../../text/tokens";
import { type Fact, Rank, type Wording } from "../fact";
import type { Hints } from "../shape";
import { chooseRows } from "./choose";
import { ancestry, type Collection, collect, pathOf } from "./collection";
import type { RecordFinding } from "./findings";
import { outline } from "./outline";
import { isMessage } from "./roles";
import { RowWriter } from "./row-text";
import type { Value, ValuePath } from "./value";
import { headingWordings, rosterWordings, rowWordings } from "./wordings";

/** One outermost row, such as a document or a line of a table, and where it stands. */
export interface RecordEntry {
  readonly value: Value;
  readonly lines: Fact["lines"];
}

type Ration = (wordings: readonly Wording[]) => Wording[];

/** The parts of the budget within which ordinary content is still added: rows, and the fields of single rows. */
const ROUTINE_SHARE = 0.3;
const FIELDS_SHARE = 0.2;
/** Later collections appear only for a failure or the focus. */
const MAX_PROFILED = 30;
const MAX_SECTIONS = 200;

/** What a reader needs of rows too many to show, and the path of the row most worth fetching. */
export function recordFacts(
  entries: readonly RecordEntry[],
  hints: Hints,
): { facts: Fact[]; lead: ValuePath | undefined } {
  const collections = collect(entries.map(({ value }) => value));
  const ration = rationing(hints.budget * ROUTINE_SHARE);
  const sections = new Map<Collection, Fact[]>();
  const chosen = new Map<Collection | undefined, RecordFinding[]>();
  const leads: { path: ValuePath; rank: number }[] = [];
  const isSingle = ({ rows, depth }: Collection) => rows.length === 1 && depth === 0;

  const fieldRation = rationing(hints.budget * FIELDS_SHARE);
  for (const single of collections.filter(isSingle).slice(0, MAX_SECTIONS)) {
    const fields = outline(single, hints.focus).map(({ depth, wordings }) => ({
      priority: depth,
      wordings,
      lines: span(entries),
    }));
    for (const field of fields.toSorted((a, b) => a.priority - b.priority))
      field.wordings = fieldRation(field.wordings);
    sections.set(single, fields);
  }

  // The shallowest and then the largest collections have the first call on the ration.
  const tables = collections
    .filter((collection) => !isSingle(collection))
    .sort((a, b) => a.depth - b.depth || b.rows.length - a.rows.length);
  for (const [turn, table] of tables.entries()) {
    const isProfiled = turn < MAX_PROFILED;
    const findings = chooseRows(table, hints, chosen.get(table.parent?.collection) ?? []).filter(
      ({ rank }) => isProfiled || rank <= Rank.failure,
    );
    const [best] = findings;
    if (!isProfiled && (best === undefined || chosen.size > MAX_SECTIONS)) continue;
    const isMain = turn === 0 || (isProfiled && holdsMessages(table));
    chosen.set(table, findings);
    sections.set(table, tableFacts(table, findings, { entries, ration, isMain, focus: hints.focus }));
    leads.push({ path: pathOf(table, best?.row ?? 0), rank: Math.min(best?.rank ?? Rank.extra, Rank.notable) });
  }

  const [lead] = leads.sort((a, b) => a.rank - b.rank);
  return { facts: collections.flatMap((collection) => sections.get(collection) ?? []), lead: lead?.path };
}

function tableFacts(
  collection: Collection,
  findings: readonly RecordFinding[],
  {
    entries,
    ration,
    isMain,
    focus,
  }: { entries: readonly RecordEntry[]; ration: Ration; isMain: boolean; focus?: string },
): Fact[] {
  const lines = span(entries);
  const heading: Fact = { wordings: ration(headingWordings(collection, isMain)), lines };
  const roster = collection.depth === 0 ? ration(rosterWordings(collection)) : [];
  const writer = new RowWriter(collection, focus);
  const linesOf = (row: number) => entries[ancestry(collection, row)[0]?.row ?? 0]?.lines ?? lines;
  const rows = findings.map((finding, priority): { row: number; fact: Fact } => {
    const [first, last] = linesOf(finding.row);
    const shows = collection.parent ? 0 : last - first + 1;
    const wordings = ration(rowWordings(writer, finding, (row) => linesOf(row)[0], shows));
    const label = entries.length > 1 ? "line" : undefined;
    return { row: finding.row, fact: { wordings, lines: [first, last], label, under: heading, priority } };
  });
  return [
    heading,
    ...(roster.length > 0 ? [{ wordings: roster, lines, under: heading }] : []),
    ...rows.sort((a, b) => a.row - b.row).map(({ fact }) => fact),
  ];
}

/** Charges each wording to an allowance of tokens, and makes routine ones extra once they would overdraw it. */
function rationing(allowance: number): Ration {
  let left = allowance;
  return (wordings) => {
    let [paid, isExtra] = [0, false];
    return wordings.map((wording) => {
      const cost = estimateTokens(wording.text) - paid;
      isExtra ||= wording.rank === Rank.extra || (wording.rank === Rank.routine && cost > left);
      if (isExtra) return { ...wording, rank: Rank.extra };
      [left, paid] = [left - cost, paid + cost];
      return wording;
    });
  };
}

const span = (entries: readonly RecordEntry[]) => [entries[0]?.lines[0] ?? 1, entries.at(-1)?.lines[1] ?? 1] as const;

const holdsMessages = ({ columns, rows, depth }: Collection) =>
  depth <= 1 && columns.some((column) => isMessage(column) && column.rows.length > rows.length / 2);
