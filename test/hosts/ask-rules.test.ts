// pith cannot ask the user, so it refuses what a host would have asked about.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkCommand, checkPath } from "../../src/hosts/permissions/guard";
import { sandbox } from "../support/sandbox";

function claude(...ask: string[]) {
  const box = sandbox({ CLAUDECODE: "1" });
  box.write(".claude/settings.json", JSON.stringify({ permissions: { ask } }));
  return box;
}

test("Claude Code's ask rules hold for run, edit and read, and for nothing that they do not name", () => {
  const box = claude("Bash(touch:*)", "Edit(./prod.yaml)", "Read(./.env)");
  const prod = box.write("prod.yaml", "debug: false\n");
  box.write(".env", "KEY=hunter2\n");
  const input = JSON.stringify([{ file: "prod.yaml", old: "false", new: "true" }]);
  for (const [rule, { status, stdout, stderr }] of Object.entries({
    "Bash(touch:*)": box.pith(["run", "--", "touch", "made"]),
    "Edit(./prod.yaml)": box.pith(["edit"], { input }),
    "Read(./.env)": box.pith(["read", ".env"]),
  })) {
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(`${rule} (pith cannot ask)`)]);
  }
  expect([existsSync(join(box.cwd, "made")), readFileSync(prod, "utf8")]).toEqual([false, "debug: false\n"]);
  expect(() => checkCommand("sort .env", box)).toThrow("Read(./.env)");
  expect(box.pith(["run", "--", "cat", "prod.yaml"]).stdout).toBe("debug: false\n");
});

test("a rule that asks about every command has asked about pith's, but one for every edit has not", () => {
  const box = claude("Bash", "Edit");
  expect(box.pith(["run", "--", "echo", "hi"]).stdout).toBe("hi\n");
  expect(() => checkPath("a.txt", "write", box)).toThrow("Edit (pith cannot ask)");
});

test.each([
  [{ edit: "ask" }, undefined, "a.txt", true],
  [{ edit: "ask", bash: "ask" }, undefined, "a.txt", false],
  [{ edit: "ask" }, "opencode", "a.txt", false],
  [{ external_directory: { "~/private/*": "ask" } }, "opencode", "../private/a.txt", true],
])("under opencode's %j, with the server's host %s, writing %s is refused: %s", (permission, host, path, isRefused) => {
  const box = sandbox({ OPENCODE: "1" });
  box.write("opencode.json", JSON.stringify({ permission }));
  const write = () => checkPath(path, "write", { ...box, host });
  if (isRefused) expect(write).toThrow("pith cannot ask");
  else expect(write).not.toThrow();
});

test("a wrapped server falls under an ask rule when a command starts it, and not when the host does", () => {
  const box = claude("Bash(touch:*)");
  const wrap = (env = {}) => box.pith(["mcp", "--wrap", "--", "touch", "made"], { env }).status;
  expect([wrap(), wrap({ CLAUDE_PROJECT_DIR: box.cwd })]).toEqual([1, 0]);
});

test("a file is found behind git diff, git grep, -f and cp -t, and a pattern is no file", () => {
  const box = claude("Read(./.env)", "Edit(./infra/**)");
  const refused = ["git diff -- .env", "git grep KEY .env", "grep --file=.env a", "awk -f .env", "cp -t infra a"];
  for (const line of refused) expect(() => checkCommand(line, box)).toThrow("denies access");
  for (const line of ["git grep .env src", "cp -t out infra/a", "git diff infra"])
    expect(() => checkCommand(line, box)).not.toThrow();
});
