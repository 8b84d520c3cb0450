// CPU and wall time of `pith run` over those of `node -e 0`: the median of paired runs. With arguments, times those files too.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { root } from "../scripts/root.mjs";
import { median, timeOnce } from "./measure.mjs";
import { emptyStore } from "./scratch.mjs";
import { writeServiceLog } from "./service-log.mjs";

const MB = 1024 * 1024;
const home = mkdtempSync(join(tmpdir(), "pith-bench-"));
const env = { PATH: process.env.PATH, HOME: home };
const pith = [join(root, "bin/pith.js"), "run", "--view", "--"];

function printLog(bytes) {
  const path = join(home, `${bytes}.log`);
  writeServiceLog(path, bytes);
  return ["cat", path];
}

/** Each run stores its output for the first time, as a real one does. */
function timePith(command) {
  emptyStore(home);
  return timeOnce([process.execPath, ...pith, ...command], env);
}

function ratio(command, rounds) {
  const pairs = Array.from({ length: rounds }, () => [timePith(command), timeOnce([process.execPath, "-e", "0"], env)]);
  const multiple = (clock) => Number(median(pairs.map(([own, bare]) => own[clock] / bare[clock])).toFixed(2));
  return {
    "CPU, x node -e 0": multiple("cpu"),
    "wall, x node -e 0": multiple("wall"),
    "CPU ms": Math.round(median(pairs.map(([own]) => own.cpu)) * 1000),
  };
}

function peakMegabytes(command) {
  const [probe, report] = [join(home, "probe.js"), join(home, "peak")];
  const write = `require("node:fs").writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `process.on("exit", () => ${write});`);
  spawnSync(process.execPath, ["--require", probe, ...pith, ...command], { env, stdio: "ignore" });
  return Math.round(readFileSync(report, "utf8") / 1024);
}

try {
  const rows = { tiny: ratio(["echo", "done"], 101) };
  const sizes = {
    "100 KB": [MB / 10, 101],
    "1 MB": [MB, 101],
    "10 MB": [10 * MB, 51],
    "100 MB": [100 * MB, 3],
    "200 MB": [200 * MB, 3],
  };
  for (const [name, [bytes, rounds]] of Object.entries(sizes)) {
    const command = printLog(bytes);
    rows[name] = { ...ratio(command, rounds), "peak MB": peakMegabytes(command) };
  }
  for (const file of process.argv.slice(2)) rows[basename(file)] = ratio(["cat", file], 11);
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
  console.table(rows);
} finally {
  rmSync(home, { recursive: true, force: true });
}
