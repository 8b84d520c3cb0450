// How fast each language is parsed and queried, and the CPU time of a cold `pith outline` over that of `node -e 0`.
// Usage: node bench/code/parse.mjs [PACKAGE_OR_LANGUAGE...]

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/root.mjs";
import { median, timeOnce } from "../measure.mjs";
import { scratchEnv } from "../scratch.mjs";
import { loadSource } from "../source.mjs";
import { packages } from "./packages.mjs";

const SAMPLE_BYTES = 3e6;

const { detectLanguage, parseFile, whySkipped } = await loadSource(
  ["code/parse/parse", "code/parse/languages", "code/source"],
  {
    asCommand: true,
  },
);

async function throughput(files) {
  const step = Math.ceil(files.reduce((sum, { size }) => sum + size, 0) / SAMPLE_BYTES);
  const sample = files
    .filter((_, index) => index % step === 0)
    .map((file) => ({ ...file, text: readFileSync(file.path, "utf8") }));
  await parseFile(sample[0].path, "");
  const start = process.cpuUsage();
  let [bytes, partial] = [0, 0];
  for (const { path, text, size } of sample) {
    if ((await parseFile(path, text)).isPartial) partial++;
    bytes += size;
  }
  const { user, system } = process.cpuUsage(start);
  return {
    "MB/s": Number((bytes / (user + system)).toFixed(2)),
    "partial %": Math.round((100 * partial) / sample.length),
  };
}

function coldOutline({ path }) {
  const ratios = Array.from({ length: 15 }, () => {
    const env = scratchEnv();
    const cpu = (...words) => timeOnce([process.execPath, ...words], env).cpu;
    return cpu(join(root, "bin/pith.js"), "outline", path) / cpu("-e", "0");
  });
  return Number(median(ratios).toFixed(1));
}

/** Of every file of 80 to 120 KB, or else of the nearest to that. */
function coldOutlines(files) {
  const distance = ({ size }) => Math.abs(size - 100_000);
  const near = files
    .toSorted((a, b) => distance(a) - distance(b))
    .filter((file, rank) => rank === 0 || distance(file) <= 20_000);
  const ratios = near.map(coldOutline);
  return {
    outlined: near.length,
    "median KB": Math.round(median(near.map(({ size }) => size)) / 1000),
    "median x node -e 0": median(ratios),
    slowest: Math.max(...ratios),
    "over 6x": ratios.filter((ratio) => ratio > 6).length,
  };
}

const chosen = packages(...process.argv.slice(2));
const rows = {};
for (const language of new Set(chosen.map((each) => each.language))) {
  const files = chosen
    .filter((each) => each.language === language)
    .flatMap(({ folder }) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
    .sort()
    .filter((path) => detectLanguage(path) === language && !whySkipped(readFileSync(path), path))
    .map((path) => ({ path, size: statSync(path).size }));
  rows[language] = { ...(await throughput(files)), ...coldOutlines(files) };
}
console.table(rows);
