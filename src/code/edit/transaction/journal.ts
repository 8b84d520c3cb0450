// A journal holds the old and new bytes of an edit in progress. It is also the lock on that edit's files.

import { closeSync, fsyncSync, openSync, readFileSync, renameSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ArtifactWriter } from "../../../store/artifact-writer";
import { convertFiles, forgetEdit, type StoredEdit } from "../../../store/edits";
import { readableStores, type Store } from "../../../store/location";
import type { Env } from "../../../system/env";
import { namesIn, removeFile, unlessMissing } from "../../../system/private-files";
import { attempt } from "../../../text/errors";
import { ownerlessName, ownerOf, ownName } from "./owner";
import { rollBack } from "./step";

const WRITING = ".writing";

export class Journal {
  private constructor(
    private readonly store: Store,
    public path: string,
  ) {}

  static begin(store: Store, edit: StoredEdit<Buffer>): Journal {
    const journal = new Journal(store, join(store.root, "journal", ownName()));
    const draft = new ArtifactWriter(store);
    try {
      draft.write(Buffer.from(JSON.stringify(convertFiles(edit, (bytes) => bytes.toString("base64")))));
      draft.flush();
      draft.moveTo(journal.path);
    } finally {
      draft.discard();
    }
    return journal;
  }

  static all(env: Env): Journal[] {
    return (attempt(() => readableStores(env)) ?? []).flatMap((store) => {
      const folder = join(store.root, "journal");
      const names = namesIn(folder).filter((name) => /^\d+-\d+-\d+-\w+(?:\.writing)?$/.test(name));
      return names.map((name) => new Journal(store, join(folder, name)));
    });
  }

  /** `gone` if it has ended, or another process has taken it over. */
  get owner(): ReturnType<typeof ownerOf> | "gone" {
    const stats = unlessMissing(() => statSync(this.path));
    return stats ? ownerOf(basename(this.path), Date.now() - stats.mtimeMs) : "gone";
  }

  /** Until then the edit has written nothing, so bytes that look like its own are someone else's. */
  get isWriting(): boolean {
    return this.path.endsWith(WRITING);
  }

  startWriting(): void {
    this.#rename(basename(this.path), true);
    // After a power cut, the journal must be found by its name. Not every system can flush a folder.
    attempt(() => flush(dirname(this.path)));
  }

  /** Undefined if it is gone or damaged. */
  read(): StoredEdit<Buffer> | undefined {
    const parse = (): StoredEdit<string> => JSON.parse(readFileSync(this.path, "utf8"));
    return attempt(() => convertFiles(parse(), (text) => Buffer.from(text, "base64")));
  }

  /** Shows a sign of life. It throws if the journal was taken over, so that its first owner writes no more. */
  touch(): void {
    utimesSync(this.path, new Date(), new Date());
  }

  /** Of several processes that try, one succeeds. */
  takeOver(): boolean {
    return unlessMissing(() => this.#rename(ownName())) !== undefined;
  }

  /** Returns the files that someone else has changed. After a failure, the journal waits for the next recovery. */
  rollBack(edit: StoredEdit<Buffer>): string[] {
    try {
      const changed = this.isWriting ? rollBack(edit, () => this.touch()) : [];
      forgetEdit(this.store, edit.receipt);
      this.end();
      return changed;
    } catch (error) {
      attempt(() => this.#rename(ownerlessName()));
      throw error;
    }
  }

  end(): void {
    removeFile(this.path);
  }

  #rename(name: string, isWriting = this.isWriting): string {
    const path = join(dirname(this.path), isWriting ? name + WRITING : name);
    this.touch();
    renameSync(this.path, path);
    this.path = path;
    return path;
  }
}

function flush(path: string): void {
  const fd = openSync(path, "r");
  attempt(() => fsyncSync(fd));
  closeSync(fd);
}

/** Blocks for a random moment, so that two edits that gave way to each other do not meet again. */
export function pause(): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10 + Math.random() * 90);
}
