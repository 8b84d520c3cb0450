// What the guard does with a host's settings file that does not parse: the same as that host.

import { expect, test } from "vitest";
import { checkCommand, checkPath, pathFilter } from "../../src/hosts/permissions/guard";
import { errorMessage, takeFaults } from "../../src/text/errors";
import { sandbox } from "../support/sandbox";

function withBrokenFile(host, name) {
  const box = sandbox();
  const file = box.write(name, '{"permissions": [');
  takeFaults();
  return { box, file, caller: { cwd: box.cwd, env: box.env, host } };
}

const notedCauses = () => takeFaults().map(({ error }) => errorMessage(error));

test.each([
  ["codex", "../.codex/config.toml"],
  ["gemini", ".gemini/settings.json"],
  ["opencode", "opencode.json"],
])("%s does not start with a broken %s, so no file is opened", (host, name) => {
  const { file, caller } = withBrokenFile(host, name);
  expect(() => checkPath("a.txt", "read", caller)).toThrow(`rules cannot be read: ${file}:1: not valid`);
  expect(pathFilter(caller)("a.txt")).toBe(false);
  expect(notedCauses()).toContainEqual(expect.stringContaining(file));
});

test("no command is run while the file that holds the rules for commands is broken", () => {
  const { file, caller } = withBrokenFile("opencode", "opencode.json");
  expect(() => checkCommand("ls", caller)).toThrow(`${file}:1: not valid JSON`);
});

test.each([
  ["claude", ".claude/settings.json"],
  ["gemini", "../.gemini/policies/mine.toml"],
  ["codex", ".codex/config.toml"],
])("%s goes on without a broken %s, and pith keeps the cause", (host, name) => {
  const { file, caller } = withBrokenFile(host, name);
  expect(pathFilter(caller)("a.txt")).toBe(true);
  expect(() => checkPath("a.txt", "write", caller)).not.toThrow();
  expect(notedCauses()).toEqual([expect.stringContaining(`${file}:1: not valid`)]);
});

test("a project's broken settings stop Codex once it trusts that project", () => {
  const { box, file, caller } = withBrokenFile("codex", ".codex/config.toml");
  box.write("../.codex/config.toml", `[projects.${JSON.stringify(box.cwd)}]\ntrust_level = "trusted"\n`);
  expect(() => checkPath("a.txt", "read", caller)).toThrow(`${file}:1: not valid TOML`);
});
