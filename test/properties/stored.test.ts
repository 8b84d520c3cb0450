// What pith reads back from its store, after a disk or a person has damaged it.

import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LostBlock, packIndexLayer, readIndexLayer } from "../../src/code/index/storage";
import { compressFrames, framedSource } from "../../src/store/compressed-format";
import { bufferSource, readBytes } from "../../src/text/bytes";
import { sha256 } from "../../src/text/hash";
import { jsonl } from "../report/what-if/transcripts";
import { linesOf, stored } from "../retrieve/stored";
import { ROOT, sandbox } from "../support/sandbox";
import { damaged, damagedBytes, misshapen } from "./damage";
import { expectFinite, holds, holdsWhenAccepted } from "./holds";

const { get, note, report, store } = createRequire(import.meta.url)(ROOT);
const LOG = Buffer.from(linesOf(60_000));
const compressed = (bytes: Buffer) => Buffer.concat([...compressFrames(bufferSource(bytes))]);

test("any part of compressed bytes comes back exactly", () => {
  const nearFrame = fc.tuple(fc.nat(2), fc.integer({ min: -2, max: 2 })).map(([n, off]) => Math.abs(n * 2 ** 18 + off));
  const offset = fc.oneof(nearFrame, fc.nat(LOG.length));
  const check = ([size, ranges]) => {
    const original = LOG.subarray(0, size);
    const source = framedSource(bufferSource(compressed(original)));
    expect(source.size).toBe(size);
    for (const range of ranges) {
      const [start, end] = range.map((at) => Math.min(at, size)).sort((a, b) => a - b);
      expect(readBytes(source, start, end).equals(original.subarray(start, end))).toBe(true);
    }
  };
  return holds(fc.tuple(offset, fc.array(fc.tuple(offset, offset), { maxLength: 6 })), check, 30);
});

test("a damaged compressed artifact is served exactly, or reported", () => {
  const box = stored("");
  const hash = sha256(LOG);
  const check = async (bytes) => {
    box.write(`../.local/state/pith/artifacts/${hash.slice(0, 2)}/${hash}.br`, bytes);
    const served = await get({ handle: hash, ranges: ["59999"] }, box).catch(({ message }) => ({ message }));
    const { damaged: faulty } = await store.verify({}, box);
    if (faulty.length > 0) expect(served.message).toContain("is corrupt");
    else expect(served.text).toContain("line 59999\n");
    return faulty.length === 0;
  };
  return holdsWhenAccepted(damagedBytes(compressed(LOG)), check, 20);
});

test("a damaged index gives no entry or record that was not saved", () => {
  const box = sandbox();
  const keys = Array.from({ length: 150 }, (_, n) => sha256(`${n}`));
  const saved = {
    files: new Map(keys.map((key, n) => [`größe/${n}\n.ts`, [key, n, 1.5]])),
    records: new Map(keys.map((key, n) => [key, { names: `\n語${n}\n`, bytes: Buffer.from(`[${n}]\n🦊 ${n}`) }])),
  };
  const check = ([bytes, isLazy]) => {
    const layer = readIndexLayer(box.write("index", bytes), isLazy);
    if (bytes.equals(packIndexLayer(saved))) expect(layer?.records.size).toBe(keys.length);
    if (!layer) return false;
    expect(layer.files).toEqual(saved.files);
    for (const [key, record] of layer.records) {
      try {
        expect([record.names, `${record.bytes}`]).toEqual(Object.values(saved.records.get(key)).map(String));
      } catch (error) {
        if (!(isLazy && error instanceof LostBlock)) throw error;
      }
    }
    return true;
  };
  return holdsWhenAccepted(fc.tuple(damagedBytes(packIndexLayer(saved)), fc.boolean()), check);
});

test("a damaged ledger stops no command that reads it, and its sound lines count", () => {
  const box = stored(linesOf(9));
  const other = box.put("a needle\n");
  const placed = { time: "2026-03-01T00:00:00.000Z", project: box.cwd, host: "claude" };
  const shown = { ...placed, shownBytes: 90, shownTokens: 30 };
  const view = { ...shown, kind: "run", command: "make", exit: 2, rawBytes: 9000, rawLines: 90, shapes: ["log"] };
  const policy = { policy: "digest", savedTokens: 90, unseenTokens: 9, reboughtTokens: 9, handles: [other] };
  const usage = { input: 9, cacheRead: 90, cacheWrite: 9, longCacheWrite: 9, output: 9 };
  const lines = [
    { ...view, handles: [other], passed: "small" },
    { ...placed, kind: "request", wire: "anthropic", model: "gpt-5", status: 200, usage, policies: [policy] },
    { ...shown, kind: "get", handle: other, mode: "raw" },
    { ...shown, kind: "standing" },
  ];
  const check = async (text) => {
    const sound = jsonl([{ ...view, command: "sound", handles: [box.handle] }]);
    box.write("../.local/state/pith/ledger/2026-03.jsonl", text + sound);
    const [figures, { items }, found] = [
      await report({}, box),
      await store.list({}, box),
      await note.find({ text: "needle line" }, box),
    ];
    expectFinite(figures);
    expect(figures.commands.map(({ name }) => name)).toContain("sound");
    expect(items.map(({ command = "" }) => typeof command)).toEqual(items.map(() => "string"));
    expect(found.text).toContain(box.handle);
  };
  const misshapenLines = misshapen(lines).map((json) => jsonl(JSON.parse(json)));
  return holds(fc.oneof(misshapenLines, damaged([jsonl(lines)])), check, 60);
});
