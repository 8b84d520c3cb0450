import { describe, expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { bufferSource } from "../../../text/bytes";
import { BUILT_IN_PACKS } from "../../packs/built-in";
import { readStream } from "../../read";

/** The facts of one shape, and their fullest wordings. */
function read(shape, text, packs = BUILT_IN_PACKS) {
  const hints = { failed: true, printsFiles: false, askedFor: [], focus: undefined, budget: 2500, packs };
  const { sections } = readStream(bufferSource(Buffer.from(text)), hints);
  const facts = sections.find((section) => section.shape?.name === shape)?.facts ?? [];
  return { facts, texts: facts.map(({ wordings }) => wordings.at(-1).text) };
}

describe("diagnostics", () => {
  test.each([
    ["         %d", "%d"],
    ["      (     )", "( )"],
  ])("takes Clang's replacement %j for no explanation", (replacement, note) => {
    const text = ["a.c:4:10: warning: odd [-Wodd]", "  printf(format);", "         ^~", replacement].join("\n");
    expect(read("diagnostics", text).texts[0]).not.toContain(note);
  });

  test("gives a later error in the same header the user's line of the one before", () => {
    const text = [
      "/usr/include/algo.h:5:2: error: no match",
      "plan.cpp:9:3: note: in instantiation of 'sort' requested here",
      "/usr/include/algo.h:8:2: error: no viable conversion",
    ].join("\n");
    expect(read("diagnostics", text).facts[1].pointsAt).toEqual({ path: "plan.cpp", line: 9 });
  });

  test("groups messages that differ only in a name without quotes", () => {
    const text = lines(5, (n) => `a.go:${n + 1}:2: copyRow${n} passes lock by value`);
    expect(read("diagnostics", text).facts.flatMap(({ label }) => label ?? [])).toEqual([{ count: 5 }]);
  });

  test("says equal messages once, and names each failure without its line", () => {
    const { facts, texts } = read("diagnostics", "a.ts(1,2): error TS1: No.\nb.ts(3,4): error TS1: No.\n");
    expect(texts).toEqual(["a.ts(1,2): error TS1: No.\n  also b.ts(3,4)"]);
    expect(facts[0]).toMatchObject({
      label: { count: 2 },
      failures: ["a.ts: error TS1: No.", "b.ts: error TS1: No."],
      pointsAt: { path: "a.ts", line: 1 },
    });
  });

  test("points at the user's line under Clang's error in a header", () => {
    const text = [
      "In file included from plan.cpp:1:",
      "/usr/include/c++/12/bits/stl_algo.h:45:23: error: invalid operands to binary expression",
      "/usr/include/c++/12/bits/stl_algo.h:90:7: note: in instantiation of 'std::__sort' requested here",
      "plan.cpp:13:8: note: in instantiation of 'std::sort' requested here",
      "1 error generated.\n",
    ].join("\n");
    const { facts, texts } = read("diagnostics", text);
    expect(texts[1]).toContain("\n  plan.cpp:13:8: note: in instantiation of 'std::sort'");
    expect(facts[1].pointsAt).toEqual({ path: "plan.cpp", line: 13 });
  });

  test.each(["", "    "])("gives each problem the file above it, at a margin of %j", (margin) => {
    const text = ["/app/a.js", "  1:2  error  One  no-a", "", "/app/(auth)/b.js", "  3:4  error  Two  no-b", ""];
    const { texts } = read("diagnostics", text.map((line) => `${margin}${line}\n`).join(""));
    expect(texts).toEqual(["/app/a.js:1:2: error One no-a", "/app/(auth)/b.js:3:4: error Two no-b"]);
  });

  test("keeps the text under a CMake error", () => {
    const text = "CMake Error at CMakeLists.txt:7 (find_package):\n  No package ZLIB.\n\n  Set ZLIB_DIR.\n";
    expect(read("diagnostics", text).texts[0]).toBe(
      "CMakeLists.txt:7: Error (find_package):\n  No package ZLIB.\n  Set ZLIB_DIR.",
    );
  });

  test("leaves another command's output to the log", () => {
    const text = "a.c:1:2: error: no\nlicence expired\nVERSION.txt\n";
    expect(read("log", text).texts).toEqual(["licence expired", "VERSION.txt"]);
  });

  test.each([
    ["a search", "a.py:3:    error: str\na.py:9:error = 1\nb.c:4: * error: none\n"],
    ["a search with columns", "a.py:3:5:    error = 1\nb.py:9:1:error = 2\n"],
    ["a timed log", "2026-01-02 10:00:00 main.go:12: error: lost\n10:00:01: warning: slow\n"],
    ["prose", "# Notes\n\n3 issues remain, see a.c:1:2: error: no\n"],
  ])("declines %s", (_, text) => {
    expect(read("diagnostics", text).facts).toEqual([]);
  });

  test("learns a tool from a pack", () => {
    const problem = ["^!(?<severity>\\w+) (?<rule>R\\d+) (?<message>.*) @ (?<place>\\S+)$"];
    const pack = { name: "vetter", shape: "diagnostics", detect: ["!fatal "], lines: { problem } };
    expect(read("diagnostics", "!fatal R7 No owner @ a.yml:3\n", [pack]).texts).toEqual(["a.yml:3: fatal R7 No owner"]);
  });
});

describe("trace", () => {
  test("keeps each of Valgrind's stacks with its message", () => {
    const stack = (said, line) =>
      `==7== ${said}\n==7==    at 0x1091AF: copy (a.c:${line})\n==7==    by 0x109255: main (a.c:9)\n`;
    const { texts } = read("trace", stack("Invalid write of size 1", 6) + stack(" Address 0x4a is after a block", 5));
    expect(texts).toEqual([expect.stringMatching(/Invalid.*a\.c:6/s), expect.stringMatching(/Address.*a\.c:5/s)]);
  });

  test("folds recursion, and counts library frames", () => {
    const calls = lines(400, (n) => `    at ${n % 2 ? "odd (/app/a.js:2:1)" : "even (/app/a.js:1:1)"}`);
    const { facts, texts } = read("trace", `RangeError: too deep\n${calls}    at run (node:internal/main:1:1)\n`);
    expect(texts).toEqual([
      "RangeError: too deep\n  at even (/app/a.js:1:1)\n  at odd (/app/a.js:2:1)\n  … 398 repeated frames, 1 library frame",
    ]);
    expect(facts[0].pointsAt).toEqual({ path: "/app/a.js", line: 1 });
  });

  test("counts repeats, keeps a rare message among them, and leaves the log its lines", () => {
    const text = lines(30, (n) =>
      [
        `2026-01-02 10:00:${n + 10} ERROR job failed`,
        "Traceback (most recent call last):",
        '  File "job.py", line 4, in run',
        `OSError: ${n === 17 ? "disk full" : "timed out"}`,
      ].join("\n"),
    );
    const { facts, texts } = read("trace", text);
    expect(facts.map(({ label }) => label)).toEqual([{ count: 30 }]);
    expect(texts[0]).toContain("also OSError: disk full");
    expect(read("log", text).facts[0].label).toEqual({ count: 30 });
  });

  test.each([
    ["Ruby", "a.rb:2:in 'pay': no card (KeyError)\n\tfrom /x/gems/r/b.rb:9:in 'call'\n\tfrom a.rb:7:in '<main>'\n"],
    ["PHP", "PHP Fatal error: no card\nStack trace:\n#0 /x/vendor/b.php(9): call()\n#1 /app/a.php(7): pay()\n"],
    [".NET", "Unhandled exception. no card\n   at System.Linq.First()\n   at Shop.Pay() in /app/a.cs:line 7\n"],
  ])("reads %s", (_, text) => {
    expect(read("trace", text).texts).toEqual([
      expect.stringMatching(/no card.*\n {2}… 1 library frame\n.*a\.\w+\D+7/),
    ]);
  });

  test("declines prose that starts lines with 'at'", () => {
    expect(read("trace", "We met\n  at noon (or so)\n  at platform 9\n").facts).toEqual([]);
  });
});
