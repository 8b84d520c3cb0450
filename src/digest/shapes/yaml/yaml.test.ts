import { expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { viewOf } from "../../../../test/support/views";
import { minified } from "../../records/value";
import { YamlReader } from "./parse";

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

test("rows in trouble do not crowd out a nested outlier", () => {
  const odd = { 7: "ready: false", 30: "ready: false\n    signal: 9", 50: "ready: false\n    pull: never" };
  const status = (n) => `restarts: ${n === 100 ? 63 : 0}\n    ${odd[n] ?? "ready: true"}`;
  const pods = lines(160, (n) => `- name: pod-${n}\n  containers:\n  - image: shop\n    ${status(n)}`);
  expect(viewOf(`items:\n${pods}`, { budget: 800 }).text).toContain("restarts=63");
});
