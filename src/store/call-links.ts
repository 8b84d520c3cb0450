// Lets `pith get` take a tool call's id, for results that the provider was asked to clear. Each file in `calls/` is
// named by an id, and holds that result's handle.

import { join } from "node:path";
import type { Env } from "../system/env";
import { fileText } from "../system/paths";
import { namesIn, removeFile, writePrivate } from "../system/private-files";
import { PithError } from "../text/errors";
import { readableStores, type Store } from "./location";

/**
 * Whether a word is a tool call's id, such as `toolu_01AB`. Gateways make their own prefixes. No handle has an
 * underscore.
 */
export function isCallId(word: string): boolean {
  return /^[a-z]{1,20}_[\w-]{1,200}$/i.test(word);
}

export function linkCall(store: Store, id: string, handle: string): void {
  if (!isCallId(id)) throw new Error("a tool call's id cannot serve as an address");
  writePrivate(callPath(store, id), handle);
}

export function isLinked(store: Store, id: string): boolean {
  return isCallId(id) && linkedHandle(store, id) !== undefined;
}

export function handleOfCall(env: Env, id: string): string {
  const handle = readableStores(env)
    .map((store) => linkedHandle(store, id))
    .find(Boolean);
  if (handle) return handle;
  throw new PithError("not-found", `no result is stored for the call ${id}; make the call again`);
}

export function forgetCalls(store: Store, isKnown: (handle: string) => boolean): void {
  for (const id of namesIn(join(store.root, "calls"))) {
    const handle = linkedHandle(store, id);
    if (handle && !isKnown(handle)) removeFile(callPath(store, id));
  }
}

function linkedHandle(store: Store, id: string): string | undefined {
  return fileText(callPath(store, id));
}

function callPath({ root }: Store, id: string): string {
  return join(root, "calls", id);
}
