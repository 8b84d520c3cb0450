import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { verifyArtifacts } from "../../src/commands/ops/store-listing";
import { collectGarbage, scratchFiles } from "../../src/store/gc";
import { readableStores } from "../../src/store/location";
import { fetched } from "../store/support";
import { interruption } from "../support/edits";
import { handlesIn, ROOT } from "../support/sandbox";

/** Each gives the environment in which it strikes at the Nth call, and tells afterwards whether it did. */
export const MISHAPS = {
  "a kill": (at) => ({ env: interruption({ at }), hasStruck: (wasKilled) => wasKilled }),
  "a full disk": (at, box) => {
    const FULL_MARK = join(box.home, "full");
    const NODE_OPTIONS = `--require ${JSON.stringify(join(ROOT, "test/crash/fill-disk.cjs"))}`;
    const hasStruck = () => lstatSync(FULL_MARK, { throwIfNoEntry: false }) !== undefined;
    rmSync(FULL_MARK, { force: true });
    return { env: { NODE_OPTIONS, FULL_MARK, FULL_AT: `${at}` }, hasStruck };
  },
};

export const textsNamedIn = (box, shown) => [...new Set(handlesIn(shown))].map((id) => `${fetched(box.env, id)}`);

/** Nothing is damaged, and the next gc clears away whatever was left behind. */
export function expectSoundStore(box) {
  const stores = readableStores(box.env);
  expect(verifyArtifacts(stores).damaged).toEqual([]);
  collectGarbage(stores, { keepDays: 14, maxStoreBytes: 2 ** 30 });
  expect(verifyArtifacts(stores).damaged).toEqual([]);
  expect(stores.flatMap(scratchFiles).filter(({ stats }) => stats.isFile())).toEqual([]);
}

/** A request whose first results are so large and so old that the proxy evicts them at once. */
export function ripeRequest(results) {
  const turns = [...results, ...Array(25).fill("ok")].flatMap((content, n) => [
    {
      role: "assistant",
      content: [{ type: "tool_use", id: `toolu_${n}`, name: "Read", input: { file_path: `${n}` } }],
    },
    { role: "user", content: [{ type: "tool_result", tool_use_id: `toolu_${n}`, content }] },
  ]);
  return JSON.stringify({
    model: "claude-sonnet-4-5",
    tools: [{ name: "Bash" }],
    messages: [{ role: "user", content: "Fix it" }, ...turns],
  });
}
