import { describe, expect, test } from "vitest";
import { seeded, stamp } from "../../../../scripts/haystack.mjs";
import { exactTokens } from "../../../../test/support/tokens";
import { viewOf } from "../../../../test/support/views";

const view = (lines, request) => viewOf(`${lines.join("\n")}\n`, request).text;
const many = (count, line) => Array.from({ length: count }, (_, index) => line(index));
const letters = ({ between }, length) => String.fromCharCode(...many(length, () => between(103, 122)));

const STAMPS = many(20_000, stamp);

describe.each([1, 2, 3])("one odd line among 20,000, seed %i", (seed) => {
  const random = seeded(seed);
  const { between, oneOf } = random;
  const kinds = {
    "another sentence": [() => `INFO job ${between(1, 900)} done`, "INFO job 4 was handed to the spare"],
    "a rare word": [
      () => `INFO sent by ${oneOf(["mail", "sms", "push"])} to ${between(1, 900)}`,
      "INFO sent by fax to 7",
    ],
    "a rare status": [
      () => `GET /a/${between(1, 9e4)} ${oneOf([200, 201, 304])} ${between(9, 999)}`,
      "GET /a/5 451 80",
    ],
    "a rare id": [() => `INFO pinged rack r${between(1, 9)} twice`, "INFO pinged rack r77 twice"],
    "a rare path": [() => `GET /v1/carts/${between(1, 9e4)} ok`, "GET /v1/admin/3 ok"],
    "a large number": [() => `DEBUG synced in ${between(5, 80)}ms`, "DEBUG synced in 61000ms"],
    "a negative number": [() => `stock is ${between(100, 900)} units`, "stock is -4100 units"],
    "a lone zero": [() => `wrote ${between(500, 90_000)} bytes`, "wrote 0 bytes"],
    "another unit": [() => `built in ${between(5, 900)}ms`, "built in 7min"],
    "an extra field": [() => `{"op":"put","n":${between(1, 5e3)}}`, '{"op":"put","n":4,"forced":true}'],
    "a missing field": [() => `op=put n=${between(1, 5e3)} signed=yes`, "op=put n=4"],
    "a quiet line among errors": [() => `ERROR peer ${between(1, 200)} failed`, "INFO moved to the old keyring"],
    "a sentence among random names": [
      () => `INFO user ${letters(random, 8)} opened room ${letters(random, 6)}`,
      "INFO audit trail was switched off",
    ],
  };
  test.each(Object.entries(kinds))("%s", (_, [usual, odd]) => {
    const lines = STAMPS.map((time) => `${time} ${usual()}`);
    const at = between(8000, 19_000);
    lines[at] = `${stamp(at)} ${odd}`;
    const text = view(lines);
    expect(text).toContain(`\n${at + 1}: ${lines[at]}\n`);
    expect(exactTokens(text)).toBeLessThan(300);
  });
});

test("a group says how many lines it stands for, and what varies in them", () => {
  const lines = many(
    600,
    (n) => `${stamp(n)} INFO disk sda1 zone=${["up", "down"][n % 2]}${n % 2} wrote ${n + 5}KB as x${n}q`,
  );
  expect(view(lines)).toContain("600x disk sda1 zone={up0|down1} wrote 5..604KB as *\n");
  const steps = ["read", "parsed", "stored", "sent", "filed"];
  expect(view(many(500, (n) => `order ${n} was ${steps[n % 5]}`))).toContain(
    "500x order 0..499 was {read|parsed|stored|sent|filed}\n",
  );
});

test("the range of a group leaves out the outlier that is shown by itself", () => {
  const lines = many(3000, (n) => `took ${n === 99 ? 90_000 : 10 + (n % 50)}ms`);
  expect(view(lines)).toContain("2,999x took 10..59ms\n100: took 90000ms\n");
});

test.each([
  ["versions", (n) => `1.${n % 14}`, "*"],
  ["amounts with a few decimals", (n) => `${(n + 1) / 100}`, "0.01..5"],
  ["times with a unit", (n) => `${[1.5, 1.25, 2.5, 1.75][n % 4]}ms`, "1.25..2.5ms"],
  ["thousands", (n) => (900 + 3 * n).toLocaleString("en"), "900..2,397"],
  ["signs and cents", (n) => `${(n * 9 - 1500).toLocaleString("en")}.50`, "-1,500.50..2,991.50"],
  ["millions with a unit", (n) => `${(999_800 + n).toLocaleString("en")}ms`, "999,800..1,000,299ms"],
  ["decimal commas", (n) => (5 + n / 10).toFixed(1).replace(".", ","), "5,0..54,9"],
  ["points between thousands", (n) => (900 + 3 * n).toLocaleString("de"), "*"],
  ["points and a decimal comma", (n) => `${(900 + 3 * n).toLocaleString("de")},50`, "*"],
  ["dates", (n) => `${1 + (n % 12)}/${1 + (n % 28)}/2026`, "*"],
  ["a count of a total", (n) => `${n + 1}/500`, "1..500/500"],
  ["a row of values", (n) => `${n},${100 + n},ok`, "0..499,100..599,ok"],
  ["sizes in several units", (n) => `${n + 1} ${["B", "KB", "MB", "GB"][n % 4]}`, "* {B|KB|MB|GB}"],
])("a range of %s is true, or absent", (_, value, range) => {
  expect(view(many(500, (n) => `the shop noted ${value(n)} today`))).toContain(`500x the shop noted ${range} today\n`);
});

test("a range is never cut short", () => {
  for (let width = 290; width < 325; width++) {
    const text = view(many(200, (n) => `${"x".repeat(width)}=${100_000 + n * 900}/y`));
    expect(text).toMatch(/x=?…|=100000\.\.279100\//);
  }
});

test("two events that differ in one word stay apart", () => {
  const text = view(many(400, (n) => `session ${n % 2 ? "closed" : "opened"} for user ${n}`));
  expect(text).toContain("200x session opened for user 0..398\n200x session closed for user 1..399\n");
});

test("lines that differ only in their date, host and process are one group", () => {
  const line = (n) => `${n < 200 ? "Jun" : "Jul"}  3 10:00:01 ${n % 2 ? "web" : "db-2"} cron[${n}]: job started`;
  expect(view(many(400, line))).toContain("\n400x cron: job started\n");
});

test("every kind of error is kept before hundreds of quiet kinds", () => {
  const random = seeded(4);
  const sentence = () => many(random.between(3, 9), () => letters(random, 6)).join(" ");
  const lines = many(9000, sentence);
  const errors = many(25, (index) => `ERROR ${sentence()}`.slice(0, 30 + (index % 3)).trim());
  for (const [index, error] of errors.entries()) lines[index * 100 + 7] = error;
  lines[8900] = "fatal: the last straw";
  const text = view(lines);
  for (const error of [...errors, "8901: fatal: the last straw"]) expect(text).toContain(error);
});

test("a count of no errors is not ranked as an error", () => {
  const lines = [
    ...many(900, (n) => `step ${n} ok`),
    "0 errors, failed=0",
    ...many(900, (n) => `tick ${n}`),
    "ERROR real",
  ];
  expect(view(lines)).toContain("pith get 0123456789 1797-1802,");
});

test("a test that passed is not ranked as an error, whatever its name", () => {
  const steps = many(900, (n) => `step ${n} ok`);
  const lines = [...steps, "web: (pass) rejects an invalid cart", ...steps, "web: ✓ 3 passed, and one crashed"];
  expect(view(lines)).toContain("pith get 0123456789 1797-1802,");
});

test("a failed command's last line is shown, though it is like the rest", () => {
  const lines = many(900, (n) => `copying part ${n}`);
  expect(view(lines, { failed: true })).toContain("899x copying part 0..899\n900: copying part 899\n");
});

test("a progress bar shows its final state", () => {
  const bar = many(5000, (n) => `\x1b[32mloading ${n + 1}/5000\x1b[0m`).join("\r");
  expect(view(["start", bar])).toContain("\n2: loading 5000/5000\n");
});

test("binary lines are counted, and the text among them is shown", () => {
  const junk = many(200, (n) => `\x00\x01\x02\x03\x04\x05\x06${"\x00".repeat(n)}`);
  const text = view([...junk, "tar: archive is cut short"]);
  expect(text).toContain("200x (not text)");
  expect(text).toContain("201: tar: archive is cut short");
});

describe("focus", () => {
  const lines = many(3000, (n) => `shipped parcel p-${n} to ${n % 3 ? "Oslo" : "Turku"}`);

  test("puts the lines about it first, in any case", () => {
    expect(view([...lines, "ERROR van lost"], { focus: "P-2718" }).split("\n")[1]).toBe(
      "2719: shipped parcel p-2718 to Turku",
    );
  });

  test("counts many matches, and shows one of each kind", () => {
    expect(view(lines, { focus: "turku" })).toContain(
      "1: shipped parcel p-0 to Turku\n(1,000 lines in all match the focus)\n",
    );
  });

  test("falls back to the lines that hold most of its words", () => {
    expect(view(lines, { focus: "where did p-1501 go" }).split("\n")[1]).toBe("1502: shipped parcel p-1501 to Oslo");
  });
});

test("a group with no constant word is shown by an example", () => {
  expect(view(many(400, (n) => `a${n}f3c9e7`))).toContain("400x like: a0f3c9e7\n");
});

test.each([
  ["a level after other words", (n) => `- ${1117000000 + n} 2025.06.03 R0${n % 7}-M1 RAS DISK INFO`, ""],
  [
    "a program after two hosts",
    (n) => `- ${1131000000 + n} 2025.11.09 gate Nov 9 12:01:01 src@gate cron[${n}]:`,
    "cron: ",
  ],
  ["nested brackets", (n) => `2025-07-29 17:41:44,747 - WARN  [Peer[id=${n}]/0:0:0:Vote@774] -`, "WARN "],
  ["a program named as a file", (n) => `[10.30 16:49:06] ${n % 2 ? "mail.exe" : "chat.exe"} -`, ""],
])("a header with %s is not repeated", (_, header, label) => {
  expect(view(many(400, (n) => `${header(n)} sector was read twice`))).toContain(
    `\n400x ${label}sector was read twice\n`,
  );
});

test("the few lines meant for the user stand out among varied debugging lines", () => {
  const random = seeded(5);
  const lines = many(600, () => `DEBUG ${many(random.between(2, 12), () => letters(random, 5)).join(" ")}`);
  lines[300] = "Installed 13 packages";
  expect(view(lines)).toContain("\n301: Installed 13 packages\n");
});

test.each([
  [(n, level, text) => `{"t":"${stamp(n)}","level":"${level}","ctx":"conn${n}","msg":"${text}"}`, '"msg":"saved"}'],
  [(n, level, text) => `time="${stamp(n)}" level=${level} caller=disk.go:${n} msg="${text}"`, 'msg="saved"'],
])("a keyed log is grouped by its message, and its level counts", (line, usual) => {
  const lines = many(9000, (n) => (n === 300 ? line(n, "error", "lock file is stale") : line(n, "info", "saved")));
  const text = view(lines);
  expect(text).toContain(`\n8,999x ${usual}\n301: ${lines[300]}\n`);
  expect(text).toContain("pith get 0123456789 296-306,");
});

test("a file's extension is not taken for a unit, and a choice keeps the space after it", () => {
  const paths = ["/", "/a", "/b", "/c"];
  expect(view(many(400, (n) => `GET ${paths[n % 4]} gave the file ${n}.png`))).toMatch(/\} gave the file \*\n/);
});

test.each([
  ["a size", (n) => `${100_000 + n} bytes were copied`, "100000..100399 bytes were copied"],
  ["a date in a sentence", (n) => `job ${n} ran at 10:00:01`, "job 0..399 ran at 10:00:01"],
])("%s is not taken for a time stamp", (_, line, group) => {
  expect(view(many(400, line))).toContain(`\n400x ${group}\n`);
});

test("a failed command shows the step that it was on, though clean-up follows", () => {
  const lines = [
    ...many(300, (n) => `applying step ${n}`),
    "Error: no such column",
    ...many(300, (n) => `undone ${n}`),
  ];
  expect(view(lines, { failed: true })).toContain("\n300: applying step 299\n301: Error: no such column\n");
});
