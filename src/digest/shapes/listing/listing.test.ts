import { expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { word } from "../../../../test/digest/samples/words";
import { viewOf } from "../../../../test/support/views";

test.each(["25. Dez 05:59", "25 déc.  2024", "12月 25 05:59", "2024-12-25 05:59:01.000000000 +0100"])(
  "reads ls -l with the date %s",
  (date) => {
    const entry = (n) =>
      `-rw-r--r-- 1 ${n === 70 ? "root" : "dev"} 1000 ${n === 9 ? "1,5G" : "4,0K"} ${date} scan ${n}.pdf`;
    const { text } = viewOf(`insgesamt 1,6G\n${lines(300, entry)}`);
    expect(text).toContain("300 files, 1.5 GB");
    expect(text).toContain(`rare owner:\n  -rw-r--r-- root 1000 4,0K ${date} scan 70.pdf`);
  },
);

test("rebuilds paths from a drawn tree", () => {
  const { text } = viewOf(
    `app\n├── shots\n${lines(300, (n) => `│\xa0\xa0 ├── ${n}.png`)}│\xa0\xa0 └── db.sql\n└── main.py\n`,
  );
  expect(text).toContain("app/: shots/ 301; main.py");
  expect(text).toContain("app/shots/db.sql");
});

test("wc gives its total and its largest files", () => {
  const counts = lines(300, (n) => `${`${n === 140 ? 9000 : 10 + (n % 7)}`.padStart(6)} ${word(n)}.ts`);
  expect(viewOf(`${counts} 12887 total\n`).text).toContain(
    `300 entries, largest first\n12887\ttotal\n9000\t${word(140)}.ts\n`,
  );
});

test("the top folder is in the smallest view of a tree", () => {
  const paths = lines(900, (n) => `vendor/${word(n % 90)}-${word(n % 90)}/${word(n)}.js`);
  expect(viewOf(paths, { budget: 200 }).text).toMatch(/\nvendor\/: .*\+80 more/);
});

test("an odd name does not cut a listing's count short", () => {
  expect(viewOf(`Xorg\n[\n${lines(900, (n) => `${word(n)}.sh`)}`).text).toContain("\n902 entries\n");
});
