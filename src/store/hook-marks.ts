// An empty file for each host, whose time is when that host last called `pith hook`.

import { statSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../system/env";
import { writePrivate } from "../system/private-files";
import { attempt } from "../text/errors";
import { readableStores, type Store, writableStore } from "./location";

export function noteHookFired(env: Env, host: string): void {
  const store = writableStore(env);
  if (store) attempt(() => writePrivate(markPath(store, host), ""));
}

/** In milliseconds. */
export function hookLastFired(env: Env, host: string): number | undefined {
  const stores = attempt(() => readableStores(env)) ?? [];
  const times = stores.flatMap((store) => attempt(() => statSync(markPath(store, host)).mtimeMs) ?? []);
  return times.length > 0 ? Math.max(...times) : undefined;
}

function markPath({ root }: Store, host: string): string {
  return join(root, "hooks", host);
}
