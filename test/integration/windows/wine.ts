// Runs the built pith on Windows' own Node, under Wine, with a scratch profile and an empty environment.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { endProcessTree, OWN_GROUP } from "../../../src/system/platform/processes";
import { FAULT_LOG } from "../../support/faults";
import { PITH } from "../../support/sandbox";
import { installOnce, TOOLS } from "../tools";

const wineEnv = (WINEPREFIX) => ({
  PATH: "/usr/bin:/bin",
  LANG: "C.UTF-8",
  HOME: join(TOOLS, "home"),
  WINEDEBUG: "-all",
  WINEPREFIX,
});

const PREFIX = installOnce("wine", ["win10", "nodejs=22"], (prefix) => {
  execFileSync("wine", ["winecfg", "-v", "win10"], { env: wineEnv(prefix), stdio: "ignore" });
  // The server saves the registry as it ends. If a test crashed it first, every later one would find the prefix broken.
  execFileSync("wineserver", ["--wait"], { env: wineEnv(prefix), stdio: "ignore" });
  const folder = join(prefix, "drive_c/nodejs");
  execFileSync("micromamba", ["create", "-yq", "-p", folder, "--platform", "win-64", "-c", "conda-forge", "nodejs=22"]);
});
export const DRIVE = join(PREFIX, "drive_c");

export const NODE = "C:\\nodejs\\node.exe";

/** How Windows names a file of this machine. */
export const toWindowsPath = (path) =>
  (path.startsWith(DRIVE) ? `C:/${relative(DRIVE, path)}` : `Z:${path}`).replaceAll("/", "\\");

export const WINDOWS_PITH = toWindowsPath(PITH);

/** Windows' Node cannot use a Unix pipe. So this runs under Wine, and starts the program on pipes, as a host does. */
const STARTER = `
  const { program, args, options } = JSON.parse(fs.readFileSync(process.argv[1], "utf8"));
  const env = { ...process.env, ...options.env };
  if (options.env.Path) delete env.PATH;
  const { status, stdout, stderr, error } = child_process.spawnSync(program, args, { ...options, env, encoding: "utf8" });
  fs.writeFileSync(process.argv[1], JSON.stringify({ status, stdout, stderr, error: error?.message }));`;

/**
 * Waits for a program, and throws if Wine's server ends first. Wine 8's crashes now and then, when Node closes a pipe
 * that it is still flushing, and its programs then hang. vitest.config.mjs repeats a test after this error alone.
 */
async function runUnderWine(args) {
  const options = { env: wineEnv(PREFIX), stdio: "ignore" };
  // The server starts unless it runs, and outlives its last program by ten seconds.
  spawnSync("wineserver", ["--persistent=10"], options);
  const watcher = spawn("wineserver", ["--wait"], options);
  const program = spawn("wine", args, { ...options, ...OWN_GROUP });
  const ended = await Promise.race([program, watcher].map((child) => once(child, "exit").then(() => child)));
  watcher.kill();
  if (ended === program) return;
  endProcessTree(program);
  throw new Error("Wine's server ended");
}

/** `home` and `cwd` are this machine's paths. The profile's name has a space and an accent, as many have. */
export function windowsSandbox(extraEnv = {}) {
  const root = mkdtempSync(join(DRIVE, "test-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const home = join(root, "René M");
  const cwd = join(home, "work");
  const folders = {
    USERPROFILE: ".",
    APPDATA: "AppData/Roaming",
    LOCALAPPDATA: "AppData/Local",
    TEMP: "Temp",
    TMP: "Temp",
  };
  for (const folder of ["work", ...Object.values(folders)]) mkdirSync(join(home, folder), { recursive: true });
  const env = {
    ...Object.fromEntries(Object.entries(folders).map(([name, folder]) => [name, toWindowsPath(join(home, folder))])),
    Path: "C:\\nodejs;C:\\windows\\system32",
    PITH_DEBUG: toWindowsPath(FAULT_LOG),
    ...extraEnv,
  };

  let calls = 0;
  /** The options are those of `spawnSync`. Gives `status`, `stdout` and `stderr`. */
  async function run(program, args, options = {}) {
    const file = join(root, `call-${++calls}.json`);
    const all = { cwd: toWindowsPath(cwd), input: "", maxBuffer: 2 ** 28, timeout: 180_000, ...options };
    writeFileSync(file, JSON.stringify({ program, args, options: { ...all, env: { ...env, ...options.env } } }));
    await runUnderWine([NODE, "-e", STARTER, toWindowsPath(file)]);
    const { error, ...result } = JSON.parse(readFileSync(file, "utf8"));
    if (error || !("status" in result)) throw new Error(`${program} under Wine: ${error ?? "Node did not start"}`);
    return result;
  }

  return {
    home,
    cwd,
    env,
    run,
    pith: (args, options) => run(NODE, [WINDOWS_PITH, ...args], options),
    cmd: (line, options) => run(line, [], { ...options, shell: true }),
    /** Writes a file, relative to the work folder, and gives its Windows path. */
    write(name, content) {
      const path = resolve(cwd, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return toWindowsPath(path);
    },
    read: (name) => readFileSync(resolve(cwd, name), "utf8"),
  };
}
