// Decides which artifacts go to the bucket, and files those that come from it.

import type { Env } from "../../system/env";
import { PithError } from "../../text/errors";
import { hashSource } from "../../text/hash";
import { holdsSecret } from "../../text/redact";
import { hasNulBytes } from "../../text/saved-text";
import { formatBytes } from "../../text/words";
import { ArtifactWriter } from "../artifact-writer";
import { entriesFor, isStored, openSoundCopy } from "../artifacts";
import { allEntries, type CatalogEntry, findEntry } from "../catalog";
import type { LedgerEntry } from "../ledger";
import { readLedger } from "../ledger-reader";
import { listStores, type Store } from "../location";
import { findKeptEntries } from "../pins";
import { Bucket } from "./bucket";

export interface PushResult {
  readonly bucket: string;
  readonly pushed: readonly string[];
  /** Already in the bucket. */
  readonly present: readonly string[];
  /** Kept local, since each holds a secret, or NUL bytes that may hide one. */
  readonly withheld: readonly string[];
  readonly damaged: readonly string[];
}

type Outcome = Exclude<keyof PushResult, "bucket">;

interface PushOptions {
  readonly handles?: readonly string[];
  readonly withSecrets: boolean;
  /** Whether a folder in which a command ran belongs to the project that is pushing. */
  isInProject(folder: string): boolean;
}

/** Without handles, the project's output that the bucket lacks. A named artifact is always sent, which repairs its copy there. */
export async function pushArtifacts(
  context: Parameters<typeof listStores>[0],
  address: string,
  { handles, withSecrets, isInProject }: PushOptions,
): Promise<PushResult> {
  const { env } = context;
  const entries =
    handles?.flatMap((handle) => findKeptEntries(env, handle)) ??
    listStores(context).flatMap((store) => capturedOutput(store, isInProject));
  const bucket = new Bucket(address, env);
  const push = async (entry: CatalogEntry): Promise<Outcome> => {
    if (!handles && (await bucket.hashesUnder(entry.hash)).length > 0) return "present";
    // gc may have compressed it while earlier ones were sent.
    const source = openSoundCopy(findEntry(entry.store, entry.hash) ?? entry)?.source;
    if (!source) return "damaged";
    try {
      if (!withSecrets && (hasNulBytes(source) || holdsSecret(source))) return "withheld";
      await bucket.upload({ hash: entry.hash, source });
      return "pushed";
    } finally {
      source.close();
    }
  };
  const result: Record<Outcome, string[]> = { pushed: [], present: [], withheld: [], damaged: [] };
  for (const entry of new Map(entries.map((each) => [each.hash, each])).values()) {
    result[await push(entry)].push(entry.handle);
  }
  return { bucket: address, ...result };
}

/** A capture passes its cap by the line that marks its gap, and a tiny cap is raised to what may pass whole. */
const OVERSHOOT = 128 * 1024;

/** Files the bucket's copy in the store, once it matches its hash. Says whether the bucket has one. */
export async function fetchArtifact(
  env: Env,
  store: Store,
  handle: string,
  { address, maxBytes }: { address: string; maxBytes: number },
): Promise<boolean> {
  const bucket = new Bucket(address, env);
  const hashes = await bucket.hashesUnder(entriesFor(env, handle)[0]?.hash ?? handle.toLowerCase());
  const [hash] = hashes;
  if (!hash) return false;
  if (hashes.length > 1) {
    throw new PithError("refused", `${handle} names several artifacts in ${address}; use ${hashes.join(" or ")}`);
  }
  await bucket.download(hash, async (answer) => {
    const draft = new ArtifactWriter(store);
    try {
      for await (const chunk of answer) {
        if (Math.max(draft.size + chunk.length, Number(answer.headers["content-length"] ?? 0)) > maxBytes + OVERSHOOT) {
          throw new PithError("refused", `${handle} in ${address} is over ${formatBytes(maxBytes)}; raise max_capture`);
        }
        draft.write(chunk);
      }
      if (hashSource(draft.source()) !== hash) {
        const next = `where it was made, run: pith store push ${handle}`;
        throw new PithError(
          "refused",
          `${handle} is corrupt in ${address}: its bytes do not match their hash; ${next}`,
        );
      }
      draft.commit();
    } finally {
      draft.discard();
    }
  });
  return true;
}

/**
 * Picks a project's captured output by the ledger, which alone tells it from copies of source, folded turns and
 * receipts.
 */
function capturedOutput(store: Store, isInProject: PushOptions["isInProject"]): CatalogEntry[] {
  const handles = new Set([...readLedger(store)].filter(({ project }) => isInProject(project)).flatMap(viewedHandles));
  return allEntries(store).filter((entry) => isStored(entry) && handles.has(entry.handle));
}

function viewedHandles(line: LedgerEntry): readonly string[] {
  if (line.kind === "run" || line.kind === "digest") return line.handles;
  // A proxy that started no host serves agents in any folder, so its own folder says nothing about their output.
  if (line.kind !== "request" || !line.host) return [];
  return line.policies.flatMap(({ policy, handles = [] }) => (policy === "digest" ? handles : []));
}
