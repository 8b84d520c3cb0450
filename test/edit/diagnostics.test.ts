import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { findImporters } from "../../src/code/edit/diagnostics/check-changes";
import { saidAfter } from "../support/edited";
import { ROOT, sandbox } from "../support/sandbox";

const server = (manner) => [process.execPath, join(ROOT, "test/edit/language-server.mjs"), manner];
const settingsFor = (command, seconds = 50) =>
  `diagnostics_wait = ${seconds}\n[language_servers]\n"txt, .TEXT" = ${JSON.stringify(command)}\n`;

function served(command, seconds) {
  const box = sandbox();
  box.settings(settingsFor(command, seconds));
  return box;
}

function stillRunning({ cwd }) {
  const pids = existsSync(join(cwd, "pids")) ? readFileSync(join(cwd, "pids"), "utf8").trim().split("\n") : [];
  return pids.filter((pid) => /^[^Z]/.test(`${spawnSync("ps", ["-o", "stat=", "-p", pid]).stdout}`.trim()));
}

test.each(["pushes", "loads", "pulled", "pulled-later", "pulled-loading"])(
  "hears a server that %s, and ends it",
  async (manner) => {
    const box = served(server(manner));
    box.write("my café #1.text", "bad old\n");
    expect(await saidAfter(box, { "my café #1.text": "badish\nbadge\nbad old\na bad new\n" })).toEqual([
      "my café #1.text:4:3 error bad new",
      "my café #1.text:1:1 warning badish",
    ]);
    expect(readdirSync(box.env.TMPDIR)).toEqual([]);
    await vi.waitFor(() => expect(stillRunning(box)).toEqual([]), 10_000);
  },
);

test.each([
  ["moved", "bad\na\nb\nc\n", "a\nb\nc\n  bad\n", []],
  ["on an edited line", "a\nx bad\nb\n", "new\na\ny bad\nb\n", []],
  ["that names a line", "bad since line 3\n", "a\nbad since line 4\n", []],
  ["copied above itself", "a\nb\nbad\n", "bad\na\nb\nbad\n", ["a.txt:1:1 error bad"]],
  ["fixed, and made again elsewhere", "x bad\na\nb\n", "x\na\nb\ny bad\n", ["a.txt:4:3 error bad"]],
])("an old error %s", async (_, before, after, said) => {
  const box = served(server("pulled"));
  box.write("a.txt", before);
  expect(await saidAfter(box, { "a.txt": after })).toEqual(said);
});

test("of many importers, one that imports the changed name comes first, however far", () => {
  const box = sandbox();
  const path = box.write("lib/index.ts", "");
  for (let count = 0; count < 30; count++) box.write(`near${count}.ts`, 'import { other } from "./lib";\n');
  box.write("stranger.ts", 'import { price } from "./library";\n');
  const far = box.write("a/b/far.ts", 'import { price } from "../../lib";\n');
  const change = { path, before: { text: "price(a)\nother()\n" }, after: "price(a, b)\nother()\n" };
  const found = findImporters([change], { root: box.cwd, serves: () => true, deadline: Infinity }, box);
  expect([found.length, found[0].path]).toEqual([20, far]);
});

test("a message is one line, without credentials", async () => {
  const token = `ghp_${"aB3x".repeat(9)}`;
  const [said] = await saidAfter(served(server("pulled")), { "a.txt": `bad\t\u001b key ${token}\n` });
  expect(said).toMatch(/^a.txt:1:1 error bad key \S/);
  expect(said).not.toContain(token);
});

test.each([
  [["no-such-server"], "cannot be started (ENOENT); install it, or correct language_servers"],
  [["sh", "-c", "echo 'Error: no licence' >&2; echo '  at main' >&2; exit 3"], "ended with exit 3: Error: no licence"],
  [["sh", "-c", "kill -9 $$"], "ended with SIGKILL"],
  [["sh", "-c", "printf 'Usage\\r\\n\\r\\n'; sleep 600"], "does not speak the protocol on stdout; it may need --stdio"],
  [server("pulled-nonsense"), "failed: Invalid type: Expected Object but received 7"],
])("a broken server is a note: %j", async (command, cause) => {
  expect(await saidAfter(served(command), { "a.txt": "bad\n" })).toEqual([`no diagnostics: ${command[0]} ${cause}`]);
});

test.each(["stalls", "is silent", "pulled-loading-forever"])(
  "a server that %s is ended at the limit, with its workers",
  async (manner) => {
    const box = served(server(manner), 1.5);
    expect(await saidAfter(box, { "a.txt": "bad\n" })).toEqual([
      `no diagnostics: ${process.execPath} gave no answer in 1.5 s; diagnostics_wait sets the limit`,
    ]);
    await vi.waitFor(() => expect(stillRunning(box)).toEqual([]), 10_000);
  },
);

test("no server starts for other files, or with no time to wait", async () => {
  expect(await saidAfter(served(["no-such-server"]), { "a.md": "bad\n" })).toEqual([]);
  expect(await saidAfter(served(["no-such-server"], 0), { "a.txt": "bad\n" })).toEqual([]);
});

test("a project's server starts only once its settings are trusted", async () => {
  const box = sandbox();
  box.write(".pith/config.toml", settingsFor(server("pulled")));
  expect(await saidAfter(box, { "a.txt": "bad\n" })).toEqual([]);
  expect(existsSync(join(box.cwd, "pids"))).toBe(false);
  box.pith(["pack", "trust"]);
  expect(await saidAfter(box, { "b.txt": "bad\n" })).toEqual(["b.txt:1:1 error bad"]);
});

test("a setting of the wrong form is a note", async () => {
  expect(await saidAfter(sandbox({ PITH_LANGUAGE_SERVERS: '{"py":"pylsp"}' }), { "a.py": "" })).toEqual([
    'PITH_LANGUAGE_SERVERS must be a table such as { py = ["pyright-langserver", "--stdio"] }, not {"py":"pylsp"}',
  ]);
});

const EDIT = JSON.stringify({ edits: [{ file: "a.txt", old: "good", new: "bad" }] });

test("the receipt of pith edit has the diagnostics", () => {
  const box = served(server("pushes"));
  box.write("a.txt", "good\n");
  const { status, stdout } = box.pith(["edit"], { input: EDIT });
  expect([status, stdout.split("\n").at(-2)]).toEqual([0, "a.txt:1:1 error: bad"]);
});

test("Ctrl-C ends a hanging server, and the edit stands", async () => {
  const box = served(server("stalls"));
  const path = box.write("a.txt", "good\n");
  const pith = box.start(["edit"]);
  pith.stdin.end(EDIT);
  await vi.waitFor(() => expect(stillRunning(box)).toHaveLength(4), 30_000);
  pith.kill("SIGINT");
  expect(await text(pith.stdout)).toContain(`no diagnostics: ${process.execPath} was interrupted\n`);
  expect(readFileSync(path, "utf8")).toBe("bad\n");
  await vi.waitFor(() => expect(stillRunning(box)).toEqual([]), 10_000);
});
