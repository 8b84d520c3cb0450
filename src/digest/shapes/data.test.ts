import { describe, expect, test } from "vitest";
import { lines } from "../../../test/digest/samples/sample";
import { viewOf } from "../../../test/support/views";
import { minified } from "../records/value";
import { YamlReader } from "../yaml/reader";

describe("table", () => {
  const orders = (separator, odd = {}) =>
    lines(901, (n) => odd[n] ?? (n === 0 ? ["id", "shop", "total"] : [n, "north", 20 + (n % 9)]).join(separator));

  test("counts a column of paths by their first folder", () => {
    const files = lines(901, (n) => (n === 0 ? "size,path" : `${900 + n},${n % 3 ? "north" : "south"}/${n}/sales.csv`));
    expect(viewOf(files).text).toContain("path: north/* x600, south/* x300\n");
  });

  test("reads quoted cells without a header, below a long comment", () => {
    const rows = lines(600, (n) => `"MOV r${n}, imm8","${n.toString(16)} /r","${n === 400 ? "I" : "V"}"`);
    expect(viewOf(lines(40, (n) => `# clause ${"x".repeat(n)}`) + rows).text).toContain("600 rows, 3 columns");
  });

  test.each([",", ";", "\t", "|"])("reads cells between %j, after a BOM and a title", (separator) => {
    const { text } = viewOf(`\ufeffOrders of March\n\n${orders(separator)}`);
    for (const fact of ["900 rows, 3 columns", "shop=north", "total: 20..28", "Orders of March"])
      expect(text).toContain(fact);
  });

  test.each([
    ["a quoted cell over two lines", '400,"south, ""old""\nwing",21'],
    ["a backslash", "400,C:\\new,21"],
    ["a cell too many", "400,north,21,extra"],
    ["a lone negative", "400,north,-1"],
    ["an integer past 2^53", "400,north,9007199254740993"],
    ["a repeated key", "17,north,21"],
    ["a quote that never closes", '400,"north,21'],
  ])("shows the row with %s as it is", (_, row) => {
    const { text } = viewOf(orders(",", { 400: row }));
    expect(text).toContain(`401: ${row}\n`);
    expect(text).toContain("900 rows");
  });

  test("orders decimal commas as numbers", () => {
    expect(viewOf(`id;price\n${lines(900, (n) => `${n};${9 + (n % 90)},50`)}`).text).toContain("price: 9,50..98,50");
  });

  test.each([
    ["points between thousands", (n) => `${n}.250,50`],
    ["spaces between thousands", (n) => `${n}\u00a0250,50`],
    ["apostrophes between thousands", (n) => `${n}'250.50`],
    ["a currency before", (n) => `$${n},250.50`],
    ["a currency after", (n) => `${n},50 €`],
  ])("orders amounts with %s as numbers", (_, amount) => {
    const { text } = viewOf(`id;price\n${lines(900, (n) => `${n};${amount(9 + (n % 120))}`)}`);
    expect(text).toContain(`price: ${amount(9)}..${amount(128)}\n`);
  });

  test("shows a closing total, and keeps it out of the rows", () => {
    const { text } = viewOf(`${orders(",")}Total,,21600\n`);
    for (const fact of ["900 rows", "total: 20..28\n", "902: Total,,21600"]) expect(text).toContain(fact);
  });

  test("gives no count of columns for rows too long to read whole", () => {
    const row = Array.from({ length: 20_000 }, (_, n) => n).join();
    expect(viewOf(lines(12, () => row)).shapes).not.toContain("table");
  });

  test("keeps a bar inside a psql value, and a line that interrupts the rows", () => {
    const row = (n) => ` ${`${n}`.padStart(3)} | ${n === 70 ? "a|b " : "none"} | ok`;
    const { text } = viewOf(` id  | note | state\n-----+------+------\n${lines(900, row)}connection lost\n`);
    for (const fact of ["900 rows", "a|b x1", "state=ok", "connection lost"]) expect(text).toContain(fact);
  });

  test("tells names of two words from two names, and an empty cell from none", () => {
    const row = (n) => `${`c${n}`.padEnd(15, "0").slice(0, 12)}   ${n % 2 ? "80/tcp" : "      "}   Up`;
    const { text } = viewOf(`CONTAINER ID   PORTS    STATUS\n${lines(900, row)}`);
    for (const fact of ["900 rows, 3 columns", "80/tcp x450", "STATUS=Up"]) expect(text).toContain(fact);
  });

  test.each([
    ["stack frames", (n) => `  File "app/step${n}.py", line ${n} in run`],
    ["sentences", (n) => `Sent the batch to shard ${n}, waiting for a reply`],
    ["a log with bars", (n) => `20240301-10:15:29:${n}|Step|3000|count changed`],
    ["a log with tabs", (n) => `2024-03-01T10:15:29Z\tINFO\t${n}\tserved`],
  ])("declines %s", (_, line) => {
    expect(viewOf(lines(900, line)).shapes).not.toContain("table");
  });
});

describe("yaml", () => {
  const read = (text) => {
    const numbered = text.split("\n").map((line, at) => ({ number: at + 1, text: line }));
    return minified(new YamlReader(numbered, 0).container(0));
  };

  test.each([
    ["a: 1.10\nb: 0x1F\nc: no\nd: '7' # why", '{"a":1.10,"b":"0x1F","c":"no","d":"7"}'],
    ["a:\n- b: 1\n  c: 2\n- - x\n  - y\nd: []", '{"a":[{"b":1,"c":2},["x","y"]],"d":[]}'],
    ["a: |\n  k: v\n  # kept\nb: one\n  two", '{"a":"k: v\\n# kept","b":"one two"}'],
    ["a: &base\n  url: http://x/#y\nb: *base", '{"a":{"url":"http://x/#y"},"b":"*base"}'],
    ["a:\nb:\n  - c\n  -\n    d: 1", '{"a":null,"b":["c",{"d":1}]}'],
    ["a: |\n  if x:\n    go()", '{"a":"if x:\\n  go()"}'],
    [
      "- {url: http://x:1/y, n:  8, tags: [a b, 'c, d'], e: {}} # why",
      '[{"url":"http://x:1/y","n":8,"tags":["a b","c, d"],"e":{}}]',
    ],
    ["a: {{ user }}\nb: [cut, off\nc: [1] or so", '{"a":"{{ user }}","b":"[cut, off","c":"[1] or so"}'],
    ["- &one\n  a: 1\n- &two b: 2", '[{"a":1},{"&two b":2}]'],
  ])("reads %j", (text, value) => expect(read(text)).toBe(value));

  test("counts several documents as rows, and leaves what follows them", () => {
    const document = (n) => `---\nkind: ${n === 700 ? "Job" : "Pod"}\nmetadata:\n  name: app-${n}`;
    const { text } = viewOf(`${lines(2000, document)}the server closed the connection\n`);
    for (const fact of ["2,000 rows", "kind=Job metadata.name=app-700", "server closed"]) expect(text).toContain(fact);
  });

  test("declines a log of levels", () => {
    expect(viewOf(lines(900, (n) => `info: served ${n}`)).shapes).toEqual(["log"]);
  });
});

describe("html", () => {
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

  test("finds the focus past the budget", () => {
    const long = page(`${lines(2000, (n) => `<p>Paragraph ${n} of many</p>`)}<p>Refunds take 9 days</p>`);
    expect(viewOf(long, { focus: "refunds" }).text).toContain("\nRefunds take 9 days\n");
  });
});

describe("progress", () => {
  const fetching = lines(400, (n) => `Fetching gem${n} 1.${n}`);

  test("counts an unknown installer's steps, and keeps the odd ones", () => {
    const { text, shapes } = viewOf(`${fetching}Fetching gem7 failed\nFetching from the spare mirror instead\n`);
    expect(shapes).toContain("progress");
    for (const fact of ["400x Fetching", "gem7 failed", "spare mirror"]) expect(text).toContain(fact);
  });

  test("says where a silent failure stopped", () => {
    expect(viewOf(fetching, { failed: true }).text).toContain("400: Fetching gem399 1.399");
  });
});

test("rows in trouble do not crowd out a nested outlier", () => {
  const odd = { 7: "ready: false", 30: "ready: false\n    signal: 9", 50: "ready: false\n    pull: never" };
  const status = (n) => `restarts: ${n === 100 ? 63 : 0}\n    ${odd[n] ?? "ready: true"}`;
  const pods = lines(160, (n) => `- name: pod-${n}\n  containers:\n  - image: shop\n    ${status(n)}`);
  expect(viewOf(`items:\n${pods}`, { budget: 800 }).text).toContain("restarts=63");
});
