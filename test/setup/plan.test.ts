import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { planPart } from "../../src/hosts/setup/plan";
import { setupTargetFor } from "../../src/hosts/setup/scripts";
import { sandbox } from "../support/sandbox";
import { treeOf } from "./tree";

function machine() {
  const box = sandbox();
  const place = setupTargetFor(box);
  const file = join(box.cwd, "host/settings.json");
  const hook = (launcher = place.launcher, matcher = "*") => ({
    file,
    why: "hook",
    at: ["hooks", "After"],
    append: { matcher, hooks: [{ command: `${launcher} hook x` }] },
  });
  return {
    ...box,
    place,
    file,
    hook,
    prefix: { file, why: "prefix", at: ["env", "PREFIX"], set: place.shell },
    save: (content, mode?) => box.write("host/settings.json", content, mode),
    text: () => fs.readFileSync(file, "utf8"),
    value: () => JSON.parse(fs.readFileSync(file, "utf8")),
    want: (changes, name = "x") => planPart({ name }, changes, place).carryOut(),
  };
}

describe("setup twice, then undo, leaves no trace", () => {
  const link = (m, target) => {
    fs.mkdirSync(join(m.cwd, "host"));
    fs.symlinkSync(target, m.file);
  };
  test.each([
    ["no file or folder", () => {}],
    ["an empty file", (m) => m.save("")],
    ["an empty object", (m) => m.save("{ }")],
    ["only a comment", (m) => m.save("// mine")],
    ["a mark, CRLF, tabs and a mode", (m) => m.save('\ufeff{\r\n\t"env": {"PREFIX": "\\u0061"} // c\r\n}', 0o640)],
    ["a key given twice", (m) => m.save('{"env": {"A": "1"}, "env": {"B": "2"}}')],
    ["a symlink", (m) => link(m, m.write("dotfiles/s.json", '{"a": 1}\n'))],
    ["a dangling symlink", (m) => link(m, "../dotfiles/deep/s.json")],
    ["a dangling symlink for the folder", (m) => fs.symlinkSync("dotfiles/host", join(m.cwd, "host"))],
  ])("with %s", (_, arrange) => {
    const m = machine();
    arrange(m);
    const before = treeOf(m.home);
    m.want([m.prefix, m.hook()]);
    const written = fs.statSync(m.file).ino;
    m.want([m.prefix, m.hook()]);
    expect(m.text().split("hook x")).toHaveLength(2);
    expect(fs.statSync(m.file).ino).toBe(written);
    m.want([]);
    expect(treeOf(m.home)).toEqual(before);
  });
});

test("JSON is written in the file's own style", () => {
  const m = machine();
  m.save('{\r\n\t"allow": ["a"],\r\n\t"model": "m" // mine\r\n}');
  m.want([m.prefix, { file: m.file, why: "allow", at: ["allow"], append: "b" }]);
  const env = `\t"env": {\r\n\t\t"PREFIX": "${m.place.shell}"\r\n\t}`;
  expect(m.text()).toBe(`{\r\n\t"allow": ["a", "b"],\r\n\t"model": "m", // mine\r\n${env}\r\n}`);
});

test("TOML gets sections at its end, and the user's later lines survive undo", () => {
  const m = machine();
  const original = '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "o" # why\n';
  const file = m.write("config.toml", original);
  m.want([{ file, why: "server", at: ["mcp_servers", "pith"], set: { command: "/p", args: ["mcp"] } }]);
  expect(fs.readFileSync(file, "utf8")).toBe(`${original}\n[mcp_servers.pith]\ncommand = "/p"\nargs = [ "mcp" ]\n`);
  const later = '\n# later\n[projects."/w"]\ntrust_level = "trusted"\n';
  fs.appendFileSync(file, later);
  m.want([]);
  expect(fs.readFileSync(file, "utf8")).toBe(original + later);
});

describe("after the user's own edits", () => {
  test("undo keeps them, and brings back the value that was replaced", () => {
    const m = machine();
    const original = '{\n  // mine\n  "model": "old",\n  "env": { "PREFIX": "/mine" }\n}\n';
    m.save(original);
    m.want([m.prefix, m.hook()]);
    m.save(m.text().replace("old", "newer"));
    m.want([]);
    expect(m.text()).toBe(original.replace("old", "newer"));
  });

  test("undo keeps a value that they put in place of ours, and a hook that they added to our group", () => {
    const m = machine();
    m.want([m.prefix, m.hook()]);
    const value = m.value();
    value.env.PREFIX = "/mine";
    value.hooks.After[0].hooks.push({ command: "mine" });
    m.save(JSON.stringify(value));
    m.want([]);
    expect(m.value()).toEqual({
      env: { PREFIX: "/mine" },
      hooks: { After: [{ matcher: "*", hooks: [{ command: "mine" }] }] },
    });
  });

  test("undo takes only our note out of their instructions", () => {
    const m = machine();
    m.save('{"say": "Be kind."}');
    m.want([{ file: m.file, why: "note", at: ["say"], set: `Be kind.\n\nUse ${m.place.launcher}\nfor logs.` }]);
    m.save(m.text().replace("kind", "brief"));
    m.want([]);
    expect(m.text()).toBe('{"say": "Be brief."}');
  });

  test("undo keeps a file of ours that they changed, and says so", () => {
    const m = machine();
    m.want([{ file: m.file, why: "plugin", wholeFile: "ours" }]);
    m.save("theirs");
    expect(planPart({ name: "x" }, [], m.place).edits).toEqual([{ action: "keep", file: m.file, why: "plugin" }]);
    m.want([]);
    expect(m.text()).toBe("theirs");
  });
});

describe("an older setup is replaced, not doubled", () => {
  test("by its record", () => {
    const m = machine();
    m.save('{"a": 1}');
    m.want([m.prefix, m.hook("/old/launcher", "Bash")]);
    m.want([m.hook()]);
    expect(m.value()).toEqual({ a: 1, hooks: { After: [m.hook().append] } });
    m.want([]);
    expect(m.text()).toBe('{"a": 1}');
  });

  test("by the script that it calls, if the record is lost", () => {
    const m = machine();
    const theirs = { hooks: [{ command: "/old/pith/bin/pith store gc" }] };
    const After = [m.hook("'/o ld/pith/bin/pith'", "Bash").append, theirs];
    m.save(JSON.stringify({ env: { PREFIX: "/old/pith/libexec/pith-shell" }, hooks: { After } }));
    m.want([m.prefix, m.hook()]);
    expect(m.value().hooks.After).toEqual([theirs, m.hook().append]);
    m.want([]);
    expect(m.value()).toEqual({ env: {}, hooks: { After: [theirs] } });
  });
});

test("an entry that two hosts need stays until both are undone", () => {
  const m = machine();
  m.save("{}\n");
  m.want([m.hook()], "one");
  m.want([m.hook()], "two");
  m.want([], "one");
  expect(m.value().hooks.After).toHaveLength(1);
  m.want([], "two");
  expect(m.text()).toBe("{}\n");
});

test("the record holds none of the user's other values", () => {
  const m = machine();
  m.save('{"token": "s3cret", "env": {"KEY": "s3cret"}, "z": "s3cret"}');
  m.want([m.prefix, m.hook()]);
  const record = join(m.home, ".config/pith/setup.json");
  expect(fs.readFileSync(record, "utf8")).not.toContain("s3cret");
  expect(fs.statSync(record).mode & 0o777).toBe(0o600);
});

describe("nothing at all is written", () => {
  test.each([
    ['{"hooks": [', 0o644, ":1: not valid JSON (close bracket expected); mend it and try again"],
    ['{\n"a": 1,\n"hooks": []}', 0o644, ":3: hooks must be an object; mend it and try again"],
    ['{"hooks":\n{"After": {}}}', 0o644, ":2: hooks.After must be a list; mend it and try again"],
    ["null", 0o644, ":1: the settings must be an object; mend it and try again"],
    [Buffer.from("\ufeff{}", "utf16le"), 0o644, " is not UTF-8; save it as that and try again"],
    ["{}", 0o444, " is read-only; make it writable and try again"],
  ])("for %j", (content, mode, message) => {
    const m = machine();
    m.save(content, mode);
    const before = treeOf(m.home);
    expect(() => m.want([{ ...m.prefix, file: join(m.cwd, "sound.json") }, m.hook()])).toThrow(m.file + message);
    expect(treeOf(m.home)).toEqual(before);
  });

  test("over a file that is not ours", () => {
    const m = machine();
    m.save("theirs");
    expect(() => m.want([{ file: m.file, why: "plugin", wholeFile: "ours" }])).toThrow("is not pith's");
  });

  test("if the host saves its settings meanwhile", () => {
    const m = machine();
    const plan = planPart({ name: "x" }, [{ ...m.prefix, file: join(m.cwd, "new/first.json") }, m.hook()], m.place);
    m.save('{"saved": true}');
    const before = treeOf(m.home);
    expect(() => plan.carryOut()).toThrow(`${m.file} changed meanwhile; try again`);
    expect(treeOf(m.home)).toEqual(before);
  });

  test("beside a record from a newer pith", () => {
    const m = machine();
    m.write("../.config/pith/setup.json", '{"format": 2}');
    expect(() => m.want([m.hook()])).toThrow("is from a newer pith; upgrade pith");
  });
});

test("a record of format 1 can be undone", () => {
  const m = machine();
  m.save('{"env": {"PREFIX": "ours"}, "allow": ["a", "b"]}');
  const entries = [
    { change: { file: m.file, why: "", at: ["env", "PREFIX"], set: "ours" }, depth: 2, replaced: "mine" },
    { change: { file: m.file, why: "", at: ["allow"], append: "a" }, depth: 1, isTheirs: true },
    { change: { file: m.file, why: "", at: ["allow"], append: "b" }, depth: 1 },
  ];
  const parts = [{ name: "x", since: 1, paths: { launcher: "/l", shell: "/s", store: "/t" }, entries }];
  m.write("../.config/pith/setup.json", JSON.stringify({ format: 1, parts, created: [] }));
  m.want([]);
  expect(m.text()).toBe('{"env": {"PREFIX": "mine"}, "allow": ["a"]}');
});
