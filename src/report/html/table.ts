import { clipMiddle } from "../../text/clip";
import { whole } from "./figures";
import { folded } from "./layout";
import { type HtmlContent, html, type Markup } from "./markup";

export interface HtmlColumn<Row> {
  title: string;
  /** Undefined when the figure is not known, which is not zero. */
  of: (row: Row) => number | undefined;
  format?: (value: number) => string;
}

export interface HtmlTable<Row> {
  title: string;
  name: (row: Row) => string;
  /** The first is also drawn as bars. One that no row has a figure for is left out. */
  columns: readonly [HtmlColumn<Row>, ...HtmlColumn<Row>[]];
  /** The colour of bars above zero: `plain` when more is not better. */
  tone?: "gain" | "plain";
}

const OPEN_ROWS = 15;
const NAME_WIDTH = 160;

/** Bars on one scale, from a shared zero. */
function barsFor(values: readonly number[], tone: string): (value: number) => Markup {
  const least = values.reduce((low, value) => Math.min(low, value), 0);
  const most = values.reduce((high, value) => Math.max(high, value), 0);
  const share = (value: number) => `${((100 * value) / (most - least || 1)).toFixed(2)}%`;
  return (value) => html`<svg height="14" aria-hidden="true"><rect class="${value < 0 ? "loss" : tone}" height="14"
    x="${share(Math.min(0, value) - least)}" width="${share(Math.abs(value))}"/></svg>`;
}

function cell<Row>({ title, of, format = whole }: HtmlColumn<Row>, row: Row): Markup {
  const value = of(row);
  const figure = value === undefined ? "n/a" : format(value);
  return html`<td data-title="${title}" class="${(value ?? 0) < 0 && "loss"}">${figure}</td>`;
}

/** Every row is on the page, but only the first few are open. */
export function table<Row>(rows: readonly Row[], { title, name, columns, tone = "gain" }: HtmlTable<Row>): HtmlContent {
  const [lead, ...others] = columns;
  const known = others.filter(({ of }) => rows.some((row) => of(row) !== undefined));
  const length = (row: Row) => lead.of(row) ?? 0;
  const bar = barsFor(rows.map(length), tone);
  const line = (row: Row) => html`<tr><th scope="row">${clipMiddle(name(row), NAME_WIDTH)}</th>${cell(lead, row)}
    <td class="bar">${bar(length(row))}</td>${known.map((column) => cell(column, row))}</tr>`;
  const part = (some: readonly Row[]) => html`<table>
    <thead><tr><th>${title}</th><th>${lead.title}</th><td class="bar"></td>${known.map((each) => html`<th>${each.title}</th>`)}</tr></thead>
    <tbody>${some.map(line)}</tbody></table>`;
  const rest = rows.slice(OPEN_ROWS);
  return [
    rows.length > 0 && part(rows.slice(0, OPEN_ROWS)),
    rest.length > 0 && folded(`${whole(rest.length)} more`, part(rest)),
  ];
}
