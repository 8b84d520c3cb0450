import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { verifyArtifacts } from "../../src/commands/ops/store-listing";
import { collectGarbage } from "../../src/store/gc";
import { connect, refusal } from "../mcp/client";
import { log, storeBox } from "../store/support";

const flipped = (bytes, at) => bytes.map((byte, index) => (index === at ? ~byte : byte));
const DAMAGE = {
  "the first byte": (bytes) => flipped(bytes, 0),
  "a middle byte": (bytes) => flipped(bytes, bytes.length >> 1),
  "the last byte": (bytes) => flipped(bytes, bytes.length - 1),
  "the top of the size": (bytes) => flipped(bytes, bytes.length - 6),
  "cut short": (bytes) => bytes.subarray(0, -1),
  emptied: () => "",
  zeroed: (bytes) => Buffer.alloc(bytes.length),
  doubled: (bytes) => Buffer.concat([bytes, bytes]),
};

test.for(["plain", "compressed"])("any damage to a %s artifact is found, outlasts gc, and can be mended", (form) => {
  const box = storeBox();
  const text = log("INFO routed", 15_000);
  const gc = () => collectGarbage([box.store], { keepDays: 14, maxStoreBytes: 2 ** 30 });
  for (const [name, damage] of Object.entries(DAMAGE)) {
    const handle = box.put(name + text);
    if (form === "compressed") gc();
    const [path] = box.filesOf(handle);
    writeFileSync(path, damage(readFileSync(path)));
    gc();
    expect(() => box.text(handle), name).toThrow(`${handle} is corrupt`);
    expect(verifyArtifacts([box.store]).damaged, name).toEqual([{ handle, fault: "corrupt" }]);
    box.put(name + text);
    gc();
    expect(box.text(handle), name).toBe(name + text);
  }
});

test("no command serves a corrupt artifact", async () => {
  const box = storeBox();
  const spoil = (handle) => writeFileSync(box.filesOf(handle)[0], '{"spoilt":1}\n');
  const { handle } = JSON.parse(box.pith(["digest", "--json"], { input: log("INFO routed") }).stdout);
  const sound = box.put("sound\n");
  spoil(handle);
  for (const line of [
    ...["", "1", "--raw", "--json", "--grep .", "--jq .", `--diff ${sound}`].map((how) => `get ${handle} ${how}`),
    `get ${sound} --diff ${handle}`,
    `pack new acme ${handle}`,
    `script -e 'console.log(await get("${handle}"))'`,
  ]) {
    const { stdout, stderr } = box.sh(`pith ${line}`);
    expect(stdout + stderr, line).toContain(`${handle} is corrupt`);
    expect(stdout + stderr, line).not.toContain("spoilt");
  }
  expect(await (await connect(box)).call("get", { handle })).toEqual(refusal(`${handle} is corrupt`));
  expect(box.pith(["note", "find", "spoilt"]).stdout).not.toContain(handle);

  const path = box.write("a.txt", "old\n");
  const edited = box.pith(["edit"], { input: '{"edits":[{"file":"a.txt","old":"old","new":"new"}]}' });
  spoil(box.put("old\n"));
  const undone = box.pith(["edit", "--undo", /\b[0-9a-f]{10}\b/.exec(edited.stdout)[0]]);
  expect(undone).toMatchObject({ status: 1, stderr: expect.stringContaining("is corrupt") });
  expect(readFileSync(path, "utf8")).toBe("new\n");
});
