// Installs a pinned package into its own folder of the cache, once, with its registry's ordinary client.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const cache = resolve(process.env.PEER_CACHE || join(homedir(), ".cache/pith-peers"));

const STEPS = {
  PyPI: (folder, { name, version, beside = [] }) => [
    ["python3", "-m", "venv", folder],
    [join(folder, "bin/pip"), "install", "--quiet", "--only-binary", ":all:", `${name}==${version}`, ...beside],
  ],
  npm: (folder, { name, version }) => [
    ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", `${name}@${version}`],
  ],
  Cargo: (folder, { name, version }) => [
    ["cargo", "install", "--quiet", "--locked", "--jobs", "1", "--root", folder, `${name}@${version}`],
  ],
};

/** Returns the package's folder, or throws the reason why it is not there. */
export function install(pin) {
  const { registry, name, version } = pin;
  const folder = join(cache, `${name}-${version}`);
  const finished = join(folder, ".installed");
  if (existsSync(finished)) return folder;
  console.error(`installing ${name} ${version} from ${registry} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const words of STEPS[registry](folder, pin)) {
    const { status, error } = spawnSync("nice", words, { cwd: folder, stdio: ["ignore", 2, 2], timeout: 1_800_000 });
    if (status === 0) continue;
    const reason = status === 127 ? `${words[0]} is missing` : (error?.code ?? `exit status ${status}`);
    throw new Error(`could not install ${name} ${version} from ${registry}: ${reason}`);
  }
  writeFileSync(finished, "");
  return folder;
}
