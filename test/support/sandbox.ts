import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { FAULT_LOG } from "./faults";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PITH = join(ROOT, "bin/pith.js");

/** A scratch home, work folder and temporary folder, with the built `pith` on the PATH and nothing else inherited. */
export function sandbox(extraEnv = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "pith-test-")));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const [cwd, bin, tmp] = ["work", "bin", "tmp"].map((name) => join(home, name));
  for (const folder of [cwd, bin, tmp]) mkdirSync(folder);
  symlinkSync(PITH, join(bin, "pith"));
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(":");
  const env = { PATH, HOME: home, TMPDIR: tmp, LANG: "C.UTF-8", PITH_DEBUG: FAULT_LOG, ...extraEnv };

  const finish = (file, args, options) => {
    const done = spawnSync(file, args, {
      cwd,
      input: "",
      maxBuffer: 2 ** 30,
      ...options,
      env: { ...env, ...options.env },
    });
    return { status: done.status, stdout: `${done.stdout}`, stderr: `${done.stderr}`, bytes: done.stdout };
  };
  return {
    home,
    cwd,
    env,
    store: join(home, ".local/state/pith"),
    pith: (args, options = {}) => finish(PITH, args, options),
    sh: (line, options = {}) => finish("/bin/sh", ["-c", line], options),
    start: (args, options = {}) => spawn(PITH, args, { cwd, env, ...options }),
    /** Writes a file, relative to the work folder. */
    write(name, content, mode = 0o644) {
      const path = join(cwd, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { mode });
      return path;
    },
    settings(toml) {
      return this.write("../.config/pith/config.toml", toml);
    },
  };
}

export const handlesIn = (text) => [...text.matchAll(/pith get ([0-9a-f]{10,})/g)].map((match) => match[1]);
