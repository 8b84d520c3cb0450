// Each model has one file of vectors, kept with the indexes: a checksum, then JSON, keyed by a hash of each text.

import { readFileSync } from "node:fs";
import { indexPath } from "../../store/caches";
import { replaceFile, writableStore } from "../../store/location";
import type { Env } from "../../system/env";
import { attempt } from "../../text/errors";
import { hashOf } from "../index/snapshot";
import type { Model } from "./model";

const MOST_KEPT = 10_000;
/** A byte for each axis is exact enough to rank by. */
const SCALE = 127;

export async function vectorsOf(texts: readonly string[], model: Model, env: Env): Promise<number[][]> {
  const store = writableStore(env);
  const path = store && indexPath(store, hashOf(`vectors ${model.id}`));
  const known = new Map(path ? attempt(() => read(path)) : []);
  const sizeBefore = known.size;
  const vectors: number[][] = [];
  for (const text of texts) {
    const key = hashOf(text);
    const packed = known.get(key) ?? pack(await model.embed(text));
    known.delete(key);
    known.set(key, packed);
    vectors.push(Array.from(new Int8Array(Buffer.from(packed, "base64")), (value) => value / SCALE));
  }
  if (store && path && known.size > sizeBefore) {
    const json = JSON.stringify([...known].slice(-MOST_KEPT));
    attempt(() => replaceFile(store, path, `${hashOf(json)}\n${json}`));
  }
  return vectors;
}

function pack(vector: Float32Array): string {
  return Buffer.from(Int8Array.from(vector, (value) => Math.round(value * SCALE)).buffer).toString("base64");
}

function read(path: string): [key: string, packed: string][] {
  const [checksum, json = ""] = readFileSync(path, "latin1").split("\n");
  return checksum === hashOf(json) ? JSON.parse(json) : [];
}
