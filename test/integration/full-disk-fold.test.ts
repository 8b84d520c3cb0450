// The fold on a file system that is really full: through `pith hook`, `transformRequest` and the proxy.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ledgerPath, monthFiles, pruneLedger } from "../../src/store/ledger";
import { expectSoundStore } from "../crash/support";
import { filler, historyOf, SITUATION } from "../fold/support";
import { agent, isFolded } from "../proxy/fold/agent";
import { BINDING } from "../proxy/fold/providers";
import { mockUpstream, runningProxy } from "../proxy/running";
import { sandbox } from "../support/sandbox";

const BLOCK = 4096;
const DISK_BYTES = 1024 * BLOCK;
const TURNS = [...filler(60, 1000), ...filler(60, 1000, "more")];
const NO_ROOM = /A fold failed .*ENOSPC/;
const { claude } = BINDING;

/** A sandbox whose store and temporary folder are on one small disk, which lasts as long as the test. */
async function onSmallDisk(context) {
  const box = sandbox();
  const mount = join(box.home, "disk");
  mkdirSync(mount);
  const bwrap = ["--dev-bind", "/", "/", "--size", `${DISK_BYTES}`, "--tmpfs", mount];
  if (box.sh(`bwrap ${bwrap.join(" ")} true`).status !== 0) context.skip("bubblewrap cannot run here");
  const holder = spawn("bwrap", [...bwrap, "sh", "-c", "echo $$; exec cat"]);
  onTestFinished(() => void holder.stdin.end());
  const disk = `/proc/${Number(await once(holder.stdout, "data"))}/root${mount}`;
  const [store, ballast] = [join(disk, "store"), join(disk, "ballast")];
  Object.assign(box.env, { PITH_HOME: store, TMPDIR: disk });
  const free = () => rmSync(ballast, { force: true });
  const ask = (question) => JSON.parse(box.pith(["hook", "pi"], { input: JSON.stringify(question) }).stdout);
  return {
    ...box,
    store,
    free,
    ask,
    fold: (turns) =>
      ask({ type: "fold", history: historyOf(TURNS.slice(0, turns)), situation: SITUATION, byContent: true }),
    /** Leaves room for so many blocks. */
    fill(room = 0) {
      free();
      // The ledger's last block is filled too, or a few more lines would fit.
      for (const name of monthFiles({ root: store })) {
        const path = ledgerPath({ root: store }, name);
        appendFileSync(path, "\n".repeat(-statSync(path).size & (BLOCK - 1)));
      }
      writeFileSync(ballast, Buffer.alloc((statfsSync(disk).bavail - room) * BLOCK));
    },
  };
}

test("a plugin gets no fold, and report and doctor give the cause once there is room", async (context) => {
  const box = await onSmallDisk(context);
  box.pith(["setup", "pi"]);
  box.fill();
  expect(box.fold(60)).toEqual({ declined: "fault" });
  expect(box.pith(["report"]).stdout).toMatch(NO_ROOM);

  box.free();
  expect(box.pith(["report"]).stdout).toMatch(NO_ROOM);
  expect(box.pith(["doctor"]).stdout).toMatch(/pi fold.*latest try.*ENOSPC/);
  expect(box.fold(60).isNew).toBe(true);
  expect(box.pith(["doctor"]).stdout).not.toContain("ENOSPC");
  pruneLedger({ root: box.store }, Date.now());
  expect(box.pith(["report"]).stdout).toMatch(NO_ROOM);
  pruneLedger({ root: box.store }, Date.now() + 40 * 86_400_000);
  expect(box.pith(["report"]).stdout).not.toMatch(NO_ROOM);
});

test("the cause is found from a folder too long for a file's name, and in the temporary store", async (context) => {
  const box = await onSmallDisk(context);
  box.pith(["setup", "pi"]);
  box.fold(60);
  box.fill();
  const cwd = dirname(box.write(`${"deep/".repeat(60)}file`, ""));
  box.pith(["hook", "pi"], { cwd, input: JSON.stringify({ type: "fold-fault", cause: "any" }) });
  expect(box.pith(["report"]).stdout).toMatch(NO_ROOM);

  box.env.TMPDIR = join(box.home, "tmp");
  box.ask({ type: "fold-fault", cause: "a later cause" });
  expect(box.pith(["doctor"]).stdout).toMatch(/pi fold.*latest try.*a later cause/);
  const { fold, isNew } = box.fold(120);
  box.free();
  expect([isNew, box.fold(120).fold]).toEqual([true, fold]);
});

test("a plugin keeps its earlier fold wherever the room ends, and nothing half written is used", async (context) => {
  const box = await onSmallDisk(context);
  const { fold } = box.fold(60);
  for (const room of [0, 1, 7, 40]) {
    box.fill(room);
    expect(box.fold(120), `${room} blocks`).toEqual({ fold, declined: "fault" });
  }
  expect(box.pith(["get", fold.index, "--grep", "part 7"]).stdout).toContain("1: part 7\n");
  expect(box.pith(["report"]).stdout).toMatch(NO_ROOM);

  box.free();
  const next = box.fold(120);
  expect(next).toMatchObject({ isNew: true, fold: { foldedTurns: 117 } });
  expect(box.pith(["get", next.fold.index, "--grep", "^more \\d+$"]).stdout).toContain("57 matching lines");
  expectSoundStore(box);
});

test("the proxy sends the request unfolded, and the report gives the cause", async (context) => {
  const box = await onSmallDisk(context);
  const { talk, items } = agent(claude, box);
  talk(40, { policies: ["schemas"] });
  const upstream = await mockUpstream();
  const proxy = await runningProxy(box, ["--upstream", upstream.url, "--policies", "fold"]);
  const body = JSON.stringify(claude.body(items));
  box.fill();
  expect((await proxy.send(claude.path, body)).status).toBe(200);
  expect(`${upstream.seen[0].body}` === body).toBe(true);

  box.free();
  expect(box.pith(["report"]).stdout).toMatch(NO_ROOM);
  await proxy.send(claude.path, body);
  expect(isFolded(`${upstream.seen[1].body}`)).toBe(true);
});

test("transformRequest keeps the earlier fold's bytes, and folds again once there is room", async (context) => {
  const box = await onSmallDisk(context);
  const { talk, pause, ledger } = agent(claude, box);
  talk(24, { policies: ["schemas"] });
  pause();
  const sent = talk(16).slice(-1);
  for (const room of [0, 1, 7]) {
    pause();
    box.fill(room);
    sent.push(...talk(2));
  }
  for (const [at, { body, tries }] of sent.slice(1).entries())
    expect([body.startsWith(sent[at].body.slice(0, -2)), tries.length], `request ${at}`).toEqual([true, 1]);
  expect(ledger("fold")).toHaveLength(1);
  expect(ledger("fold-fault").at(-1).cause).toContain("ENOSPC");

  box.free();
  talk(12);
  expect(ledger("fold")).toHaveLength(2);
  expectSoundStore(box);
});

test("a fold that the provider rejects is withdrawn for good, though there is no room", async (context) => {
  const box = await onSmallDisk(context);
  const { fold } = box.fold(60);
  box.fill();
  box.ask({ type: "fold-withdraw", index: fold.index, cause: "refused" });
  box.free();
  expect(box.fold(60)).toEqual({ declined: "withdrawn" });
  expect(box.pith(["report"]).stdout).toContain("A fold was withdrawn");
});
