import { existsSync, readFileSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { actions, FAILED, NOISE, prefixed, STAMP, step } from "../../../../test/digest/samples/github-actions";
import { lines } from "../../../../test/digest/samples/sample";
import { recordedFile } from "../../../../test/support/cases";
import { viewOf } from "../../../../test/support/views";
import { bufferSource } from "../../../text/bytes";
import { BUILT_IN_PACKS } from "../../packs/built-in";
import { askShapes } from "../../read";
import { Stream } from "../../stream";

const flat = (text) => stripVTControlCharacters(text).replace(/\s+/g, " ");

const timed = (command, output, status = 0) =>
  `travis_time:start:0a1b\r\x1b[0K$ ${command}\r\n${output}travis_time:end:0a1b:duration=9\r\x1b[0KThe command "${command}" exited with ${status}.\r\n\r\n`;
const travis = (...commands) => `${timed("./setup", NOISE)}${commands.join("")}Done. Your build exited with 1.\r\n`;
/** A word of letters alone, which is another for each number. */
const wordFor = (index) => `k${String(index + 100).replace(/\d/g, (digit) => "abcdefghij"[digit])}`;
const chatter = (count, from = 0) => lines(count, (index) => `visited ${wordFor(from + index)}`);

const SERVICES = {
  Travis: (output) => travis(timed("make check", output, 2), timed("./report", NOISE)),
  "GitHub Actions": (output) => actions(step("make check", output + FAILED)),
  gh: (output) =>
    prefixed("verify\tUNKNOWN STEP\t", actions(step("make check", output + FAILED))).replaceAll("\x1b", "^["),
  GitLab: (output) =>
    prefixed(
      "2026-03-02T09:15:04.123456Z 01O ",
      `Running with gitlab-runner 17.5.0\n${NOISE}section_start:1772442904:step_script\r\x1b[0KExecuting "step_script" stage of the job script\n$ make check\n${output}Running after_script\n${NOISE}ERROR: Job failed: exit code 1\n`,
    ),
  Jenkins: (output) =>
    prefixed(
      "[2026-03-02T09:15:04.123Z] ",
      `[Pipeline] Start of Pipeline\n${NOISE}[Pipeline] sh\n+ make check\n${output}[Pipeline] End of Pipeline\nERROR: script returned exit code 1\nFinished: FAILURE\n`,
    ),
};
const RUNNERS = {
  buildx: (output) => `#7 [build 3/3] RUN make check\n${prefixed("#7 1.250 ", output)}`,
  Compose: (output) => prefixed("tests-1  | ", output),
  Turborepo: (output) => prefixed("web:test: ", `cache miss, executing 4be1c0\n${output}`),
  pnpm: (output) => `apps/web test$ make check\n${prefixed("apps/web test: ", output)}`,
};

function recorded(name) {
  const read = (file) => {
    const path = recordedFile(`${name}/${file}`);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  };
  const { needles } = JSON.parse(read("case.json"));
  const facts = needles.filter(({ kind }) => kind === "must").flatMap(({ answer }) => answer);
  return { output: read("stdout") + read("stderr"), facts };
}

describe.each(["pytest-four-failures", "jest-failures", "cargo-build-errors", "go-test-panic"])("%s", (name) => {
  const { output, facts } = recorded(name);
  const missing = ({ text }) => facts.filter((fact) => !flat(text).includes(flat(fact)));

  test.each(Object.keys(SERVICES))("keeps its facts in a log of %s", (service) => {
    const view = viewOf(SERVICES[service](output));
    expect(missing(view)).toEqual([]);
    expect(view.shapes).toContain("ci");
    expect(view.text).toContain("make check");
    expect(view.text).not.toMatch(/09:15:04|REGION|\^\[/);
  });

  test.each(Object.keys(RUNNERS))("keeps its facts behind the prefix of %s", (runner) => {
    const text = NOISE + RUNNERS[runner](output);
    expect(missing(viewOf(text, { failed: true }))).toEqual([]);
    expect(missing(viewOf(SERVICES.gh(text)))).toEqual([]);
  });
});

test("a line keeps the number that it has in the log", () => {
  const log = actions(step("./ship", `${NOISE}the harbour is closed\n${FAILED}`));
  const number = log.split("\n").findIndex((line) => line.includes("harbour")) + 1;
  expect(viewOf(log).text).toContain(`\n${number}: the harbour is closed\n`);
});

test("each failed job is named, and those that were cancelled for it are not", () => {
  const named = (name, ending) => prefixed(`${name}\tCheck\t${STAMP}`, step("./check", NOISE + ending));
  const { text } = viewOf(
    named("mac", "##[error]The operation was canceled.\n") +
      named("linux", `no loop device\n${FAILED}`) +
      named("docs", "") +
      named("windows", `the path is too long\n${FAILED}`),
  );
  expect(text).toMatch(/job linux, step Check.*no loop device.*job windows, step Check.*the path is too long/s);
  expect(text).not.toMatch(/job mac|job docs/);
});

test("a tool's own group does not end a step", () => {
  const output = `##[group]Run the suite\nthe seed was 41\n##[endgroup]\n${FAILED}`;
  expect(viewOf(actions(step("./suite", output))).text).toMatch(/step \.\/suite.*the seed was 41/s);
});

test("a step that fails without a word brings the one before it", () => {
  const { text } = viewOf(actions(step("./probe || true", "the gateway said 503\n"), step("exit 1", FAILED)));
  expect(text).toMatch(/the gateway said 503.*step exit 1/s);
});

test("an error in a step that passed is kept apart", () => {
  const { text } = viewOf(actions(step("./warm", "error: the cache is stale\n"), step("./build", `oops\n${FAILED}`)));
  expect(text).toMatch(/oops.*not marked\n\d+: error: the cache is stale/s);
});

test("a log that is cut off shows its end, and no verdict", () => {
  const { text } = viewOf(actions(step("./migrate", "waiting for the lock\n")).split(`${STAMP}Post job`)[0]);
  expect(text).toContain("none marked with an error");
  expect(text).toContain("waiting for the lock");
});

test("what another command printed before the log is kept", () => {
  const log = prefixed(`verify\tCheck\t${STAMP}`, step("./check", NOISE + FAILED));
  expect(viewOf(`run 88 was started by a push\n${log}`).text).toContain("run 88 was started by a push");
});

test("the focus reaches a step that passed", () => {
  const log = actions(step("./versions", "compiler 14.2\n"), step("./build", `oops\n${FAILED}`));
  expect(viewOf(log, { focus: "compiler" }).text).toContain("compiler 14.2");
});

test("a service's log is no CI log, and keeps its name under Compose", () => {
  const log = prefixed(STAMP, `${NOISE}ERROR the pool is exhausted\n`);
  expect(viewOf(log).shapes).toEqual(["log"]);
  expect(viewOf(prefixed("api-1  | ", log)).shapes).toEqual(["log"]);
});

test("a formatter's diff names every file, however long it is", () => {
  const diff = (path) =>
    `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1,30 +1,30 @@\n${lines(30, (index) => `-let v${index}=1\n+let v${index} = 1;`)}`;
  const view = viewOf(actions(step("./format", `${NOISE}${diff("src/cart.js")}${diff("src/tax.js")}${FAILED}`)));
  expect(view.shapes).toContain("diff");
  expect(view.text).toMatch(/src\/cart\.js.*src\/tax\.js/s);
});

test("the lines before an error say what the step was doing", () => {
  const output = `${NOISE}Applying seats.sql\nBEGIN;\nError: seats.email is not unique\n${NOISE}${FAILED}`;
  expect(viewOf(actions(step("./migrate", output))).text).toMatch(
    /\d+: Applying seats\.sql\n\d+: BEGIN;\n\d+: Error: seats/,
  );
});

test("one service's marks mean nothing in another's log", () => {
  const { text } = viewOf(SERVICES.Jenkins(`##[group]Run ./inner\n./inner\n##[endgroup]\nthe seed was 41\n`));
  expect(text).toMatch(/step Pipeline.*the seed was 41/s);
  expect(text).not.toContain("step ./inner");
});

test("a CI log is never surveyed as a whole", () => {
  const source = bufferSource(Buffer.from(actions(step("./ship", `the harbour is closed\n${FAILED}`))));
  const surveys = vi.spyOn(Stream.prototype, "survey", "get");
  const sections = askShapes(new Stream(source), { failed: false, askedFor: [], packs: BUILT_IN_PACKS, budget: 2500 });
  const surveyed = new Set(surveys.mock.contexts.map(({ reader }) => reader.source));
  surveys.mockRestore();
  expect(sections[0].shape.name).toBe("ci");
  expect(surveyed.size).toBe(1);
  expect(surveyed).not.toContain(source);
});

describe("Travis", () => {
  test("a command that a tool echoes starts no step", () => {
    const { text } = viewOf(travis(timed("yarn test", "the seed was 41\n$ node check.js\nno luck\n", 1)));
    expect(text).toMatch(/step yarn test.*the seed was 41.*no luck/s);
  });

  test("a last line without a newline is not hidden by the mark after it", () => {
    expect(viewOf(travis(timed("./ship", "the harbour is closed", 1))).text).toMatch(/\d: the harbour is closed\n/);
  });

  test("a command of several lines is not repeated in place of its ending", () => {
    const script = `bash -c "\n${lines(50, (index) => `  ./${wordFor(index)}`)}"`;
    const { text } = viewOf(travis(timed(script, `${NOISE}the harbour is closed\n`, 1)));
    expect(text).toMatch(/exited with 1\..*the harbour is closed\n\[/s);
  });

  test("the build's verdict is given to the last command only if no other failed", () => {
    const upload = timed("./upload", "the bucket is full\n");
    expect(viewOf(travis(timed("./ship", "no luck\n", 1), upload)).text).not.toContain("./upload");
    expect(viewOf(travis(upload)).text).toMatch(/step \.\/upload.*exited with 1.*the bucket is full/s);
  });

  test("a command that fails after a blank line brings the one before it", () => {
    const { text } = viewOf(travis(timed("./probe", "the gateway said 503\n"), timed("test -f ok", "\r\n", 1)));
    expect(text).toMatch(/the gateway said 503.*step test -f ok/s);
  });
});

describe("the room that is left", () => {
  const cause = "the harbour is closed\n";

  test("goes to the ending of a failure that nothing explains", () => {
    const output = NOISE + cause + chatter(120) + NOISE.slice(0, 2000);
    expect(viewOf(actions(step("./ship", `${output}\n${FAILED}`))).text).toContain(cause);
  });

  test("goes to the ending of a step in which the log breaks off, and not of one that passed", () => {
    const log = actions(step("./ship", chatter(100, 200) + cause + chatter(120)));
    expect(viewOf(log.split(`${STAMP}Post job`)[0]).text).toContain(cause);
    expect(viewOf(log).text).not.toContain(cause);
  });

  test("goes to what stands before the report of a tool that only passes a failure on", () => {
    const report = `npm ERR! code ELIFECYCLE\n${lines(20, (index) => `npm ERR! advice ${index}`)}`;
    expect(viewOf(actions(step("npm test", NOISE + cause + chatter(8) + report + FAILED))).text).toContain(cause);
  });

  test("does not go to the depths of a stack", () => {
    const stack = lines(60, (index) => `lib/${wordFor(index)}.rb:4:in 'call'`);
    const { text } = viewOf(actions(step("rake", `${NOISE}${cause}${stack}see the trace\n${FAILED}`)));
    expect(text).toContain(`${cause}`);
    expect(text).not.toContain(wordFor(55));
  });

  test("does not go to tests that passed", () => {
    const passes = lines(100, (index) => `ok ${index} - ${wordFor(index)}`);
    const { text } = viewOf(actions(step("./ship", cause + passes + chatter(40, 200) + FAILED)));
    expect(text).toContain(cause);
    expect(text).not.toContain(wordFor(50));
  });
});

test("of the errors in a row in a step that passed, the first is shown", () => {
  const errors = `Error: no module named harbour\n${lines(12, (index) => `ERROR see ${wordFor(index)}`)}`;
  const { text } = viewOf(actions(step("./install", errors), step("./build", `oops\n${FAILED}`)));
  expect(text).toContain("no module named harbour");
});

test("a failed build without marks keeps its ending and the lines around an error, among lines that sound bad", () => {
  const alarms = lines(300, (index) => `${wordFor(index)} ${wordFor(index + 300)} cannot ${wordFor(index + 600)} yet`);
  const links = ["north", "south", "east", "west"].map((name, index) => `${index}. moved: /docs/${name} to /${name}`);
  const log = `${NOISE}Applying seats.sql\nError: not unique\n${NOISE}${alarms}${links.join("\n")}\n${chatter(8, 900)}`;
  const { text } = viewOf(log, { failed: true });
  for (const line of ["Applying seats.sql", ...links]) expect(text).toContain(line);
  expect(text).not.toContain("unpacked part 398 ");
});
