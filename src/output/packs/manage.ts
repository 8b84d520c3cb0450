// `pith pack list` and `pith pack sign`, and the choice of packs by the names on a command line.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { BUILT_IN_PACKS } from "../../digest/packs/built-in";
import { checkPath } from "../../hosts/permissions/guard";
import type { Env } from "../../system/env";
import { PithError } from "../../text/errors";
import { suggestNames } from "../../text/nearest";
import { type FoundPack, findPacks, PACK_FILE, type PackSource, type PackState, readPack } from "./find";
import { formatPublicKey, readSignature, signaturePath, signingKey, writeSignature } from "./signature";

export interface ListedPack {
  readonly name: string;
  readonly shape?: string;
  readonly source: PackSource;
  readonly state: PackState;
  readonly path?: string;
  /** The key that signed it as it is now, trusted or not. */
  readonly signer?: string;
  readonly problem?: string;
}

export interface PackSignResult {
  /** The public key, which others pass to `pith pack trust --key`. */
  readonly key: string;
  /** Where the private key is, if it was just made. */
  readonly newKeyFile?: string;
  readonly signatures: readonly string[];
}

/** Every pack, in the order in which they are tried. */
export function listPacks(env: Env, cwd: string): ListedPack[] {
  const own = findPacks(env, cwd).map(({ content, ...found }): ListedPack => {
    const signature = content && readSignature(found.path, content.bytes);
    return { ...found, shape: content?.pack.shape, signer: signature?.isValid ? signature.key : undefined };
  });
  const builtIn = BUILT_IN_PACKS.map(
    ({ name, shape }): ListedPack => ({ name, shape, source: "built-in", state: "active" }),
  );
  const all = [...own, ...builtIn];
  const inForce = (name: string) => all.find((pack) => pack.name === name && pack.state === "active");
  return all.map((pack) =>
    pack.state !== "active" || inForce(pack.name) === pack ? pack : { ...pack, state: "replaced" },
  );
}

/** The packs that these words name, by name or by folder. No words mean all of the project's and the user's. */
export function choosePacks(words: readonly string[] | undefined, env: Env, cwd: string): FoundPack[] {
  const found = findPacks(env, cwd);
  const none = "you have none; start one with: pith pack new NAME HANDLE";
  if (!words?.length && found.length === 0) throw new PithError("not-found", `no pack was named, and ${none}`);
  if (!words?.length) return found;
  return words.map((word) => {
    const named = found.find(({ name }) => name === word);
    if (named) return named;
    const folder = resolve(cwd, word.replace(/(^|\/)pack\.toml$/, "$1."));
    if (existsSync(join(folder, PACK_FILE))) return readPack(folder, "project", { env, cwd });
    const names = found.map(({ name }) => name);
    const next = names.length > 0 ? suggestNames(word, names) : none;
    throw new PithError("not-found", `no pack or folder of yours is named ${word}; ${next}`);
  });
}

/** Signs all these packs with the user's key, or none if any is broken. */
export function signPacks(packs: readonly FoundPack[], env: Env, cwd: string): PackSignResult {
  const sound = packs.map(({ path, content, problem }) => {
    if (!content) throw new PithError("refused", `${problem}; nothing was signed`);
    checkPath(signaturePath(path), "write", { env, cwd });
    return { path, bytes: content.bytes };
  });
  const { privateKey, path: keyFile, isNew } = signingKey(env);
  const signatures = sound.map(({ path, bytes }) => writeSignature(path, bytes, privateKey));
  return { key: formatPublicKey(privateKey), newKeyFile: isNew ? keyFile : undefined, signatures };
}
