// Wall time of a host's script through `pith-shell`, streams merged, over that of `node -e 0`: the median of paired runs.
// Usage: node bench/shell.mjs [LOG_FOLDER]
// The large outputs are the folder's logs, end to end, repeated or cut to size. Without a folder they are a generated
// service log, which has far fewer kinds of line. If `rtk` is on PATH, `rtk log` gets the same input.

import { spawnSync } from "node:child_process";
import { openSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { root } from "../scripts/root.mjs";
import { hostScript } from "./host-script.mjs";
import { median } from "./measure.mjs";
import { emptyStore, scratchFolder } from "./scratch.mjs";
import { writeServiceLog } from "./service-log.mjs";

const MB = 1024 * 1024;
const [logFolder] = process.argv.slice(2);
const folder = scratchFolder();
// `pith-shell` starts the `node` on PATH, which must be the one that it is compared with.
const env = { PATH: dirname(process.execPath) + delimiter + process.env.PATH, HOME: folder, TMPDIR: folder };
const output = openSync(join(folder, "output"), "a");
const hasRtk = spawnSync("rtk", ["--version"], { env }).status === 0;

/** Every `*.log` below the folder, and the `stdout` of every recorded case, by path. */
function readLogs() {
  const names = readdirSync(logFolder, { recursive: true }).filter((name) => /(?:\.log|\bstdout)$/.test(name));
  if (names.length === 0) throw new Error(`${logFolder} holds no file named *.log or stdout`);
  return names.sort().map((name) => readFileSync(join(logFolder, name), "latin1").replace(/\n?$/, "\n"));
}

function writeLog(bytes) {
  const path = join(folder, `${bytes}.log`);
  if (logFolder) writeFileSync(path, Buffer.alloc(bytes, readLogs().join(""), "latin1"));
  else writeServiceLog(path, bytes);
  return path;
}

function milliseconds(program, ...args) {
  const start = performance.now();
  const { status } = spawnSync(program, args, { env, cwd: folder, stdio: ["ignore", output, output] });
  if (status !== 0) throw new Error(`${program} exited with ${status}`);
  return performance.now() - start;
}

function measure(rounds, command, rtkCommand) {
  const script = hostScript(command, { folder });
  const times = Array.from({ length: rounds }, () => {
    // Each run stores its output for the first time, as a real one does.
    emptyStore(folder);
    return {
      pith: milliseconds(join(root, "bin/pith-shell"), script),
      bare: milliseconds("bash", "-c", script),
      node: milliseconds(process.execPath, "-e", "0"),
      rtk: hasRtk && milliseconds("bash", "-c", hostScript(rtkCommand, { folder })),
    };
  });
  const typical = (pick) => Number(median(times.map(pick)).toFixed(2));
  return {
    "x node -e 0": typical(({ pith, node }) => pith / node),
    "wall ms": typical(({ pith }) => pith),
    "bare script ms": typical(({ bare }) => bare),
    ...(hasRtk && { "rtk, x node -e 0": typical(({ rtk, node }) => rtk / node) }),
  };
}

const measureSmall = (command) => measure(101, command, `rtk proxy ${command}`);
const measureLog = (rounds, path) => measure(rounds, `cat ${path}`, `rtk log ${path}`);

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
console.table({
  "echo ok": measureSmall("echo ok"),
  "2 KB": measureSmall("printf '%2048s' done"),
  "1 MB": measureLog(51, writeLog(MB)),
  "10 MB": measureLog(21, writeLog(10 * MB)),
});
