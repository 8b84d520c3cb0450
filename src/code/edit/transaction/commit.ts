import { claimHandle, putBytes } from "../../../store/artifact-writer";
import { recordEdit, type StoredEdit } from "../../../store/edits";
import { type Store, writableStore } from "../../../store/location";
import type { Caller } from "../../../system/context";
import { PithError } from "../../../text/errors";
import { sha256 } from "../../../text/hash";
import type { FileChange } from "../change";
import { diffOf } from "./diff";
import { Journal, pause } from "./journal";
import { SILENCE_MS } from "./owner";
import { causeOf, nameOf, prepare, refusal, rootOf } from "./prepare";
import { recover } from "./recover";
import { type FileWrite, stateOf, type WritePlan, write } from "./step";
import { Overtaken } from "./turns";

const PATIENCE_MS = 2 * SILENCE_MS;
const UNCHANGED = "No file was changed";

/** Writes all of the changes or, when it throws, none. The receipt is the handle of their diff. */
export function commit(changes: readonly FileChange[], caller: Caller): { receipt: string } {
  return { receipt: transact(prepare(changes, caller), caller) };
}

/** The diff that `commit` would store, or the refusal that it would start with. */
export function preview(changes: readonly FileChange[], caller: Caller): string {
  return diffOf(prepare(changes, caller).files, rootOf(caller), caller.encoding);
}

export function transact(plan: WritePlan, caller: Caller): string {
  const { edit, journal } = begin(plan, caller);
  let current: FileWrite | undefined;
  let started = 0;
  try {
    journal.startWriting();
    for (current of edit.files) {
      journal.touch();
      const step = current;
      checkUnchanged(step, caller);
      started++;
      write(step, () => {
        // Until this check has passed, the file is untouched and not this edit's to put back.
        started--;
        journal.touch();
        checkUnchanged(step, caller);
        started++;
      });
    }
    journal.touch();
  } catch (error) {
    const { message } = error instanceof PithError ? error : refusal(current?.path ?? "", causeOf(error), caller);
    const outcome = retreat(journal, { ...edit, files: edit.files.slice(0, started) }, caller);
    const told = `${message}. ${outcome}`;
    throw error instanceof Overtaken && outcome === UNCHANGED ? new Overtaken(told) : new PithError("refused", told);
  }
  journal.end();
  return edit.receipt;
}

/** All that the store needs is written first, so that nothing can fail once the files are new. */
function begin(plan: WritePlan, caller: Caller): { edit: StoredEdit<Buffer>; journal: Journal } {
  let journal: Journal | undefined;
  try {
    const store = writableStore(caller.env);
    if (!store) throw new Error("no store can be written; see pith doctor");
    const [time, project] = [new Date().toISOString(), rootOf(caller)];
    const diff = `Edit of ${project} at ${time}\n${diffOf(plan.files, project, caller.encoding)}`;
    // Only an edit that has its turn stores anything, since no receipt would lead a purge to the rest.
    const edit = { receipt: claimHandle(store, sha256(diff)), time, project, ...plan };
    journal = lock(store, edit, caller);
    for (const step of plan.files) checkUnchanged(step, caller);
    putBytes(store, Buffer.from(diff));
    recordEdit(store, edit);
    return { edit, journal };
  } catch (error) {
    journal?.end();
    if (error instanceof Overtaken) throw new Overtaken(`${error.message}. ${UNCHANGED}`);
    if (error instanceof PithError) throw new PithError(error.kind, `${error.message}. ${UNCHANGED}`);
    throw new PithError("refused", `cannot start the edit: ${causeOf(error)}. ${UNCHANGED}`);
  }
}

/** Each edit shows its journal before it looks for others, so of two that share a file at least one gives way. */
function lock(store: Store, edit: StoredEdit<Buffer>, caller: Caller): Journal {
  const paths = new Set(edit.files.map(({ path }) => path));
  const isInTheWay = (other: Journal) =>
    other.read()?.files.some(({ path }) => paths.has(path)) ?? other.owner === "gone";
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; pause()) {
    // Looking first keeps those who wait out of each other's way.
    if (!Journal.all(caller.env).some(isInTheWay)) {
      const journal = Journal.begin(store, edit);
      if (!Journal.all(caller.env).some((other) => other.path !== journal.path && isInTheWay(other))) return journal;
      journal.end();
    }
    recover(caller);
  }
  // A long queue is no stuck edit: where the files have changed, others had their turn.
  for (const step of edit.files) checkUnchanged(step, caller);
  throw new Error("another edit still holds these files; try again, or run pith doctor");
}

function checkUnchanged(step: FileWrite, caller: Caller): void {
  if (stateOf(step) === "old") return;
  const cause = step.before ? "it changed while the edit was made; try again" : "it exists already";
  const { message } = refusal(step.path, cause, caller);
  // Planning again mends only a text that has changed.
  throw step.before ? new Overtaken(message) : new PithError("refused", message);
}

function retreat(journal: Journal, edit: StoredEdit<Buffer>, caller: Caller): string {
  try {
    const changed = journal.rollBack(edit).map((path) => nameOf(path, caller));
    return changed.length > 0 ? `All is as it was, but for ${changed.join(", ")}, changed meanwhile` : UNCHANGED;
  } catch (error) {
    return `Some files may be new (${causeOf(error)}); pith doctor puts them back`;
  }
}
