import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addToLedger } from "../../src/store/ledger";
import { readLedger } from "../../src/store/ledger-reader";
import { openRun, RunRecord } from "../../src/store/runs";
import { handlesIn, sandbox } from "../support/sandbox";
import { deadPid, filesUnder, log, storeBox } from "./support";

const ran = (command, handles) => ({
  kind: "run",
  project: "/p",
  command,
  rawBytes: 9,
  shownBytes: 1,
  handles,
  shapes: [],
});

function finishedRun(box, output, late) {
  const run = new RunRecord(box.store, "npm start");
  appendFileSync(run.latePath("stdout"), late);
  const handle = box.put(output);
  run.finish({ exit: 0, handles: { stdout: handle } });
  return { id: run.id, handle };
}

test.each([
  ["list", "the store is empty\n"],
  ["gc", "compressed 0 artifacts, expired 0 artifacts, removed 0 leftover files; freed 0 bytes, kept 0 bytes\n"],
  ["purge", "purged 0 artifacts; freed 0 bytes\n"],
  ["verify", "checked 0 artifacts: all sound\n"],
])("%s works before there is a store, and makes none", (operation, stdout) => {
  const box = sandbox();
  expect(box.pith(["store", operation])).toMatchObject({ status: 0, stdout, stderr: "" });
  expect(box.sh("test -e ~/.local").status).toBe(1);
});

test("list is newest first, paged, and names commands and late output", () => {
  const box = storeBox();
  const run = finishedRun(box, "up\n", "late\n");
  const tests = box.put(log("test"));
  addToLedger(box.store, ran("make", [tests]));
  addToLedger(box.store, ran("npm test", [tests]));
  box.pith(["store", "pin", tests]);
  box.pith(["store", "gc"]);
  for (const [minutes, id] of [tests, run.id, run.handle].entries()) box.age(id, minutes);
  const listed = (...args) => box.pith(["store", "list", ...args]).stdout.replace(/\S+Z|[\d,.]+ \w+ on disk/g, "…");
  expect(listed("--limit", "2")).toBe(
    `${tests}    …  npm test  (6.7 KB, pinned)\n${run.id}  …  npm start  (exit 0, 5 bytes of late output)\n` +
      "[1-2 of 3, …; next: pith store list --offset 2]\n",
  );
  expect(listed("--offset", "2")).toBe(`${run.handle}    …  -  (3 bytes)\n[3-3 of 3, …]\n`);
  expect(box.json(["list"]).items[0]).toMatchObject({ kind: "artifact", id: tests, bytes: 6890, pinned: true });
});

test("purge leaves no captured text anywhere, and says what it kept", () => {
  const box = storeBox();
  const pinned = box.put("pinned canary");
  box.pith(["store", "pin", pinned]);
  box.put(log("canary"));
  box.pith(["store", "gc"]);
  finishedRun(box, "canary", "late canary");
  writeFileSync(join(box.store.root, "tmp", `${deadPid()}-0a1b2c3d`), "canary");
  const captures = () =>
    filesUnder(box.store.root).filter((path) => path.endsWith(".br") || readFileSync(path).includes("canary"));

  const [done, kept] = box.pith(["store", "purge"]).stdout.split("\n");
  expect(done).toMatch(/^purged 2 artifacts and 1 run; freed /);
  expect(kept).toBe(`kept 1 pinned artifact: ${pinned}; --pinned purges pinned ones too`);
  expect(captures()).toEqual([expect.stringContaining(pinned)]);
  expect(box.json(["purge", "--pinned"])).toEqual({ purged: [pinned], kept: [], freedBytes: 13 });
  expect(captures()).toEqual([]);
});

test("purge by name takes a run with its artifact, and nothing if one name is wrong or pinned", () => {
  const box = storeBox();
  const [run, other] = [finishedRun(box, "up\n", ""), box.put("other")];
  box.pith(["store", "pin", other]);
  for (const [wrong, status] of [
    ["0123456789", 1],
    ["../x", 2],
    [other, 1],
  ]) {
    expect(box.pith(["store", "purge", run.id, wrong])).toMatchObject({ status, stdout: "" });
  }
  expect(box.json(["purge", run.id]).purged).toEqual([run.id, run.handle]);
  expect(() => openRun(box.env, run.id)).toThrow(`${run.id} was purged`);
  expect(box.text(other)).toBe("other");
});

test("purge by name takes the long answers that repeat the text", () => {
  const box = storeBox();
  const rows = Array.from({ length: 2000 }, (_, id) => `{"id":${id},"password":"canary"}\n`).join("");
  const [run, other] = [finishedRun(box, rows, ""), box.put("{}\n")];
  const answer = (...words) => handlesIn(box.pith(["get", ...words]).stdout).at(-1);
  const filtered = answer(run.handle, "--jq", "[.[]]");
  const answers = [filtered, answer(filtered, "--jq", ".[1]"), answer(other, "--diff", run.id)];
  expect(box.json(["purge", run.handle]).purged.sort()).toEqual([run.handle, ...answers].sort());
  expect(filesUnder(box.store.root).filter((path) => readFileSync(path).includes("canary"))).toEqual([]);
});

test("verify names what is damaged, which gc does not hide", () => {
  const box = storeBox();
  const [corrupt, missing] = [log("corrupt"), "missing", "sound"].map(box.put);
  box.pith(["store", "pin", missing]);
  appendFileSync(box.filesOf(corrupt)[0], "!");
  rmSync(box.filesOf(missing).find((path) => !path.endsWith(".pinned")));
  expect(box.json(["gc"]).compressed).toBe(0);
  const { status, stdout } = box.pith(["store", "verify"]);
  expect(status).toBe(1);
  for (const text of [`${corrupt} is corrupt\n`, `${missing} is missing\n`, "checked 3 artifacts: 2 damaged"]) {
    expect(stdout).toContain(text);
  }
  box.pith(["store", "purge", "--pinned", corrupt, missing]);
  expect(box.pith(["store", "verify"])).toMatchObject({ status: 0, stdout: "checked 1 artifact: all sound\n" });
});

test("the ledger survives a line that was cut short, and a folder that cannot be written", () => {
  const box = storeBox();
  addToLedger(box.store, ran("first", []));
  appendFileSync(filesUnder(join(box.store.root, "ledger"))[0], '{"time":"20');
  addToLedger(box.store, ran("second", []));
  const time = expect.stringMatching(/^\d{4}-.*Z$/);
  expect([...readLedger(box.store)]).toEqual(["second", "first"].map((name) => ({ time, ...ran(name, []) })));
  expect(() => addToLedger({ root: box.write("file", "") }, ran("third", []))).not.toThrow();
});
