import { type Collection, collect } from "../../records/collection";
import { RecordFields } from "../../records/value";
import type { Grid } from "./grid";

/** `1,234` is left out: it could be a thousand or one. */
const PLAIN = /\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|\d+,\d\d?/;
const GROUPED = /\d{1,3}(?:(?:[,'’\s]\d{3})+\.|(?:[.\s]\d{3})+,)\d+/;
const AMOUNT = new RegExp(`^-?([$€£¥]?)(?:${PLAIN.source}|${GROUPED.source})(\\s?(?:[A-Za-z%]{1,3}|[$€£¥]))?$`);
const SAMPLED_ROWS = 50;

const quoted = (cell = "") => (cell.length > 1 && cell[0] === '"' && cell.endsWith('"') ? cell : `"${cell}"`);

/** The rows as records. A cell keeps its spelling, and counts as a number if it has its column's unit. */
export function asCollection({ names, rows }: Grid): Collection | undefined {
  const unitOf = (cell = "") => {
    const match = AMOUNT.exec(cell);
    return match ? `${match[1]}${match[2] ?? ""}` : undefined;
  };
  const units = names.map((_, at) => {
    const seen = rows.slice(0, SAMPLED_ROWS).map(({ cells }) => unitOf(cells[at]));
    return seen.find((unit) => unit && seen.filter((other) => other === unit).length > seen.length * 0.9) ?? "";
  });
  const keys = [...names];
  const values = rows.map(({ cells }) => {
    const spelled = keys.map((_, at) => (unitOf(cells[at]) === units[at] ? `${cells[at]}` : quoted(cells[at])));
    return new RecordFields(keys, spelled);
  });
  return collect(values)[0];
}
