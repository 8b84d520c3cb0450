// Usage: node bench/tokens.mjs FOLDER...
// Prints the token estimate's error on the files that fitting holds out, and its speed.
import { basename } from "node:path";
import { exactTokens, loadEstimator, noiseSamples, pieces, readTexts } from "../scripts/fit-tokens.mjs";

const VIEW_TOKENS = 2000;
const PIECES_PER_FILE = 12;
const { estimateTokens } = loadEstimator();
const percent = (share) => Number((share * 100).toFixed(1));

/** Cuts a text into parts about as long as a full view. */
function views(text) {
  const width = Math.ceil((VIEW_TOKENS * text.length) / Math.max(1, estimateTokens(text)));
  const all = pieces(text, width).filter((piece) => piece.length >= width / 2);
  return all.filter((_, index) => index % Math.ceil(all.length / PIECES_PER_FILE) === 0);
}

function megabytesPerSecond(texts) {
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  const rounds = Math.ceil(2e7 / bytes);
  const before = process.cpuUsage();
  for (let round = 0; round < rounds; round++) for (const text of texts) estimateTokens(text);
  const { user, system } = process.cpuUsage(before);
  return Math.round((bytes * rounds) / (user + system));
}

function measure(texts) {
  const errors = texts.map((text) => estimateTokens(text) / exactTokens(text) - 1);
  const sizes = errors.map(Math.abs).sort((a, b) => a - b);
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  return {
    views: texts.length,
    "mean %": percent(mean(sizes)),
    "p95 %": percent(sizes[Math.floor(sizes.length * 0.95)]),
    "bias %": percent(mean(errors)),
    "lowest %": percent(Math.min(...errors)),
    "under by 10%": errors.filter((error) => error < -0.1).length,
    "MB/s": megabytesPerSecond(texts),
  };
}

const groups = process.argv
  .slice(2)
  .map((folder) => [basename(folder), readTexts(folder, { heldOut: true }).flatMap(views)]);
groups.push(["noise", noiseSamples({ seed: 2, each: 1, width: 6000 })]);
console.table(
  Object.fromEntries(groups.filter(([, texts]) => texts.length > 0).map(([name, texts]) => [name, measure(texts)])),
);
