import { expect, test } from "vitest";
import { decodeLossless } from "../../src/index";
import { numbers } from "../capture/support";
import { podList } from "../support/pods.mjs";
import { sandbox } from "../support/sandbox";

test.each([
  ["rnu", 2, "unknown command rnu; did you mean run?"],
  ["run", 2, "give one command"],
  ["run -c true -- true", 2, "give one command"],
  ["run --budgte 300 true", 2, "unknown flag --budgte; did you mean --budget?"],
  ["run --budget 5 true", 2, "--budget must be a whole number, at least 100, not 5"],
  ["run --wait soon true", 2, '--wait must be a number of seconds, not "soon"'],
  ["run --focus", 2, "--focus needs a value"],
  ["run --focus -- true", 2, "--focus needs a value"],
  ["digest --lossless=yes", 2, "--lossless takes no value"],
  ["digest --lossless --budget 200", 2, "takes neither --focus nor --budget"],
  ["digest a b", 2, 'unexpected argument "b"'],
  ["digest biuld.log", 1, "no file biuld.log; did you mean build.log?"],
  ["digest .", 1, "cannot read .: it is a folder"],
])("pith %s gets one line", (words, status, cause) => {
  const box = sandbox();
  box.write("build.log", "");
  const done = box.pith(words.split(" "));
  expect(done).toMatchObject({ status, stdout: "", stderr: expect.stringMatching(/^pith: .*\n$/) });
  expect(done.stderr).toContain(cause);
});

test.each(["--help", "run --help", "digest -h"])("pith %s has an example", (words) => {
  const stdout = expect.stringMatching(/^Usage: pith [\s\S]*Example: pith /);
  expect(sandbox().pith(words.split(" "))).toMatchObject({ status: 0, stdout, stderr: "" });
});

test("run --json holds both streams, and exits as the command did", () => {
  const { status, stdout, stderr } = sandbox().pith(["run", "--json", "-c", "seq 9000; echo oops >&2; exit 4"]);
  expect([status, stderr]).toEqual([4, ""]);
  expect(JSON.parse(stdout)).toMatchObject({
    exit: 4,
    stdout: { bytes: numbers(9000).length, shapes: ["log"], lines: { total: 9000 } },
    stderr: { text: "oops\n", passed: "small" },
    problems: [],
  });
});

test("digest takes --command as a hint, and --exit only as a fact", () => {
  const box = sandbox();
  const input = numbers(3000);
  expect(box.pith(["digest", "-", "--command", "cat list"], { input }).stdout).toBe(input);
  const { status, stdout } = box.pith(["digest", "--exit", "2", "--json"], { input });
  expect([status, JSON.parse(stdout).text.split("\n")[0]]).toEqual([0, "[pith] exit 2, 3,000 lines"]);
});

test("digest --lossless shortens JSON, and passes the rest through", () => {
  const box = sandbox();
  const lossless = (input) => box.pith(["digest", "--lossless"], { input }).bytes;
  const json = JSON.stringify(podList(), null, 2);
  const encoded = `${lossless(json)}`;
  expect(encoded.length).toBeLessThan(json.length / 2);
  expect(JSON.parse(decodeLossless(encoded))).toEqual(podList());
  for (const input of ["", "not JSON\n", '["\xff"]', "[".repeat(100_000) + "]".repeat(100_000)]) {
    const bytes = Buffer.from(input, "latin1");
    expect(lossless(bytes).equals(bytes)).toBe(true);
  }
});
