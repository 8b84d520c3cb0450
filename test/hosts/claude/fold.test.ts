// The fold's side of Claude Code's row: setup, what stands in its way, and the traces that a fold leaves.

import { existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readActivity } from "../../../src/hosts/activity";
import { sandbox } from "../../support/sandbox";

const RIVAL = 'export const register = (on) => on("session.compact", ($, e) => ({ messages: e.messages.slice(-9) }));';
const WATCHER = 'export const register = (on) => on("session.compact", ($, e, next) => next(e));';

const hook = (box, event, env) => box.pith(["hook", "claude"], { input: JSON.stringify(event), env }).stdout;
const folds = (box) => JSON.parse(hook(box, { type: "fold-start" })).folds;
const foldLine = (box) => /Claude Code fold.*/.exec(box.pith(["doctor"]).stdout)?.[0];

function writeMod(box, folder, source) {
  box.write(`${folder}/.claude-plugin/plugin.json`, '{"name":"trimmer"}');
  box.write(`${folder}/hooks/hooks.json`, '{"modules":["./mod.ts"]}');
  box.write(`${folder}/hooks/mod.ts`, source);
}

test.for([
  { scope: [], folder: "../.claude/skills" },
  { scope: ["--project"], folder: ".claude/skills" },
])("setup $scope installs the mod, brings it back, and undoes it exactly", ({ scope, folder }) => {
  const box = sandbox();
  box.write(`${folder}/mine/SKILL.md`, "Mine");
  const listing = () => box.sh(`find ${folder} | sort`).stdout;
  const before = listing();
  box.pith(["setup", "claude", ...scope]);
  rmSync(join(box.cwd, folder, "pith"), { recursive: true });
  expect(box.pith(["doctor"]).status).toBe(1);
  box.pith(["setup", "claude", ...scope]);
  expect(existsSync(join(box.cwd, folder, "pith/hooks/register.js"))).toBe(true);
  box.pith(["setup", "--undo", ...scope]);
  expect(listing()).toBe(before);
});

test.for([
  ["disableAllHooks", "../.claude/settings.json", { disableAllHooks: true }],
  ["auto-compact off", "../.claude.json", { autoCompactEnabled: false }],
  ["DISABLE_AUTO_COMPACT", ".claude/settings.json", { env: { DISABLE_AUTO_COMPACT: "1" } }],
  ["allowManagedHooksOnly", "../.claude/remote-settings.json", { allowManagedHooksOnly: true }],
  ["turns pith's mod off", "../.claude/settings.json", { enabledPlugins: { "pith@skills-dir": false } }],
])("setup names %s, and pith does not fold", ([words, file, settings]) => {
  const box = sandbox();
  box.write(file, JSON.stringify(settings));
  expect(box.pith(["setup", "claude"]).stdout).toContain(words);
  expect(folds(box)).toBe(false);
});

test("another mod that rewrites the history is named while it is on, and one that only watches is not", () => {
  const box = sandbox();
  writeMod(box, "../.claude/skills/trimmer", WATCHER);
  expect(folds(box)).toBe(true);
  writeMod(box, "../cached", RIVAL);
  const plugins = { "trimmer@market": [{ installPath: join(box.home, "cached") }] };
  box.write("../.claude/plugins/installed_plugins.json", JSON.stringify({ plugins }));
  expect(folds(box)).toBe(true);
  box.write("../.claude/settings.json", '{"enabledPlugins":{"trimmer@market":true}}');
  expect(box.pith(["setup", "claude"]).stdout).toContain("the mod trimmer");
  expect([folds(box), foldLine(box)]).toEqual([false, expect.stringContaining("the mod trimmer")]);
});

test("doctor tells when a session has not loaded the mod", () => {
  const box = sandbox();
  box.pith(["setup", "claude"]);
  expect(foldLine(box)).toMatch(/fold +active/);
  utimesSync(join(box.home, ".claude/skills/pith/hooks/register.js"), 1, 1);
  box.write("../.claude/projects/work/session.jsonl", "");
  expect(foldLine(box)).toContain("did not load pith's mod");
  folds(box);
  expect(foldLine(box)).toMatch(/fold +active/);
});

test("a command that starts while another loop folds sees the user's own variables", () => {
  const box = sandbox();
  const CLAUDE_ENV_FILE = join(box.home, "env.sh");
  hook(box, { hook_event_name: "SessionStart" }, { CLAUDE_ENV_FILE, CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "70" });
  const seen = (env) => box.sh(`. ${CLAUDE_ENV_FILE}; env | grep -E 'COMPACT|FOLDED'`, { env }).stdout;
  const lowered = { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "0.000137", CLAUDE_CODE_AUTO_COMPACT_WINDOW: "999983" };
  expect(seen({ ...lowered, PITH_JUST_FOLDED: "1" })).toBe("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=70\n");
  expect(seen({ CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "50" })).toBe("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=50\n");
});

test("a command whose result a fold has copied ran once", () => {
  const call = { type: "tool_use", id: "a", name: "Bash", input: { command: "make" } };
  const result = { type: "tool_result", tool_use_id: "a", content: "Exit code 2", is_error: true };
  const answered = { type: "user", uuid: "2", parentUuid: "1", message: { content: [result] } };
  const { commands } = readActivity([
    { type: "assistant", uuid: "1", parentUuid: null, message: { model: "claude", content: [call] } },
    answered,
    { type: "system", subtype: "compact_boundary", uuid: "3", parentUuid: null, logicalParentUuid: "2" },
    { ...answered, uuid: "4", copyOf: "2" },
  ]);
  expect(commands).toEqual([{ command: "make", exit: 2, output: "Exit code 2" }]);
});

test.for([
  { settings: { model: "glm-5" }, named: "glm-5" },
  { settings: { model: "opus[1m]", env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "kimi-k3" } }, named: "kimi-k3" },
  { settings: { model: "glm-5", env: { ANTHROPIC_MODEL: "us.anthropic.claude-opus-5-6-v1:0" } } },
  { settings: { model: "opusplan" } },
])("doctor names a model that is not folded: $settings", ({ settings, named }) => {
  const box = sandbox();
  box.write("../.claude/settings.json", JSON.stringify(settings));
  box.pith(["setup", "claude"]);
  expect(foldLine(box)).toMatch(named ? `not active: the model ${named} ` : /fold +active$/);
  // The user may choose another model in the session.
  expect(folds(box)).toBe(true);
});

test("the last undo removes the mod's store, and no other", () => {
  const box = sandbox();
  for (const scope of [[], ["--project"]]) box.pith(["setup", "claude", ...scope]);
  const stores = ["pith", "other"].map((mod) =>
    box.write(`../.claude/plugins/store/${mod}_skills-dir-5a6f.json`, "{}"),
  );
  box.pith(["setup", "--undo"]);
  box.pith(["setup", "--undo", "--project", "--dry-run"]);
  expect(stores.map(existsSync)).toEqual([true, true]);
  box.pith(["setup", "--undo", "--project"]);
  expect(stores.map(existsSync)).toEqual([false, true]);
});
