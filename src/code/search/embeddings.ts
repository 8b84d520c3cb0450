// The user's own embedding runtime and model. pith ships neither, and lets the runtime download nothing.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { indexPath } from "../../store/caches";
import { replaceFile, writableStore } from "../../store/location";
import type { Env } from "../../system/env";
import { attempt } from "../../text/errors";
import { bestFirst } from "../../text/lists";
import { hashWithVersion } from "../index/storage";
import { qualifiedName } from "../parse/symbol";
import { type AskCandidate, sortByScore } from "./ask-ranking";
import { splitWordParts } from "./terms";

const BEST_BY_WORDS = 60;
const BEST_BY_NAME = 20;
const NAMES_READ = 1000;
const PARTS_READ = 48;
/** Of a score by words, the best is 1. Of a cosine, a good one is about 0.5. */
const MEANING_WEIGHT = 2;

/** Adds how close the likeliest candidates are in meaning to the question. Their names, quick to embed, nominate some. */
export async function rerankByMeaning(
  question: string,
  ranked: readonly AskCandidate[],
  folder: string,
  env: Env,
): Promise<AskCandidate[]> {
  const model = await loadModel(folder);
  const asked = await model.embed(question);
  const closenessOf = async (candidates: readonly AskCandidate[], wording: (candidate: AskCandidate) => string) => {
    const vectors = await embedWithCache(candidates.map(wording), model, env);
    const cosines = vectors.map((vector) => vector.reduce((sum, value, axis) => sum + value * (asked[axis] ?? 0), 0));
    const closeness = new Map(candidates.map((candidate, at) => [candidate, cosines[at]]));
    return (candidate: AskCandidate) => Math.max(0, closeness.get(candidate) ?? 0) * candidate.standing;
  };
  const others = ranked.slice(BEST_BY_WORDS, NAMES_READ);
  const byName = await closenessOf(others, ({ symbol }) => splitWordParts(symbol.name).join(" "));
  const shortlist = [...ranked.slice(0, BEST_BY_WORDS), ...bestFirst(others, byName).slice(0, BEST_BY_NAME)];
  const byText = await closenessOf(shortlist, describeInWords);
  const best = ranked[0]?.score || 1;
  return sortByScore(ranked.map((each) => ({ ...each, score: each.score / best + MEANING_WEIGHT * byText(each) })));
}

/** Models of prose read names better as words, and punctuation only costs them time. */
function describeInWords({ file, symbol, ownText }: AskCandidate): string {
  const place = splitWordParts(file.replace(/^.*\/|\.\w+$/g, "")).join(" ");
  const body = [...new Set(splitWordParts(ownText))].slice(0, PARTS_READ).join(" ");
  return `${splitWordParts(qualifiedName(symbol)).join(" ")} (${place}): ${body}`;
}

interface EmbeddingModel {
  /** Changes when the model's weights do. */
  readonly id: string;
  /** A vector of length 1. */
  embed(text: string): Promise<Float32Array>;
}

type Extractor = (text: string, options: object) => Promise<{ data: Float32Array }>;
interface Runtime {
  pipeline(task: string, model: string, options: object): Promise<Extractor>;
}

const RUNTIME = "@huggingface/transformers";
/** The runtime's name for each file of weights, the quickest first. */
const WEIGHTS = [
  ["q8", "model_quantized.onnx"],
  ["fp32", "model.onnx"],
] as const;

/** The library may ask many times. */
let loaded: EmbeddingModel | undefined;

/** `folder` holds the model's files. The runtime is found from there, as Node finds any package. */
async function loadModel(folder: string): Promise<EmbeddingModel> {
  const files = attempt(() => readdirSync(join(folder, "onnx"))) ?? [];
  const [dtype, file] = WEIGHTS.find(([, name]) => files.includes(name)) ?? [];
  if (!file) throw new Error(`${folder} has no onnx/model_quantized.onnx or onnx/model.onnx; put the model there`);
  const { size, mtimeMs } = statSync(join(folder, "onnx", file));
  const id = `${folder} ${size} ${mtimeMs}`;
  if (loaded?.id === id) return loaded;
  const load = createRequire(join(folder, "config.json"));
  if (!attempt(() => load.resolve(RUNTIME))) throw new Error(`no runtime; run "npm install ${RUNTIME}" in ${folder}`);
  const runtime: Runtime = load(RUNTIME);
  const options = { dtype, local_files_only: true, session_options: { intraOpNumThreads: 1 } };
  const extract = await runtime.pipeline("feature-extraction", folder, options);
  loaded = {
    id,
    // One at a time: a quantised model's vector for a text depends on the rest of its batch.
    embed: async (text) => (await extract(text, { pooling: "mean", normalize: true })).data,
  };
  return loaded;
}

// Each model has one file of vectors, kept with the indexes: a checksum, then JSON, keyed by a hash of each text.

const MOST_KEPT = 10_000;
/** A byte for each axis is exact enough to rank by. */
const SCALE = 127;

async function embedWithCache(texts: readonly string[], model: EmbeddingModel, env: Env): Promise<number[][]> {
  const store = writableStore(env);
  const path = store && indexPath(store, hashWithVersion(`vectors ${model.id}`));
  const known = new Map(path ? attempt(() => readVectorCache(path)) : []);
  const sizeBefore = known.size;
  const vectors: number[][] = [];
  for (const text of texts) {
    const key = hashWithVersion(text);
    const packed = known.get(key) ?? packVector(await model.embed(text));
    known.delete(key);
    known.set(key, packed);
    vectors.push(Array.from(new Int8Array(Buffer.from(packed, "base64")), (value) => value / SCALE));
  }
  if (store && path && known.size > sizeBefore) {
    const json = JSON.stringify([...known].slice(-MOST_KEPT));
    attempt(() => replaceFile(store, path, `${hashWithVersion(json)}\n${json}`));
  }
  return vectors;
}

function packVector(vector: Float32Array): string {
  return Buffer.from(Int8Array.from(vector, (value) => Math.round(value * SCALE)).buffer).toString("base64");
}

function readVectorCache(path: string): [key: string, packed: string][] {
  const [checksum, json = ""] = readFileSync(path, "latin1").split("\n");
  return checksum === hashWithVersion(json) ? JSON.parse(json) : [];
}
