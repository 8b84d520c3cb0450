import { expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { viewOf } from "../../../../test/support/views";

const page = (body) =>
  `<!DOCTYPE html><html><head><title>Rates &amp; limits</title><script>${"if (a<b) go();".repeat(900)}</script></head><body>${body}</body></html>`;

test("tells the text and links of a minified page, without its chrome", () => {
  const { text } = viewOf(
    page(
      '<nav><a href="/">Home</a></nav><div class="cookie-banner">Accept all</div><h1>Limits</h1><!-- <p>draft -->' +
        '<p title="a>b">At most <b>60</b> calls &#x2264; 1 minute, as <a href="/plans?a=1&amp;b=2">plans</a> say.' +
        "<table><tr><td>free<td>60<tr><td>pro<td>600</table><footer>Imprint</footer>",
    ),
  );
  expect(text.split("\n").slice(1, -2)).toEqual([
    "HTML as text, 4 blocks; title: Rates & limits",
    "# Limits",
    "At most 60 calls ≤ 1 minute, as plans say.",
    "free | 60",
    "pro | 600",
    "links: [plans](/plans?a=1&b=2)",
  ]);
});

test("decodes every entity, and shows none as a control character", () => {
  expect(viewOf(page("<p>Caf&eacute; &le; 9&nbsp;&#27;[2J&sect; 4</p>")).text).toContain("\nCafé ≤ 9 [2J§ 4\n");
});

test("reads on past tags that are never closed", () => {
  expect(viewOf(page(`${"<font>".repeat(20_000)}<p>Still here</p>`)).text).toContain("\nStill here\n");
});

test("finds the focus past the budget", () => {
  const long = page(`${lines(2000, (n) => `<p>Paragraph ${n} of many</p>`)}<p>Refunds take 9 days</p>`);
  expect(viewOf(long, { focus: "refunds" }).text).toContain("\nRefunds take 9 days\n");
});

test("an empty cell keeps its column", () => {
  const rows = "<tr><th>debit<th>credit<tr><td><td>20<tr><td>30<td><tr><td><td></table><p>The end";
  expect(viewOf(page(`<table>${rows}`)).text).toContain("debit | credit\n| 20\n30 |\nThe end");
});
