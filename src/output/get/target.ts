// Opens the bytes that a word given to `pith get` stands for: a handle, a run's id or a tool call's id.

import { openArtifact } from "../../store/artifacts";
import { handleOfCall, isCallId } from "../../store/call-links";
import { HANDLE } from "../../store/catalog";
import { writableStore } from "../../store/location";
import { fetchArtifact } from "../../store/remote/transfer" with { load: "lazy" };
import { isRunId, openRun } from "../../store/runs";
import type { Env } from "../../system/env";
import type { Settings } from "../../system/settings";
import { type ByteSource, bufferSource } from "../../text/bytes";
import { PithError } from "../../text/errors";

/** Stored bytes, and the word that addresses them. */
export interface StoredStream {
  readonly handle: string;
  readonly source: ByteSource;
}

/** A run as a whole, which may not have ended. */
export interface RunTarget {
  /** Such as `exit 1` or `still running`. */
  readonly status: string;
  readonly failed: boolean;
  readonly streams: readonly StoredStream[];
}

/** What a handle, a run id or a tool call's id stands for. */
export interface GetTarget extends StoredStream {
  /** Present for a run's id, unless that ends in `.err`. */
  readonly run?: RunTarget;
  close(): void;
}

/** After a run's id, this names its stderr. */
const STDERR = ".err";

/** Like `openTarget`, but asks the bucket, if one is set, for an artifact that is missing or corrupt here. */
export async function openOrFetch(env: Env, word: string, { bucket, maxCaptureBytes }: Settings): Promise<GetTarget> {
  try {
    return openTarget(env, word);
  } catch (error) {
    if (!bucket || !(error instanceof PithError) || !HANDLE.test(word)) throw error;
    const store = writableStore(env);
    if (!store) throw error;
    // Both errors are told, so that a failing bucket does not hide a mistyped handle or damage here.
    const explain = (fault: unknown) => {
      throw fault instanceof PithError ? new PithError(fault.kind, `${fault.message}; here: ${error.message}`) : fault;
    };
    if (await fetchArtifact(env, store, word, { address: bucket, maxBytes: maxCaptureBytes }).catch(explain)) {
      return openTarget(env, word);
    }
    throw new PithError(error.kind, `not in ${bucket}, and here: ${error.message}`);
  }
}

/** Opens what the word stands for in the stores of this machine. */
export function openTarget(env: Env, word: string): GetTarget {
  const id = word.endsWith(STDERR) ? word.slice(0, -STDERR.length) : word;
  if (!isRunId(id)) return openArtifact(env, isCallId(word) ? handleOfCall(env, word) : word);
  const run = openRun(env, id);
  const close = () => run.close();
  const streams = run.streams.map(({ name, source }) => ({ handle: name === "stderr" ? id + STDERR : id, source }));
  const source = streams.find(({ handle }) => handle === word)?.source;
  if (word === id) {
    const failed = run.state === "ended" && run.exit !== 0;
    const status = { running: "still running", lost: "end not recorded", ended: run.signal ?? `exit ${run.exit}` };
    const whole = { status: status[run.state], failed, streams };
    return { handle: id, source: source ?? bufferSource(Buffer.alloc(0)), run: whole, close };
  }
  if (source) return { handle: word, source, close };
  close();
  throw new PithError("not-found", `${id} has no separate stderr; all its output is in: pith get ${id}`);
}
