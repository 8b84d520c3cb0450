// Sums up the numbers of a column, and finds the outliers.

export interface Extreme<Witness> {
  readonly value: number;
  readonly witness: Witness;
}

const KEPT_AT_EACH_END = 3;
const FAR_FROM_ZERO = 20;
const MIN_SAMPLE = 20;
/** In standard deviations of the other values. High enough that an ordinary long tail stays inside. */
const OUTLIER_DISTANCE = 12;

/** What is known of the numbers of one column. */
interface Summary<Witness> {
  readonly count: number;
  /** How many of them are in the sums. A survey sums only a sample of those between the extremes. */
  readonly summed: number;
  /** The sums are of offsets from this first value, so that large numbers keep their precision. */
  readonly origin: number;
  readonly sum: number;
  readonly squares: number;
  /** The most extreme first. */
  readonly lowest: readonly Extreme<Witness>[];
  readonly highest: readonly Extreme<Witness>[];
}

/** Follows the numbers of one column in constant memory: their range, and the ones far from the rest. */
export class Spread<Witness> implements Summary<Witness> {
  count = 0;
  summed = 0;
  origin = Number.NaN;
  sum = 0;
  squares = 0;
  readonly lowest: Extreme<Witness>[] = [];
  readonly highest: Extreme<Witness>[] = [];
  private lowBar = Number.POSITIVE_INFINITY;
  private highBar = Number.NEGATIVE_INFINITY;

  add(value: number, witness: Witness): void {
    if (this.count++ === 0) this.origin = value;
    this.summed++;
    const offset = value - this.origin;
    this.sum += offset;
    this.squares += offset * offset;
    if (value < this.lowBar || value > this.highBar) this.addExtreme({ value, witness });
  }

  private addExtreme(extreme: Extreme<Witness>): void {
    if (extreme.value < this.lowBar) this.lowBar = keep(this.lowest, extreme, -1);
    if (extreme.value > this.highBar) this.highBar = keep(this.highest, extreme, 1);
  }

  merge(other: Summary<Witness>): void {
    if (other.count === 0) return;
    if (this.count === 0) this.origin = other.origin;
    const shift = other.origin - this.origin;
    this.squares += other.squares + 2 * shift * other.sum + other.summed * shift * shift;
    this.sum += other.sum + other.summed * shift;
    this.summed += other.summed;
    this.count += other.count;
    for (const extreme of other.lowest) this.lowBar = keep(this.lowest, extreme, -1);
    for (const extreme of other.highest) this.highBar = keep(this.highest, extreme, 1);
  }

  outliers(): Extreme<Witness>[] {
    if (this.count < MIN_SAMPLE) return [];
    const extremes = [...this.highest, ...this.lowest];
    const offsets = extremes.map(({ value }) => value - this.origin);
    const others = this.summed - extremes.length;
    const mean = offsets.reduce((sum, offset) => sum - offset, this.sum) / others;
    const squares = offsets.reduce((sum, offset) => sum - offset * offset, this.squares) / others;
    const deviation = Math.sqrt(Math.max(0, squares - mean * mean));
    const centre = this.origin + mean;
    const reach = Math.max(deviation * OUTLIER_DISTANCE, Math.abs(centre) / 2);
    // Zero is never far in deviations, yet an empty file among full ones is odd.
    const isZeroOdd = (this.lowest.find(({ value }) => value !== 0)?.value ?? 0) >= FAR_FROM_ZERO;
    return extremes.filter(({ value }) => Math.abs(value - centre) > reach || (value === 0 && isZeroOdd));
  }
}

/** Files `extreme` among the most extreme in `direction`, and returns the value that the next must pass. */
function keep<Witness>(kept: Extreme<Witness>[], extreme: Extreme<Witness>, direction: 1 | -1): number {
  let index = Math.min(kept.length, KEPT_AT_EACH_END);
  for (; index > 0; index--) {
    const before = kept[index - 1];
    if (before === undefined || before.value * direction >= extreme.value * direction) break;
    if (index < KEPT_AT_EACH_END) kept[index] = before;
  }
  if (index < KEPT_AT_EACH_END) kept[index] = extreme;
  return kept[KEPT_AT_EACH_END - 1]?.value ?? -direction * Number.POSITIVE_INFINITY;
}
