// Usage: node scripts/fit-tokens.mjs FOLDER...
// Fits src/text/token-weights.json to o200k_base. Give it logs, code, JSON, Markdown and prose in many languages,
// one folder for each kind. A quarter of the files is held out for bench/tokens.mjs.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { root } from "./root.mjs";

const WEIGHTS_FILE = join(root, "src/text/token-weights.json");
const SAMPLE_WIDTH = 160;
const SAMPLES_PER_FILE = 500;
const EPOCHS = 14;
/** Too low an estimate breaks the bound on a view, while too high a one only wastes room. */
const SHORTFALL_PENALTY = { text: 3.8, accented: 16, noise: 30 };

export const exactTokens = (text) => countTokens(text, { disallowedSpecial: new Set() });

export function loadEstimator() {
  const entryPoints = [join(root, "src/text/tokens.ts")];
  const module = {};
  new Function("module", buildSync({ entryPoints, bundle: true, format: "cjs", write: false }).outputFiles[0].text)(
    module,
  );
  return module.exports;
}

export function readTexts(folder, { heldOut }) {
  return readdirSync(folder, { recursive: true })
    .sort()
    .filter((name) => statSync(join(folder, name)).isFile())
    .filter((name) => (createHash("sha256").update(name).digest()[0] % 4 === 0) === heldOut)
    .map((name) => readFileSync(join(folder, name), "utf8"));
}

/** Parts of about `width` characters, which end with a line where one is near. */
export function pieces(text, width) {
  return text.match(RegExp(`[^]{1,${width}}(?:[^\\n]{0,${width}}\\n)?`, "g")) ?? [];
}

function seededRandom(seed) {
  let state = seed;
  return (limit) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return Math.floor(((Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32) * limit);
  };
}

const characters = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, index) => String.fromCodePoint(from + index));
const isSingleToken = (character) => character.isWellFormed() && exactTokens(character) === 1;

/** Text that no folder holds enough of: random strings over many alphabets, and runs of one character. */
export function noiseSamples({ seed, each, width }) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[random(choices.length)];
  const [lower, upper, digits, ascii] = [
    characters(97, 122),
    characters(65, 90),
    characters(48, 57),
    characters(32, 126),
  ];
  const punctuation = ascii.filter((character) => /[^a-z\d ]/i.test(character));
  const asciiAlphabets = [
    ...[lower, upper, digits, ascii, punctuation, [...lower, ...upper], [...lower, ...digits], [...upper, ...digits]],
    ...[
      [...lower, ...upper, ...digits, "+", "/"],
      [..."0123456789abcdef"],
      [..."0123456789ABCDEF"],
      [..."ACGT"],
      [..."acgt"],
    ],
    ...[
      [..." \t\n"],
      characters(0, 127),
      characters(0, 255),
      [...ascii, ..."\ufffd".repeat(90)],
      characters(0x410, 0x44f),
      characters(0x430, 0x44f),
    ],
    [...ascii, ...characters(0, 31).map((control) => `\\x${Buffer.from(control).toString("hex")}`)],
  ];
  const blocks = Array.from({ length: 511 }, (_, index) => characters(index * 128 + 128, index * 128 + 255));
  const wideAlphabets = [
    ...blocks.map((block) => block.filter(isSingleToken)).filter((block) => block.length > 0),
    ...[
      characters(0x4e00, 0x9fff),
      characters(0xac00, 0xd7a3),
      characters(0x1f300, 0x1f64f),
      characters(0x20000, 0x20fff),
      characters(0x10000, 0x10fff),
      characters(0x80, 0x2fff),
    ],
  ];
  const fill = (next) => {
    let text = "";
    while (text.length < width) text += next();
    return text;
  };
  const words = (alphabet, separator) => {
    const longest = pick([2, 6, 12, 40]);
    return fill(() => Array.from({ length: 1 + random(longest) }, () => pick(alphabet)).join("") + separator);
  };
  const times = (count, make) => Array.from({ length: count }, make);
  const separators = ["", "", " ", " ", "\n", ...punctuation.filter((mark) => "_/,".includes(mark))];
  return [
    ...asciiAlphabets.flatMap((alphabet) => times(each * 16, () => words(alphabet, pick(separators)))),
    ...punctuation.flatMap((mark) => times(Math.ceil(each / 6), () => fill(() => `${mark} `))),
    ...wideAlphabets.flatMap((alphabet) =>
      times(Math.ceil((each * Math.min(80, 10 + alphabet.length)) / 36), () => words(alphabet, pick(["", " ", "\n"]))),
    ),
    ...[...characters(9, 126), ...characters(0x2500, 0x257f).filter(isSingleToken)].flatMap((character) =>
      times(Math.ceil(each / 6), (_, index) =>
        fill(() => character.repeat(index % 2 ? 1 + random(80) : width) + (index % 2 ? "\n" : "")),
      ),
    ),
  ];
}

/** A character that is no token costs what the dearest of its block of 64 does. */
function rareBlockCost(block) {
  const first = block * 64;
  // The halves of a pair add up to its four bytes, which is the most it can cost.
  if (first >= 0xd800 && first < 0xe000) return first < 0xdc00 ? 3 : 1;
  return Math.max(...characters(first, first + 63).map(exactTokens));
}

/** Projected AdaGrad on squared error. No weight is negative, so more text never costs less. */
function descend(samples, weights, fixedFrom, highest) {
  const random = seededRandom(1);
  const squares = new Float64Array(weights.length).fill(0.5);
  const average = new Float64Array(weights.length);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (let step = 0; step < samples.length; step++) {
      const { used, tokens, penalty } = samples[random(samples.length)];
      let error = -tokens;
      for (const index of used) error += weights[index];
      const slope = (error * (error < 0 ? penalty : 1)) / (tokens + 10);
      for (const index of used) {
        if (index >= fixedFrom) continue;
        squares[index] += slope * slope;
        weights[index] = Math.min(highest, Math.max(0, weights[index] - (0.06 * slope) / Math.sqrt(squares[index])));
      }
      if (epoch >= EPOCHS - 2 && step % 1000 === 0)
        for (const [index, weight] of weights.entries()) average[index] += weight;
    }
  }
  return average.map((sum) => sum / (2 * Math.ceil(samples.length / 1000)));
}

function fitWeights(folders) {
  const bits = Buffer.alloc(0x10000 / 8);
  for (let code = 128; code < 0x10000; code++)
    if (isSingleToken(String.fromCharCode(code))) bits[code >> 3] |= 1 << (code & 7);
  const save = (weights) =>
    writeFileSync(WEIGHTS_FILE, `${JSON.stringify({ weights, singleTokenBits: bits.toString("base64") }, null, 2)}\n`);
  // Which weights a text uses depends on the bits, so they are saved first.
  save(JSON.parse(readFileSync(WEIGHTS_FILE, "utf8")).weights);
  const { sumWeights, Table, WEIGHT_PER_TOKEN } = loadEstimator();

  const sample = (text, kind) => {
    const used = [];
    sumWeights(text, used);
    return { used: Uint16Array.from(used), tokens: exactTokens(text), penalty: SHORTFALL_PENALTY[kind] };
  };
  const spread = (all) => all.filter((_, index) => index % Math.ceil(all.length / SAMPLES_PER_FILE) === 0);
  const texts = folders.flatMap((folder) => readTexts(folder, { heldOut: false }));
  const samples = [
    ...texts
      .flatMap((text) => spread(pieces(text, SAMPLE_WIDTH)))
      .map((text) => sample(text, /[À-ž]/.test(text) ? "accented" : "text")),
    ...noiseSamples({ seed: 1, each: 36, width: SAMPLE_WIDTH }).map((text) => sample(text, "noise")),
  ];
  const initial = Float64Array.from({ length: Table.End }, (_, index) => {
    if (index >= Table.RareBlocks) return rareBlockCost(index - Table.RareBlocks);
    if (index < Table.LongRepeats) return 0.3;
    const repeatCost = exactTokens(String.fromCharCode(index - Table.LongRepeats).repeat(1280)) / 1280;
    return Math.ceil(repeatCost * WEIGHT_PER_TOKEN) / WEIGHT_PER_TOKEN;
  });
  const weights = descend(samples, initial, Table.LongRepeats, 255 / WEIGHT_PER_TOKEN);
  save(Buffer.from(Array.from(weights, (weight) => Math.round(weight * WEIGHT_PER_TOKEN))).toString("base64"));
  console.log(`Fitted ${Table.LongRepeats} weights to ${samples.length} samples.`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (process.argv.length > 2) fitWeights(process.argv.slice(2));
  else {
    console.error("Name the folders of text to fit to: node scripts/fit-tokens.mjs FOLDER...");
    process.exitCode = 2;
  }
}
