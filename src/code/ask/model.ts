// The user's own embedding runtime and model. pith ships neither, and lets the runtime download nothing.

import { readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { attempt } from "../../text/errors";

export interface Model {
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
let loaded: Model | undefined;

/** `folder` holds the model's files. The runtime is found from there, as Node finds any package. */
export async function loadModel(folder: string): Promise<Model> {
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
