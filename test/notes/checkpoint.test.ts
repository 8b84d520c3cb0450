import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { readActivity } from "../../src/hosts/activity";
import { handlesIn, sandbox } from "../support/sandbox";
import { exactTokens } from "../support/tokens";

const FILES = "Files changed since this conversation began, latest first:";
const FUTURE = Date.now() + 1e9;
const ran = (command, exit, output = "") => ({ command, exit, output });

function linesAfter(box, began, commands = []) {
  const input = JSON.stringify({ type: "compacted", past: { began, commands } });
  return JSON.parse(box.pith(["hook", "pi"], { input }).stdout)
    .text?.split("\n")
    .slice(1);
}

/** A time between what was written before and what is written next, on the file system's own clock. */
async function moment(box) {
  await sleep(25);
  return statSync(box.write("../clock", "")).ctimeMs;
}

function afterClaudeCompacts(box, lines, source = "compact") {
  const transcript_path = lines ? box.write("../session.jsonl", lines.join("\n")) : "/none.jsonl";
  const input = JSON.stringify({ hook_event_name: "SessionStart", source, transcript_path });
  const { status, stdout } = box.pith(["hook", "claude"], { input });
  expect(status).toBe(0);
  return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
}

function bashCall(id, command, content, timestamp = new Date(FUTURE)) {
  const line = (type, block) =>
    JSON.stringify({ uuid: id, parentUuid: null, timestamp, type, message: { content: [block] } });
  return [
    line("assistant", { type: "tool_use", id, name: "Bash", input: { command } }),
    line("user", { type: "tool_result", tool_use_id: id, content, is_error: true }),
  ];
}

test("nothing is said when nothing changed and nothing still fails", async () => {
  const box = sandbox();
  box.write("old.txt", "");
  const commands = [ran("make", 2), ran("make", 0), ran("cat old.txt | grep 'a|b'", 1)];
  expect(linesAfter(box, await moment(box), commands)).toBeUndefined();
});

test("changed, moved and deleted files are named, but not ignored or untouched ones", async () => {
  const box = sandbox();
  for (const name of ["kept.txt", "edited.txt", "lib/old/lost.txt"]) box.write(name, "1");
  box.write(".gitignore", "*.log\n");
  box.sh("git init -q && git add .");
  const from = box.write("../elsewhere.txt", "");
  const began = await moment(box);
  rmSync(join(box.cwd, "lib/old"), { recursive: true });
  await moment(box);
  box.sh(`mv ${from} 'café au lait.txt'`);
  await moment(box);
  for (const name of ["edited.txt", "build.log"]) box.write(name, "2");
  expect(linesAfter(box, began)).toEqual([`${FILES} edited.txt, "café au lait.txt", lib/old/lost.txt (gone)`]);
});

test("a file that pith edited comes with the handle of its latest diff", () => {
  const box = sandbox();
  box.write("a.txt", "one\n");
  const edit = (old, text) =>
    box.pith(["edit"], { input: JSON.stringify({ edits: [{ file: "a.txt", old, new: text }] }) });
  edit("one", "two");
  const [receipt] = handlesIn(edit("two", "three").stdout);
  expect(linesAfter(box, 0)).toEqual([`${FILES} a.txt (pith get ${receipt})`]);
});

test("it stays short, and a handle leads to the rest of the files", () => {
  const box = sandbox();
  const names = Array.from({ length: 300 }, (_, n) => `src/billing/invoice${n}.ts`);
  for (const name of names) box.write(name, "");
  const lines = linesAfter(box, 0, [ran(`make ${"target ".repeat(900)}`, 2, "no rule")]);
  expect(lines[0]).toMatch(/ and 292 more \(pith get \w{10}\)$/);
  expect(exactTokens(lines.join("\n"))).toBeLessThan(200);
  const [files, output] = handlesIn(lines.join("\n")).map((handle) => box.pith(["get", handle, "--raw"]).stdout);
  expect(files.trimEnd().split("\n").sort()).toEqual(names.sort());
  expect(output).toBe("no rule");
});

test("names and commands stay on their lines, and credentials are masked", () => {
  const box = sandbox();
  const token = `ghp_${"a1B2c3D4e".repeat(4)}`;
  box.write("a\nLast failing command: b", "");
  const [files, failure, ...rest] = linesAfter(box, 0, [ran(`deploy ${token}\nexit 4`, 4)]);
  expect([files, rest]).toEqual([`${FILES} "a\\nLast failing command: b"`, []]);
  expect(failure).toMatch(/^Last failing command: "deploy .*\\nexit 4" \(exit 4\)$/);
  expect(failure).not.toContain(token);
});

test("a file that the host's rules hide is not named", () => {
  const box = sandbox();
  box.write("../.claude/settings.json", JSON.stringify({ permissions: { deny: ["Read(plans.txt)"] } }));
  for (const name of ["plans.txt", "open.txt"]) box.write(name, "");
  expect(afterClaudeCompacts(box, bashCall("a", "ls", "denied", new Date(1)))).toBe(
    `[pith] checkpoint\n${FILES} open.txt`,
  );
});

test("a refused command is no failure, and a damaged or missing transcript is no fault", () => {
  const box = sandbox();
  const lines = [...bashCall("a", "make", "Exit code 2\nno rule"), '{"cut', ...bashCall("b", "rm x", "Needs approval")];
  expect(afterClaudeCompacts(box, lines)).toMatch(
    /^\[pith\] checkpoint\nLast failing command: make \(exit 2; pith get \w+\)$/,
  );
  expect(afterClaudeCompacts(box, lines, "resume")).toBe("");
  expect(afterClaudeCompacts(box, undefined)).toBe("");
});

test("a conversation begins at its earliest time, on whichever line that stands", () => {
  const times = ["2026-01-05T10:00:09Z", undefined, "2026-01-05T10:00:01Z", "2026-01-05T10:00:05Z"];
  expect(readActivity(times.map((timestamp) => ({ timestamp }))).began).toBe(Date.parse("2026-01-05T10:00:01Z"));
});
