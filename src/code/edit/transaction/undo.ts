import { entriesFor, openArtifact } from "../../../store/artifacts";
import { convertFiles, findEdit, type StoredEdit } from "../../../store/edits";
import type { Caller } from "../../../system/context";
import type { Env } from "../../../system/env";
import { readBytes } from "../../../text/bytes";
import { PithError } from "../../../text/errors";
import { decodeSource } from "../../source";
import type { FileChange } from "../change";
import { transact } from "./commit";
import { nameOf, planOf } from "./prepare";
import { removeIfEmpty, reversed, stateOf } from "./step";

/** Restores every file of an edit or, if one has changed since, none. This is an edit too, with its own receipt. */
export function undo(receipt: string, caller: Caller): { changes: FileChange[]; receipt: string } {
  const edit = load(receipt, caller.env);
  const plan = planOf(edit.files.map(reversed).reverse(), caller);
  const changed = edit.files.filter((step) => stateOf(step) !== "new");
  if (changed.length > 0) {
    const names = changed.map(({ path }) => nameOf(path, caller)).join(", ");
    const cause = edit.files.every((step) => stateOf(step) === "old")
      ? "it is undone already"
      : `${names} changed since; undo later edits first, or see the diff with pith get ${edit.receipt}`;
    throw new PithError("refused", `cannot undo ${receipt}: ${cause}`);
  }
  const undoing = transact(plan, caller);
  removeIfEmpty(edit.folders);
  const changes = edit.files.map(reversed).map(({ path, before, after, isLink }) => ({
    path,
    before: before && { path, ...decodeSource(before) },
    // A link has no lines of its own to anchor.
    after: after && (isLink ? "" : decodeSource(after).text),
  }));
  return { changes, receipt: undoing };
}

function load(receipt: string, env: Env): StoredEdit<Buffer> {
  const edit = findEdit(env, entriesFor(env, receipt)[0]?.handle ?? receipt);
  if (!edit) {
    // An unknown, expired or purged handle has an error of its own.
    openArtifact(env, receipt).close();
    throw new PithError(
      "not-found",
      `${receipt} is not the receipt of an edit that can be undone; see pith get ${receipt}`,
    );
  }
  try {
    return convertFiles(edit, (handle) => bytesOf(handle, env));
  } catch (error) {
    const kind = error instanceof PithError && error.kind === "refused" ? "refused" : "not-found";
    const cause = kind === "refused" ? "a stored copy of its files is corrupt" : "the store no longer has its files";
    throw new PithError(kind, `cannot undo ${receipt}: ${cause}; see pith get ${receipt}`);
  }
}

function bytesOf(handle: string, env: Env): Buffer {
  const { source, close } = openArtifact(env, handle);
  try {
    return readBytes(source, 0, source.size);
  } finally {
    close();
  }
}
