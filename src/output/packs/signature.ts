// Signs packs with the user's Ed25519 key, and checks signatures. A signature covers a pack's decoded text, so that it
// outlives a checkout that changes the line endings.

import type { KeyObject } from "node:crypto";
import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Env } from "../../system/env";
import { readUserFile, userFileText } from "../../system/text-files";
import { ownFolder, trustKey } from "../../system/trust";
import { attempt, errorCode, PithError } from "../../text/errors";

export const PUBLIC_KEY = /^ed25519:[0-9a-f]{64}$/;
const KEY_PREFIX = "ed25519:";

/** Loads `node:crypto` late, since that costs a millisecond and most packs are not signed. */
const crypto = () => require("node:crypto") as typeof import("node:crypto");
export const signaturePath = (packPath: string) => `${packPath}.sig`;
const message = (bytes: Buffer) => Buffer.from(`pith pack\n${userFileText(bytes)}`);

/** Who signed a pack, and whether they signed it as it is now. */
export function readSignature(packPath: string, bytes: Buffer): { key: string; isValid: boolean } | undefined {
  const file = attempt(() => readUserFile(signaturePath(packPath)));
  const [key = "", signature = ""] = file ? userFileText(file).trim().split(/\s+/) : [];
  if (!PUBLIC_KEY.test(key)) return undefined;
  const x = Buffer.from(key.slice(KEY_PREFIX.length), "hex").toString("base64url");
  const publicKey = { key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" } as const;
  const isValid = attempt(() => crypto().verify(null, message(bytes), publicKey, Buffer.from(signature, "base64")));
  return { key, isValid: isValid ?? false };
}

export function writeSignature(packPath: string, bytes: Buffer, privateKey: KeyObject): string {
  const path = signaturePath(packPath);
  const signature = crypto().sign(null, message(bytes), privateKey).toString("base64");
  // The old file is removed first, since a cloned project could have put a link here.
  rmSync(path, { force: true });
  writeFileSync(path, `${formatPublicKey(privateKey)}\n${signature}\n`, { flag: "wx" });
  return path;
}

export function formatPublicKey(privateKey: KeyObject): string {
  const { x = "" } = privateKey.export({ format: "jwk" });
  return KEY_PREFIX + Buffer.from(x, "base64url").toString("hex");
}

/** The user's own key, which is made and trusted on first use. */
export function signingKey(env: Env): { privateKey: KeyObject; path: string; isNew: boolean } {
  const path = join(ownFolder(env), "signing-key.pem");
  const isNew = !readUserFile(path) && makeKey(path);
  const privateKey = attempt(() => crypto().createPrivateKey(readFileSync(path)));
  if (privateKey?.asymmetricKeyType !== "ed25519") {
    throw new PithError("refused", `${path} is not an Ed25519 private key; restore it, or remove it to make a new one`);
  }
  if (isNew) trustKey(env, formatPublicKey(privateKey));
  return { privateKey, path, isNew };
}

/** Makes a key, and says whether it did. The file appears whole or not at all, and never replaces one made meanwhile. */
function makeKey(path: string): boolean {
  const pem = crypto().generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, pem, { mode: 0o600, flag: "wx" });
  try {
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}
