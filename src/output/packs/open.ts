import type { Env } from "../../system/env";
import { findPacks } from "./find";
import { PackSet } from "./pack-set";

/** The packs that count in a folder. This is also the way into the whole pipeline, which the build loads on demand. */
export function openPacks(env: Env, cwd: string): PackSet {
  return new PackSet(() => findPacks(env, cwd));
}
