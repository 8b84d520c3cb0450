// Each note is a file of its own, so writers need no lock.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { listStores, type Store } from "../../store/location";
import type { Context } from "../../system/context";
import { namesIn } from "../../system/private-files";
import { attempt } from "../../text/errors";
import { sha256 } from "../../text/hash";
import { bestFirst } from "../../text/lists";
import type { NotesProject } from "./project";

const SavedNote = v.object({
  time: v.string(),
  text: v.string(),
  handles: v.array(v.string()),
  files: v.array(v.object({ path: v.string(), sha256: v.string() })),
});

export type NoteId = `note-${string}`;
export type SavedNote = v.InferOutput<typeof SavedNote> & { readonly id: NoteId };

const folderOf = (store: Store, { main }: NotesProject) => join(store.root, "notes", sha256(main).slice(0, 40));

/** The same text is the same note, so adding it again renews it. */
export const idOf = ({ main }: NotesProject, text: string): NoteId => `note-${sha256(`${main}\0${text}`).slice(0, 8)}`;

export const notePath = (store: Store, project: NotesProject, id: NoteId) => join(folderOf(store, project), id);

export function noteIds(store: Store, project: NotesProject): NoteId[] {
  return namesIn(folderOf(store, project)).filter((name): name is NoteId => /^note-[0-9a-f]{8}$/.test(name));
}

/** Newest first. */
export function readNotes(project: NotesProject, { env, warn }: Context): SavedNote[] {
  const notes = listStores({ env, warn }).flatMap((store) =>
    noteIds(store, project).flatMap((id) => {
      const path = notePath(store, project, id);
      const note = attempt(() => v.parse(SavedNote, JSON.parse(readFileSync(path, "utf8"))));
      if (!note) warn(`${path} cannot be read; mend it, or remove it with: pith note rm ${id}`);
      return note ? { ...note, id } : [];
    }),
  );
  // Both stores may have a note. The later one counts.
  const seen = new Set<NoteId>();
  return bestFirst(notes, ({ time }) => Date.parse(time)).filter(({ id }) => !seen.has(id) && seen.add(id));
}
