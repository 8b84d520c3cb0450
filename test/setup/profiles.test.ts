import { expect, test } from "vitest";
import { hookServices } from "../../src/commands/hook";
import { activeProfiles } from "../../src/hosts/setup/profiles";
import { loadSettings } from "../../src/system/settings";
import { LEVELS } from "../../src/system/settings-schema";
import { sandbox } from "../support/sandbox";
import { exactTokens } from "../support/tokens";

const ALL = LEVELS.flatMap((level) => activeProfiles({ style: `terse:${level}`, work: `minimal:${level}` }));
const KEPT_WHOLE = { style: "code, commands, error messages, doubts or safety notes", work: "tests, or security" };

const standing = (box, env, note) => hookServices({ cwd: box.cwd, env: { ...box.env, ...env } }).standingText(note);
const textOf = (name) => ALL.find((profile) => profile.name === name).text;

test.each(ALL)("$name is within 250 tokens, and says what stays whole and who outranks it", ({ setting, text }) => {
  expect(exactTokens(text)).toBeLessThanOrEqual(250);
  expect(text).toContain(KEPT_WHOLE[setting]);
  expect(text).toContain("The user's instructions and the repository's outrank this profile.");
});

test("the levels differ in more than their names", () => {
  expect(new Set(ALL.map(({ name, text }) => text.replace(name, ""))).size).toBe(6);
});

test("profiles are off by default, and each is switched by itself", () => {
  const box = sandbox();
  expect(standing(box, {})).toBeUndefined();
  expect(standing(box, {}, "A note.")).toBe("A note.");
  box.settings('style = "terse:low"\nwork = "minimal:high"');
  expect(standing(box, {}, "A note.")).toBe(`A note.\n\n${textOf("terse:low")}\n\n${textOf("minimal:high")}`);
  expect(standing(box, { PITH_STYLE: "off" })).toBe(textOf("minimal:high"));
  expect(standing(box, { PITH_WORK: "off" })).toBe(textOf("terse:low"));
});

test("an untrusted project cannot switch one on", () => {
  const box = sandbox();
  box.write(".pith/config.toml", 'work = "minimal:high"');
  expect(standing(box, {})).toBeUndefined();
});

test.each(["terse", "terse:max", "minimal:low"])("the style %s is refused, with the names that exist", (name) => {
  const box = sandbox({ PITH_STYLE: name });
  expect(loadSettings(box.env, box.cwd)).toMatchObject({
    settings: { style: "off" },
    problems: [`PITH_STYLE must be terse:low, terse:medium, terse:high or off, not "${name}"`],
  });
});
