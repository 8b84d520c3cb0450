import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { recoverEdits } from "../../src/code/edit/transaction/recover";
import { snapshot } from "../support/edits";
import { sandbox } from "../support/sandbox";
import { expectSoundStore, MISHAPS } from "./support";

// Kills at every step are in test/integration/transaction.test.ts.
test("a full disk at any step of an edit leaves it undone, or done with a receipt that undoes it", () => {
  const box = sandbox();
  const allOld = { "a.txt": "old\n" };
  const input = JSON.stringify({ edits: [{ file: "a.txt", old: "old", new: "much newer" }] });
  let at = 1;
  for (; ; at++) {
    box.write("a.txt", allOld["a.txt"]);
    for (const folder of ["artifacts", "edits"]) rmSync(`${box.store}/${folder}`, { recursive: true, force: true });
    const { env, hasStruck } = MISHAPS["a full disk"](at, box);
    const { status, stdout, stderr } = box.pith(["edit"], { input, env });
    recoverEdits(box);
    expectSoundStore(box);
    if (status === 0) {
      expect(snapshot(box.cwd), `at ${at}`).toEqual({ "a.txt": "much newer\n" });
      expect(box.pith(["edit", "--undo", /\b[0-9a-f]{10}\b/.exec(stdout)[0]]).stderr, `at ${at}`).toBe("");
    } else expect(stderr, `at ${at}`).toMatch(/disk is full|no store/);
    expect(snapshot(box.cwd), `at ${at}`).toEqual(allOld);
    if (!hasStruck()) break;
  }
  expect(at).toBeGreaterThan(10);
});
