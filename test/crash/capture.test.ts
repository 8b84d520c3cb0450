import { once } from "node:events";
import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { readLedger } from "../../src/store/ledger-reader";
import { log } from "../store/support";
import { PITH, sandbox } from "../support/sandbox";
import { expectSoundStore, MISHAPS, textsNamedIn } from "./support";

test.for(Object.keys(MISHAPS))("%s at any step of a first capture loses no printed handle", (name) => {
  const box = sandbox();
  const output = log("INFO routed", 2000);
  box.write("build", `#!/bin/sh\ncat <<END\n${output}END\nexit 3\n`, 0o755);
  const seen = { views: 0, others: 0 };
  for (let at = 1; ; at++) {
    for (const folder of [box.store, `${box.env.TMPDIR}/pith-${process.getuid()}`])
      rmSync(folder, { recursive: true, force: true });
    const { env, hasStruck } = MISHAPS[name](at, box);
    // The launcher would keep the preloaded mishap for the command.
    const { status, stdout } = box.sh(`exec node "${PITH}" run -- ./build`, { env });
    const texts = textsNamedIn(box, stdout);
    if (name === "a full disk") expect([status, ...(texts.length ? texts : [stdout])], `at ${at}`).toEqual([3, output]);
    for (const stored of texts) expect(stored, `at ${at}`).toBe(output);
    expectSoundStore(box);
    if (!hasStruck(status === null)) break;
    seen[texts.length > 0 ? "views" : "others"]++;
  }
  expect(seen.views).toBeGreaterThan(0);
  expect(seen.others).toBeGreaterThan(10);
});

test("64 commands at once make one new store, beside collectors, and every handle opens", async () => {
  const box = sandbox();
  // Pairs print the same bytes, and so write the same artifact.
  const outputs = Array.from({ length: 64 }, (_, n) => log(`INFO job ${n >> 1}`));
  const writers = outputs.map(() => box.start(["digest"]));
  const collectors = [1, 2].map(() => box.start(["store", "gc"], { env: { ...box.env, PITH_MAX_STORE: "1KB" } }));
  const ended = [...writers, ...collectors].map((child) => Promise.all([text(child.stdout), once(child, "exit")]));
  for (const [n, writer] of writers.entries()) writer.stdin.end(outputs[n]);
  const results = await Promise.all(ended);
  expect(results.map(([, [status]]) => status)).toEqual(Array(66).fill(0));
  expect(results.slice(0, 64).flatMap(([view]) => textsNamedIn(box, view))).toEqual(outputs);
  expect([...readLedger({ root: box.store })]).toHaveLength(64);
  expect(box.pith(["store", "verify"])).toMatchObject({ status: 0, stdout: expect.stringContaining("32 artifacts") });
});
