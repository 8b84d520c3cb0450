// The values that one variable took, read from a survey's report when they are first asked for.

import { type Extreme, Spread } from "../stats/spread";
import { Tally } from "../stats/tally";
import { ColumnRecord, SpreadRecord, ValueRecord } from "./layout";

/** One variable of one form, or the same variable of several. A witness is a value's position in the stream. */
export class Column {
  /** `records` has the index in `numbers` of each form's record. */
  constructor(
    private readonly numbers: Float64Array,
    private readonly records: readonly number[],
  ) {}

  get isNumeric(): boolean {
    const { numbers } = this;
    return this.records.every((at) => numbers[at + ColumnRecord.NumberCount] === numbers[at + ColumnRecord.Total]);
  }

  tally(): Tally<number, number> {
    const { numbers, records } = this;
    const tally = new Tally<number, number>();
    for (const record of records) {
      const distinct = numbers[record + ColumnRecord.Distinct] as number;
      if (distinct === 0 || tally.values === undefined) {
        tally.addUncounted(numbers[record + ColumnRecord.Total] as number);
        continue;
      }
      const first = record + ColumnRecord.Size;
      for (let at = first; at < first + distinct * ValueRecord.Size; at += ValueRecord.Size) {
        const witness = numbers[at + ValueRecord.Witness] as number;
        tally.add(numbers[at + ValueRecord.Hash] as number, witness, numbers[at + ValueRecord.Count]);
      }
    }
    return tally;
  }

  spread(): Spread<number> {
    const { numbers } = this;
    const spread = new Spread<number>();
    for (const record of this.records) {
      const count = numbers[record + ColumnRecord.NumberCount] as number;
      const origin = numbers[record + ColumnRecord.FirstNumber] as number;
      if (count === 1) spread.add(origin, numbers[record + ColumnRecord.OnlyNumberWitness] as number);
      if (count <= 1) continue;
      const at = record + ColumnRecord.Size + (numbers[record + ColumnRecord.Distinct] as number) * ValueRecord.Size;
      spread.merge({
        count,
        origin,
        summed: numbers[at + SpreadRecord.Summed] as number,
        sum: numbers[at + SpreadRecord.Sum] as number,
        squares: numbers[at + SpreadRecord.Squares] as number,
        lowest: readExtremes(numbers, at + SpreadRecord.Lowest, at + SpreadRecord.Highest),
        highest: readExtremes(numbers, at + SpreadRecord.Highest, at + SpreadRecord.Size),
      });
    }
    return spread;
  }
}

function readExtremes(numbers: Float64Array, from: number, to: number): Extreme<number>[] {
  const extremes: Extreme<number>[] = [];
  for (let at = from; at < to && Number.isFinite(numbers[at]); at += 2) {
    extremes.push({ value: numbers[at] as number, witness: numbers[at + 1] as number });
  }
  return extremes;
}
