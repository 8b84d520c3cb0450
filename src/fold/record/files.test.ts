import { expect, test } from "vitest";
import {
  call,
  edit,
  filler,
  fold,
  note,
  numbered,
  quotedIn,
  read,
  shell,
  turn,
  user,
} from "../../../test/fold/support";

const FILE = "/w/cart.ts";
const TEXT = "const rate = 0.19;\nexport const total = (sum) => Math.floor(sum * rate);";
const lines = (count, name = "value") => Array.from({ length: count }, (_, n) => `const ${name}${n} = compute(${n});`);
const foldHere = (turns, outside = {}) => fold(turns, { folder: "/w", ...outside });

test("a file is quoted once, as its edits have left it", () => {
  const { record, unseenFiles } = foldHere([
    turn(read(FILE, TEXT)),
    turn(read(FILE, TEXT)),
    turn(edit(FILE, "floor", "round")),
    ...filler(90),
  ]);
  expect(record).toContain("File cart.ts, whole, as it now is:");
  expect(quotedIn(record)).toEqual([TEXT.replace("floor", "round")]);
  expect(unseenFiles).toEqual([]);
});

test("on Windows, a file is one file however its path is spelt", () => {
  const turns = [turn(read("C:\\w\\src\\cart.ts", TEXT)), turn(edit("src/cart.ts", "floor", "round")), ...filler(90)];
  const { record } = fold(turns, { folder: "C:\\w" });
  expect(record).toContain("File src/cart.ts, whole, as it now is:");
  expect(quotedIn(record)).toEqual([TEXT.replace("floor", "round")]);
});

test("on Windows, the project's instructions are known by their name", () => {
  const recordOf = (folder, path) => fold([turn(read(path, "Use tabs.")), ...filler(90)], { folder }).record;
  const withoutHandles = (record) => record.replace(/pith get \w+/g, "");
  expect(withoutHandles(recordOf("C:\\w", "C:\\w\\AGENTS.md").replaceAll("C:", ""))).toBe(
    withoutHandles(recordOf("/w", "/w/AGENTS.md")),
  );
});

test("an edit in the kept turns counts too", () => {
  const { record } = foldHere([turn(read(FILE, TEXT))], { kept: [turn(edit(FILE, "0.19", "0.21")), ...filler(2)] });
  expect(record).not.toContain("0.19");
});

test.for([
  [
    "sed -n and a patch",
    call("exec_command", { cmd: "sed -n '1,99p' cart.ts" }, `${TEXT}\n`),
    call(
      "apply_patch",
      "*** Begin Patch\n*** Update File: cart.ts\n@@\n-const rate = 0.19;\n+const rate = 0.21;\n*** End Patch",
    ),
  ],
  [
    "pi's tools",
    call("read", { path: "cart.ts" }, TEXT),
    call("edit", { path: "./cart.ts", edits: [{ oldText: "0.19", newText: "0.21" }] }),
  ],
  [
    "opencode's tools",
    call(
      "read",
      { filePath: FILE },
      `<path>${FILE}</path>\n<content>\n${numbered(TEXT).replaceAll("\t", ": ")}\n\n(End of file)\n</content>`,
    ),
    call("edit", { filePath: FILE, oldString: "0.19", newString: "0.21" }),
  ],
])("%s are followed", ([, reading, editing]) => {
  expect(quotedIn(foldHere([turn(reading), turn({ ...editing, result: { text: "Done." } })]).record)).toEqual([
    TEXT.replace("0.19", "0.21"),
  ]);
});

test.for([
  ["sed -i", turn(shell("sed -i s/19/21/ cart.ts"))],
  ["a redirect", turn(shell("cd /w && echo x > ./cart.ts"))],
  ["a formatter", turn(shell("npx prettier --write ."))],
  ["a linter that fixes", turn(shell("npm run lint -- --fix"))],
  ["an unknown script", turn(shell("./tidy"))],
  ["a checkout", turn(shell("git checkout main"))],
  ["a subagent", turn(call("Task", { description: "Tidy" }, "Done."))],
  ["pith's own edit", turn(call("mcp__pith__edit", { edits: [{ at: "123:4", new: "x" }] }))],
  [
    "the host's note",
    turn(shell("ls"), { after: [note(`Note: ${FILE} was modified, either by the user or by a linter.`)] }),
  ],
  ["the user's own command", turn(shell("ls"), { after: [user("<bash-input>git stash</bash-input>")] })],
  ["an edit that was cut short", turn(call("Edit", { file_path: FILE, old_string: "floor", new_string: "round" }))],
  ["an edit of text that it lacked", turn(edit(FILE, "no such text", "other"))],
])("after %s, the old text is not quoted", ([, change]) => {
  const { record, unseenFiles } = foldHere([turn(read(FILE, TEXT)), change]);
  expect(record).not.toContain("0.19");
  expect(record).toContain("cart.ts: read it again before use");
  expect(unseenFiles).toContain(FILE);
});

test("checks, commits and changes to other files leave it known", () => {
  const others = ["npm test", "git add -A && git commit -m x", "rm tax.ts", "ls > /tmp/list"].map((line) =>
    turn(shell(line)),
  );
  expect(quotedIn(foldHere([turn(read(FILE, TEXT)), ...others]).record)).toEqual([TEXT]);
});

test("where the disk is in sight it decides, and none of its own text is shown", () => {
  const turns = [turn(read(FILE, TEXT)), turn(shell("./tidy"))];
  expect(quotedIn(foldHere(turns, { readFile: () => `${TEXT.replaceAll("\n", "\r\n")}\r\n` }).record)).toEqual([TEXT]);
  const changed = foldHere(turns.slice(0, 1), { readFile: () => TEXT.replace("0.19", "0.77") }).record;
  expect(changed).not.toMatch(/0\.19|0\.77/);
  expect(changed).toContain("cart.ts: read it again before use");
  expect(foldHere(turns, { readFile: () => null }).unseenFiles).toEqual([]);
});

test("the start of a file does not pass for all of it", () => {
  const { record, unseenFiles } = foldHere([turn(shell("head -10 cart.ts", lines(10).join("\n")))]);
  expect(record).toContain("File cart.ts, in parts");
  expect(unseenFiles).toEqual([FILE]);
});

test("a file that would need a mask is named, not quoted", () => {
  const { record } = foldHere([turn(read("/w/.env", `PORT=8080\nKEY=ghp_${"a1B2c3".repeat(6)}`))]);
  expect(record).toMatch(/- \.env: pith get/);
  expect(record).not.toMatch(/PORT|ghp_/);
});

test('"unchanged" is never a file\'s text, and the record has the handle of the reading before it', () => {
  const text = lines(2500).join("\n");
  const again = call("Read", { file_path: FILE }, "File unchanged since last read. Refer to the earlier result.");
  const { record, fetch, lineWith, unseenFiles } = foldHere(
    [turn(read(FILE, text)), turn(shell("./tidy")), ...filler(40)],
    { kept: [turn(again), ...filler(2)] },
  );
  expect(record).not.toContain("File unchanged");
  expect(fetch(lineWith("- cart.ts"))).toBe(numbered(text));
  expect(unseenFiles).toEqual([FILE]);
});

test("of a large file, the stretch that was edited comes before any small old file", () => {
  const turns = [
    turn(read("/w/old.ts", TEXT)),
    ...filler(60),
    turn(read(FILE, lines(1900).join("\n"))),
    turn(edit(FILE, "compute(1700)", "recompute(1700)")),
  ];
  const { record } = foldHere(turns);
  expect(record).toContain("const value1699 = compute(1699);\nconst value1700 = recompute(1700);");
  expect(record).not.toContain("0.19");
  expect(record.length).toBeLessThan(25_000);
});

test("of a large file that was only read, the stretch that the conversation speaks of is quoted", () => {
  const text = lines(1900).with(1500, "function applyDiscount() {}").join("\n");
  const turns = [turn(read(FILE, text)), turn(shell("ls"), { said: "The fault is in applyDiscount." })];
  expect(quotedIn(foldHere(turns).record)).toEqual([expect.stringContaining("function applyDiscount() {}")]);
});

test("edits that double a file again and again leave it unknown", () => {
  const doubling = call("Edit", { file_path: FILE, old_string: "a", new_string: "aaa", replace_all: true });
  expect(foldHere([turn(read(FILE, TEXT)), ...Array(40).fill(turn(doubling))]).record).toContain("read it again");
});
