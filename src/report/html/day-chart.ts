import { sumBy } from "../../text/lists";
import { compact, whole } from "./figures";
import { html, type Markup } from "./markup";

export interface DayValue {
  /** YYYY-MM-DD */
  day: string;
  value: number;
}

const DAY_MS = 86_400_000;
const MOST_COLUMNS = 92;
/** So that one day is not drawn as a wall. */
const FEWEST_COLUMNS = 7;
const HEIGHT = 200;

const dayNumber = (day: string) => Date.parse(day) / DAY_MS;
const dayName = (number: number) => new Date(number * DAY_MS).toISOString().slice(0, 10);

/** Equal spans of the calendar, idle days included: single days, or whole weeks when those would be too thin. */
function spansOf(days: readonly DayValue[]) {
  const numbers = days.map(({ day }) => dayNumber(day));
  const last = Math.max(...numbers);
  const first = Math.min(...numbers, last - FEWEST_COLUMNS + 1);
  const length = last - first + 1;
  const width = length <= MOST_COLUMNS ? 1 : 7 * Math.ceil(length / MOST_COLUMNS / 7);
  const spans = Array.from({ length: Math.ceil(length / width) }, (_, index) => {
    const from = dayName(first + index * width);
    const to = dayName(Math.min(last, first + (index + 1) * width - 1));
    const value = sumBy(days, ({ day, value }) => (day >= from && day <= to ? value : 0));
    return { name: from === to ? from : `${from} to ${to}`, value };
  });
  return { spans, width, from: dayName(first), to: dayName(last) };
}

/** Round figures that take in zero and every value. */
function axisOf(values: readonly number[]) {
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = Math.max(1, (most - least) / 5);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const bottom = Math.floor(least / step) * step;
  const top = Math.max(bottom + step, Math.ceil(most / step) * step);
  return {
    ticks: Array.from({ length: (top - bottom) / step + 1 }, (_, index) => bottom + index * step),
    y: (value: number) => Math.round((HEIGHT * (top - value)) / (top - bottom)),
  };
}

/** Widths are percentages and heights are pixels, so the chart fits any screen and its text keeps its size. */
export function dayChart(label: string, days: readonly DayValue[]): Markup {
  const { spans, width, from, to } = spansOf(days);
  const { ticks, y } = axisOf(spans.map(({ value }) => value));
  const across = (columns: number) => `${((100 * columns) / spans.length).toFixed(2)}%`;
  const foot = HEIGHT + 20;
  const dates =
    spans.length <= FEWEST_COLUMNS
      ? spans.map(
          ({ name }, index) =>
            html`<text x="${across(index + 0.5)}" y="${foot}" text-anchor="middle">${name.slice(5)}</text>`,
        )
      : html`<text y="${foot}">${from}</text><text x="100%" y="${foot}" text-anchor="end">${to}</text>`;
  const grid = ticks.map(
    (tick) => html`<line class="${tick === 0 && "zero"}" x2="100%" y1="${y(tick)}" y2="${y(tick)}"/>
      <text x="-8" y="${y(tick) + 4}" text-anchor="end">${compact(tick)}</text>`,
  );
  const columns = spans.map(({ name, value }, index) => {
    const height = Math.max(1, Math.abs(y(value) - y(0)));
    return (
      value !== 0 &&
      html`<rect class="${value < 0 ? "loss" : "gain"}" x="${across(index + 0.1)}" width="${across(0.8)}"
        y="${value < 0 ? y(0) : y(0) - height}" height="${height}"><title>${name}: ${whole(value)}</title></rect>`
    );
  });
  return html`<p>${label}${width > 1 && `. Each column sums ${width} days`}.</p>
    <figure><svg role="img" aria-label="${label}" height="${foot + 8}">${grid}${columns}${dates}</svg></figure>`;
}
