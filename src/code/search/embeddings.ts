// Adds meaning to the ranking of `ask`, with the user's own embedding model. pith ships neither a model nor its
// runtime, and lets the runtime download nothing.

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
/** Multiplies a cosine, of which a good one is about 0.5, to match the scores by words, of which the best is 1. */
const MEANING_WEIGHT = 2;

/**
 * Raises candidates by how close they are in meaning to the question. Embedding is slow, so only a shortlist is
 * embedded whole: the best by words, and of the others those whose names alone are closest.
 */
export async function rerankByMeaning(
  question: string,
  ranked: readonly AskCandidate[],
  folder: string,
  env: Env,
): Promise<AskCandidate[]> {
  const model = await loadModel(folder);
  const asked = await model.embed(question);
  const measureCloseness = async (
    candidates: readonly AskCandidate[],
    wording: (candidate: AskCandidate) => string,
  ) => {
    const vectors = await embedWithCache(candidates.map(wording), model, env);
    const cosines = vectors.map((vector) => vector.reduce((sum, value, axis) => sum + value * (asked[axis] ?? 0), 0));
    const closeness = new Map(candidates.map((candidate, at) => [candidate, cosines[at]]));
    return (candidate: AskCandidate) => Math.max(0, closeness.get(candidate) ?? 0) * candidate.priority;
  };
  const others = ranked.slice(BEST_BY_WORDS, NAMES_READ);
  const byName = await measureCloseness(others, ({ symbol }) => splitWordParts(symbol.name).join(" "));
  const shortlist = [...ranked.slice(0, BEST_BY_WORDS), ...bestFirst(others, byName).slice(0, BEST_BY_NAME)];
  const byText = await measureCloseness(shortlist, describeInWords);
  const best = ranked[0]?.score || 1;
  return sortByScore(ranked.map((each) => ({ ...each, score: each.score / best + MEANING_WEIGHT * byText(each) })));
}

/**
 * Words a candidate for the model, as `cart total (pricing): items sum price`. It reads prose best, and punctuation
 * costs time.
 */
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

/** The last model, kept because a program that uses the library may ask many times. */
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

const MOST_KEPT = 10_000;
/** A byte for each axis is exact enough to rank by. */
const SCALE = 127;

/**
 * Embeds texts through a cache. Each model has one file beside the indexes: a checksum, then JSON keyed by each text's
 * hash.
 */
async function embedWithCache(texts: readonly string[], model: EmbeddingModel, env: Env): Promise<number[][]> {
  const store = writableStore(env);
  const path = store && indexPath(store, hashWithVersion(`vectors ${model.id}`));
  const known = new Map(path ? attempt(() => readVectorCache(path)) : []);
  const sizeBefore = known.size;
  const vectors: number[][] = [];
  for (const text of texts) {
    const key = hashWithVersion(text);
    const packed = known.get(key) ?? packVector(await model.embed(text));
    // Moves it to the end, where the most recently used are kept.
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
