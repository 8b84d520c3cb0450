import { describe, expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { viewLines } from "../../../../test/support/views";
import { bufferSource } from "../../../text/bytes";
import { BUILT_IN_PACKS } from "../../packs/built-in";
import { readStream } from "../../read";

const sourceOf = (text) => bufferSource(Buffer.from(text));
const view = (text, failed, request) => viewLines(text, { failed, ...request });

function factsOf(text) {
  const hints = { failed: true, printsFiles: false, askedFor: [], budget: 2500, packs: BUILT_IN_PACKS };
  return readStream(sourceOf(text), hints).sections.find(({ shape }) => shape?.name === "tests")?.facts;
}

const ticks = lines(120, (n) => `    ✔ keeps order ${n} in the ledger`);
const goPasses = lines(80, (n) => `=== RUN   TestCart${n}\n--- PASS: TestCart${n} (0.00s)`);
const goFailure = (name, said) => `=== RUN   ${name}\n    ${said}\n--- FAIL: ${name} (0.00s)\n`;

describe("verdicts", () => {
  test("a green run is one line, whatever its tests are called", () => {
    expect(view(`  page\n${ticks}    ✔ shows ERROR banner\n\n  121 passing (9ms)\n`, false)).toEqual([
      "121 passing (9ms)",
    ]);
  });

  test("a load error comes before totals that pass", () => {
    const text = `${ticks}12 passed\ncannot load billing.spec\n`;
    expect(view(text, true)).toEqual(["122: cannot load billing.spec", "12 passed"]);
  });

  test.each(["3 failed", "Tests: 0 passed, 0 failed"])("with exit 0, `%s` leads", (totals) => {
    expect(view(`${ticks}${totals}\n`, false)[0]).toBe(totals);
  });

  test("a numbered list in a green run is no failure", () => {
    const text = `${ticks}Pending:\n  1) reports an error\n\n121 examples, 0 failures, 1 pending\n`;
    expect(view(text, false).join("\n")).not.toContain("FAIL");
  });

  test("a run that dies names the test that was running", () => {
    expect(view(`${goPasses}=== RUN   TestDecode\n`, true)[0]).toBe("161: === RUN   TestDecode (no result)");
  });
});

describe("failures", () => {
  test("carry a name and a place that a rerun gives too", () => {
    const facts = factsOf(`${goPasses}${goFailure("TestSum", "sum_test.go:7: got 1, want 2")}FAIL\tshop\t0.1s\n`);
    expect(facts.filter(({ failures }) => failures)).toMatchObject([
      { failures: ["TestSum"], pointsAt: { path: "sum_test.go", line: 7 } },
    ]);
  });

  test("of one name in two packages are both shown", () => {
    const both = ["a_test.go:7: got 1", "b_test.go:9: got 5"];
    const shown = view(goPasses + both.map((said) => goFailure("TestNew", said)).join(""), true).join("\n");
    for (const said of both) expect(shown).toContain(said);
  });

  test("take their names from the banners above them", () => {
    const rule = "-".repeat(79);
    const report = (name, line) =>
      `${rule}\n${name}\n${rule}\ncart.cc:${line}\n\ncart.cc:${line}: FAILED:\n  4 == ${line}\n\n`;
    const text = `${ticks}${report("adds up", 7)}${report("rounds", 9)}test cases: 122 | 120 passed | 2 failed\n`;
    expect(view(text, true).slice(1)).toEqual([
      "FAIL adds up - cart.cc:7: FAILED:",
      "  4 == 7",
      "FAIL rounds - cart.cc:9: FAILED:",
      "  4 == 9",
    ]);
  });

  test("of a table are one group that names them all", () => {
    const table = lines(40, (n) => goFailure(`TestRate/case${n}`, `rate_test.go:7: got ${n}, want 99`));
    const shown = view(`${table}FAIL\tshop\t0.1s\n`, true).join("\n");
    expect(shown).toContain("39 others alike but for numbers");
    expect(new Set(shown.match(/case\d+/g)).size).toBe(40);
  });
});

test("an odd line and the next command's output survive", () => {
  const shown = view(`${goPasses}disk quota hit\n${goPasses}ok  \tshop\t0.1s\nversion 4.2.0\n`, false).join("\n");
  expect(shown).toContain("disk quota hit");
  expect(shown).toContain("version 4.2.0");
});

test("a heading names the failures below it, and is not shown for passes", () => {
  const passes = lines(200, (n) => `# throws an error on input ${n}\nok ${n + 1} fine`);
  const text = `${passes}# rounds\nnot ok 201 to cents\n  got 9\n# next\nok 202 fine\n# pass  201\n# fail  1\n`;
  expect(view(text, true)).toEqual(["# pass 201", "# fail 1", "FAIL rounds > to cents", "  got 9"]);
});

test("the times of later tests are no part of a report", () => {
  const times = lines(200, (n) => `0.001 s: case ${n}`);
  const text = `a.cpp:4: FAILED:\n  CHECK( 1 == 2 )\n${times}test cases: 201 | 200 passed | 1 failed\n`;
  expect(view(text, true).slice(2)).toEqual(["  CHECK( 1 == 2 )"]);
});

test("a pack of a few lines teaches a runner", () => {
  const roles = { totals: ["^verdict "], passed: ["^good "], failure: ["^bad (?<name>.+)"] };
  const packs = [{ name: "rig", shape: "tests", detect: ["\nverdict "], lines: roles }];
  const text = `${lines(300, (n) => `good probe ${n}`)}bad valve\n  rig.cfg:4: wanted 3 bar\nverdict 1 failed\n`;
  expect(view(text, true, { packs })).toEqual(["verdict 1 failed", "FAIL valve", "  rig.cfg:4: wanted 3 bar"]);
});

test.each([
  ["a service log", lines(200, (n) => `2026-01-05 10:00:00 INFO batch ${n}: 12 passed, 1 failed`)],
  ["a list of units", lines(200, (n) => `  ● worker${n}.service`)],
  ["prose", lines(200, (n) => `${n}) Yesterday we saw that 12 tests passed and 1 failed.`)],
  ["source code", lines(200, (n) => `print("=== RUN   Test${n}")`)],
])("declines %s", (_, text) => {
  expect(factsOf(text)).toBeUndefined();
});
