// Finishes or rolls back the edits whose process died, so that their files are all new or all old.

import { checkPath } from "../../../hosts/permissions/guard";
import type { Caller } from "../../../system/context";
import { attempt } from "../../../text/errors";
import { pluralize } from "../../../text/words";
import { readWriteState } from "./file-write";
import { Journal, pauseAtRandom } from "./journal";
import { explainWriteError, showRealPath } from "./prepare";

export interface Recovery {
  readonly text: string;
  /** The next step, if the edit could not be settled. */
  readonly fix?: string;
}

/** Settles the interrupted edits, and returns a line about each. */
export function recoverEdits(caller: Caller): string[] {
  return settleInterruptedEdits(caller).map(({ text, fix }) => (fix ? `${text}; ${fix}` : text));
}

export function settleInterruptedEdits(caller: Caller): Recovery[] {
  return Journal.all(caller.env).flatMap((journal) => settleJournal(journal, caller) ?? []);
}

/** Settles one journal if its owner is dead. It first waits out an owner that cannot be seen. */
function settleJournal(journal: Journal, caller: Caller): Recovery | undefined {
  while (journal.owner === "unseen") pauseAtRandom();
  if (journal.owner !== "dead") return undefined;
  const edit = journal.read();
  if (!edit) {
    const damage = { text: "the journal of an interrupted edit is damaged", fix: `delete ${journal.path}` };
    return journal.owner === "dead" ? damage : undefined;
  }
  const subject = `an interrupted edit of ${pluralize(edit.files.length, "file")} in ${edit.project}`;
  try {
    for (const { path } of edit.files) checkPath(path, "write", caller);
    if (!journal.takeOver()) return undefined;
    if (journal.isWriting && edit.files.every((step) => attempt(() => readWriteState(step)) === "new")) {
      journal.end();
      return { text: `${subject} had been written in full: pith get ${edit.receipt}` };
    }
    const changed = journal.rollBack(edit).map((path) => showRealPath(path, caller));
    const rest = `, but for ${changed.join(", ")}, changed since; pith get ${edit.receipt} shows the edit`;
    return { text: `rolled back ${subject}${changed.length > 0 ? rest : ""}` };
  } catch (error) {
    return {
      text: `cannot roll back ${subject}: ${explainWriteError(error)}`,
      fix: "run pith doctor once that is mended",
    };
  }
}
