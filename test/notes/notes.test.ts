import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addNote } from "../../src/commands/notes/add-remove";
import { activeProfiles } from "../../src/hosts/setup/profiles";
import { digest, note, store } from "../../src/index";
import { sandbox } from "../support/sandbox";

const TOKEN = `ghp_${"qzXwkJ7vbNyh".repeat(3)}`;
const LONG_AGO = new Date(2001, 0);

function project() {
  const box = sandbox();
  const warnings: string[] = [];
  const options = { cwd: box.cwd, env: box.env, warn: (line: string) => void warnings.push(line) };
  const at = (folder: string) => ({ ...options, cwd: join(box.cwd, folder) });
  const filesIn = (folder: string) =>
    readdirSync(join(box.store, folder), { recursive: true })
      .map((name) => join(box.store, folder, `${name}`))
      .filter((path) => statSync(path).isFile());
  box.write("package.json", "{}");
  return {
    ...box,
    options,
    warnings,
    filesIn,
    add: (text: string, folder = ".") => note.add({ text }, at(folder)),
    find: async (text?: string, folder = ".") => (await note.find({ text }, at(folder))).entries,
    async output(line: string, folder = ".") {
      const content = `${Array.from({ length: 900 }, (_, step) => `compiled unit ${step}\n`).join("")}${line}\n`;
      return `${(await digest({ content, command: "make", exit: 2 }, at(folder))).handle}`;
    },
    async expire() {
      for (const path of filesIn("artifacts")) utimesSync(path, LONG_AGO, LONG_AGO);
      return (await store.gc({}, options)).expired;
    },
  };
}

test("the command adds, lists and removes, and text stays text", () => {
  const box = project();
  const text = "größe: $& \\1 `ls` <b>\nsecond line";
  const id = /^saved (note-\w{8})\n$/.exec(box.pith(["note", "add", text]).stdout)?.[1] ?? "";
  const listed = box.pith(["note", "find"]).stdout.replace(/\d{4}-\d\d-\d\d/, "DAY");
  expect(listed).toBe(`[1 note]\n${id} DAY größe: $& \\1 \`ls\` <b>\n  second line\n`);
  expect(box.pith(["note", "rm", id]).stdout).toBe(`removed ${id}\n`);
  expect(box.pith(["note", "rm", id])).toMatchObject({
    status: 1,
    stderr: `pith: this project has no note "${id}"; pith note find lists them\n`,
  });
});

test("notes and runs are ranked together, by stems and the parts of names", async () => {
  const box = project();
  await box.add("deploys need the VPN");
  await box.add("the connection string is in the vault");
  await box.add("refused connections mean that the database is down");
  const handle = await box.output("Error: ConnectionRefused at 5432");
  await box.output("all done");
  expect(await box.find("why is the connection refused")).toMatchObject([
    { text: "refused connections mean that the database is down" },
    { kind: "run", handle, line: 901, command: "make", exit: 2, text: "Error: ConnectionRefused at 5432" },
    { text: "the connection string is in the vault" },
  ]);
  expect(await box.find("zebra")).toEqual([]);
});

test("a search keeps no output alive, and shows none that is gone", async () => {
  const box = project();
  const handle = await box.output("linker crashed");
  for (const path of box.filesIn("artifacts")) utimesSync(path, LONG_AGO, LONG_AGO);
  expect(await box.find("linker")).toMatchObject([{ handle }]);
  expect((await store.gc({}, box.options)).expired).toEqual([handle]);
  expect(await box.find("linker")).toEqual([]);
});

test("subfolders and worktrees share notes and runs, and other projects do not", async () => {
  const box = project();
  box.write("src/a.ts", "one");
  box.write("../other/package.json", "{}");
  await box.add("linker flags are in a.ts", "src");
  const git = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one";
  expect(box.sh(`${git} && git worktree add -q --detach '../a tree'`).status).toBe(0);
  await box.output("linker crashed", "../a tree/src");
  box.write("../a tree/src/a.ts", "two");
  expect(await box.find("linker")).toMatchObject([{ stale: [] }, { kind: "run" }]);
  expect(await box.find("linker", "../a tree")).toMatchObject([{ stale: ["src/a.ts"] }, { kind: "run" }]);
  expect(await box.find("linker", "../other")).toEqual([]);
});

test.each([
  ["see src/a.ts.", "src/a.ts"],
  ["(src/a.ts:12-15), twice", "src/a.ts"],
  ["./src/a.ts#Cart.total is slow", "src/a.ts"],
  ["a.ts's loop", "src/a.ts"],
  ["[it](src/a.ts)", "src/a.ts"],
  ["don't touch `my docs/größe.md`", "my docs/größe.md"],
  ["in (app/(shop)/[id].ts).", "app/(shop)/[id].ts"],
  ["Makefile: slow", "Makefile"],
  ["index.ts is ambiguous, src a folder, and ../outside.txt not ours", undefined],
])("%s cites %s", async (text, file) => {
  const box = project();
  const names = ["src/a.ts", "my docs/größe.md", "app/(shop)/[id].ts", "Makefile", "a/index.ts", "b/index.ts"];
  for (const name of [...names, "../outside.txt"]) box.write(name, "");
  expect((await box.add(text)).files).toEqual(file ? [file] : []);
});

test("a note is stale while a file's content differs, and adding it again renews it", async () => {
  const box = project();
  const path = box.write("a.ts", "one");
  const staleAfter = async (change: () => unknown) => {
    await change();
    return (await box.find()).map((hit) => "stale" in hit && hit.stale);
  };
  await box.add("a.ts is slow");
  expect(await staleAfter(() => box.write("a.ts", "two"))).toEqual([["a.ts"]]);
  expect(await staleAfter(() => box.write("a.ts", "one"))).toEqual([[]]);
  expect(await staleAfter(() => rmSync(path))).toEqual([["a.ts"]]);
  expect(await staleAfter(() => box.write("a.ts", "two") && box.add("a.ts is slow"))).toEqual([[]]);
});

test("an artifact stays until its last holder lets go", async () => {
  const box = project();
  const handle = await box.output("failed");
  const [first, second] = [await box.add(`see ${handle}.`), await box.add(`and pith get ${handle}`)];
  await store.pin({ handles: [handle] }, box.options);
  expect((await note.rm({ id: first.id }, box.options)).released).toEqual([]);
  await store.unpin({ handles: [handle] }, box.options);
  expect(box.warnings).toEqual([`${second.id} still keeps ${handle}; pith note rm ${second.id} releases it`]);
  expect(await box.expire()).toEqual([]);
  expect((await store.purge({}, box.options)).kept).toEqual([handle]);
  expect((await note.rm({ id: second.id }, box.options)).released).toEqual([handle]);
  expect(await box.expire()).toEqual([handle]);
});

test("a purge of pinned output leaves the note, marked stale", async () => {
  const box = project();
  const handle = await box.output("failed");
  await box.add(`see ${handle}`);
  await store.purge({ pinned: true }, box.options);
  expect(await box.find()).toMatchObject([{ stale: [handle] }]);
  expect((await store.verify({}, box.options)).damaged).toEqual([]);
  expect((await box.add(`again ${handle}`)).handles).toEqual([]);
  expect(box.warnings).toEqual([`not pinned: ${handle} was purged; run the command again`]);
});

test("credentials are not stored, shown or searched", async () => {
  const box = project();
  await box.add(`log in with ${TOKEN}`);
  await box.output(`log in with ${TOKEN}`);
  expect(box.filesIn("notes").map((path) => readFileSync(path, "utf8").includes(TOKEN))).toEqual([false]);
  expect((await box.find("log")).map(({ text }) => text.includes(TOKEN))).toEqual([false, false]);
  expect(await box.find(TOKEN.slice(4, 10))).toEqual([]);
});

test("a file outside the client's roots is not read", () => {
  const box = project();
  box.write("src/a.ts", "");
  const context = { ...box.options, cwd: join(box.cwd, "src"), roots: ["."], ownsProcess: false };
  expect(addNote("a.ts and package.json", context).files).toEqual(["src/a.ts"]);
});

test("debt lists what the minimal profile asks for", async () => {
  const box = project();
  const [profile] = activeProfiles({ style: "off", work: "minimal:low" });
  expect(box.sh(profile?.text.match(/pith note add '.*?'/)?.[0] ?? "false").status).toBe(0);
  await box.add("the debt report is monthly");
  expect((await note.debt({}, box.options)).entries).toMatchObject([{ text: expect.stringMatching(/^debt: what/) }]);
});

test("writers at the same time lose nothing", async () => {
  const box = project();
  const texts = ["a", "b", "c", "d", "d", "d"];
  const exits = await Promise.all(texts.map((text) => once(box.start(["note", "add", text]), "exit")));
  expect(exits.map(([status]) => status)).toEqual(texts.map(() => 0));
  expect((await box.find()).map(({ text }) => text).sort()).toEqual(["a", "b", "c", "d"]);
});

test("a damaged note is named, hides no other, and can be removed", async () => {
  const box = project();
  const { id } = await box.add("first");
  const [path = ""] = box.filesIn("notes");
  writeFileSync(path, '{"time":');
  await box.add("second");
  expect(await box.find()).toMatchObject([{ text: "second" }]);
  expect(box.warnings).toEqual([`${path} cannot be read; mend it, or remove it with: pith note rm ${id}`]);
  expect(await note.rm({ id }, box.options)).toEqual({ id, released: [] });
});

test("bad input names its cause", async () => {
  const box = project();
  await expect(box.add(" \n")).rejects.toThrow("the note is empty");
  await expect(box.add("x".repeat(2001))).rejects.toThrow("the note has 2,001 characters, and 2,000 is the most");
  await expect(box.find("?!")).rejects.toThrow("there is no word to look for");
  await expect(note.rm({ id: "../../format" }, box.options)).rejects.toThrow("this project has no note");
});

test("without a usable state folder, the note goes to the temporary store and says so", async () => {
  const box = project();
  box.write("../.local", "");
  await box.add("kept");
  expect(box.warnings).toEqual([
    expect.stringMatching(/cannot be written \(ENOTDIR\), so the note is in .* may be cleared$/),
  ]);
  expect(await box.find()).toMatchObject([{ text: "kept" }]);
});

test("an output with a NUL byte is searched like any other", async () => {
  const box = project();
  const handle = await box.output("a.o\0b.o\nlinker\0failed");
  expect(await box.find("linker")).toMatchObject([{ handle, line: 902, text: "linker failed" }]);
});
