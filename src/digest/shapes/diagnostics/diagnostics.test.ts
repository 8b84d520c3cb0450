import { expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { readShape } from "../../../../test/support/views";

test.each([
  ["         %d", "%d"],
  ["      (     )", "( )"],
])("takes Clang's replacement %j for no explanation", (replacement, note) => {
  const text = ["a.c:4:10: warning: odd [-Wodd]", "  printf(format);", "         ^~", replacement].join("\n");
  expect(readShape("diagnostics", text).texts[0]).not.toContain(note);
});

test("gives a later error in the same header the user's line of the one before", () => {
  const text = [
    "/usr/include/algo.h:5:2: error: no match",
    "plan.cpp:9:3: note: in instantiation of 'sort' requested here",
    "/usr/include/algo.h:8:2: error: no viable conversion",
  ].join("\n");
  expect(readShape("diagnostics", text).facts[1].pointsAt).toEqual({ path: "plan.cpp", line: 9 });
});

test("groups messages that differ only in a name without quotes", () => {
  const text = lines(5, (n) => `a.go:${n + 1}:2: copyRow${n} passes lock by value`);
  expect(readShape("diagnostics", text).facts.flatMap(({ label }) => label ?? [])).toEqual([{ count: 5 }]);
});

test("says equal messages once, and names each failure without its line", () => {
  const { facts, texts } = readShape("diagnostics", "a.ts(1,2): error TS1: No.\nb.ts(3,4): error TS1: No.\n");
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
  const { facts, texts } = readShape("diagnostics", text);
  expect(texts[1]).toContain("\n  plan.cpp:13:8: note: in instantiation of 'std::sort'");
  expect(facts[1].pointsAt).toEqual({ path: "plan.cpp", line: 13 });
});

test.each(["", "    "])("gives each problem the file above it, at a margin of %j", (margin) => {
  const text = ["/app/a.js", "  1:2  error  One  no-a", "", "/app/(auth)/b.js", "  3:4  error  Two  no-b", ""];
  const { texts } = readShape("diagnostics", text.map((line) => `${margin}${line}\n`).join(""));
  expect(texts).toEqual(["/app/a.js:1:2: error One no-a", "/app/(auth)/b.js:3:4: error Two no-b"]);
});

test("takes ESLint's indented totals for no note", () => {
  const text = "  /app/a.js\n    1:2  warning  One  no-a\n\n  ✖ 1 problem (0 errors, 1 warning)\n";
  expect(readShape("diagnostics", text).texts[0]).toBe("✖ 1 problem (0 errors, 1 warning)");
});

test("keeps the text under a CMake error", () => {
  const text = "CMake Error at CMakeLists.txt:7 (find_package):\n  No package ZLIB.\n\n  Set ZLIB_DIR.\n";
  expect(readShape("diagnostics", text).texts[0]).toBe(
    "CMakeLists.txt:7: Error (find_package):\n  No package ZLIB.\n  Set ZLIB_DIR.",
  );
});

test("leaves another command's output to the log", () => {
  const text = "a.c:1:2: error: no\nlicence expired\nVERSION.txt\n";
  expect(readShape("log", text).texts).toEqual(["licence expired", "VERSION.txt"]);
});

test.each([
  ["a search", "a.py:3:    error: str\na.py:9:error = 1\nb.c:4: * error: none\n"],
  ["a search with columns", "a.py:3:5:    error = 1\nb.py:9:1:error = 2\n"],
  ["a timed log", "2026-01-02 10:00:00 main.go:12: error: lost\n10:00:01: warning: slow\n"],
  ["prose", "# Notes\n\n3 issues remain, see a.c:1:2: error: no\n"],
])("declines %s", (_, text) => {
  expect(readShape("diagnostics", text).facts).toEqual([]);
});

test("learns a tool from a pack", () => {
  const problem = ["^!(?<severity>\\w+) (?<rule>R\\d+) (?<message>.*) @ (?<place>\\S+)$"];
  const pack = { name: "vetter", shape: "diagnostics", detect: ["!fatal "], lines: { problem } };
  expect(readShape("diagnostics", "!fatal R7 No owner @ a.yml:3\n", [pack]).texts).toEqual([
    "a.yml:3: fatal R7 No owner",
  ]);
});
