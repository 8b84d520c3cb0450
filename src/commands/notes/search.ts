// Finds notes and past output by their words, and says which notes have gone stale.

import { type ListingPage, type ListingPaging, pageListing } from "../../code/listing";
import { AskQuestion, scoreBm25, splitWordParts, weighTerms } from "../../code/search/terms";
import { checkPath } from "../../hosts/permissions/guard";
import { entriesFor, isStored } from "../../store/artifacts";
import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { bestFirst } from "../../text/lists";
import { pluralize } from "../../text/words";
import { changedFiles } from "./cited";
import { type RunHit, searchRuns } from "./past-runs";
import { findNotesProject, type NotesProject, readNotes, type SavedNote } from "./saved";

export interface NoteHit {
  readonly kind: "note";
  readonly id: string;
  readonly time: string;
  readonly text: string;
  readonly handles: readonly string[];
  readonly files: readonly string[];
  /** The cited files that have changed since, and the cited handles that are gone. */
  readonly stale: readonly string[];
}

export type NoteFindResult = ListingPage<NoteHit | RunHit>;

/** How much more a note scores than a line of output with the same words. Someone chose to write it. */
const NOTE_WEIGHT = 3;
const DEBT = /^debt\s*:/i;

export function findNotes(
  { text, ...paging }: ListingPaging & { readonly text?: string },
  context: Context,
): NoteFindResult {
  if (!text) return listNotes("find", paging, context);
  if (splitWordParts(text).length === 0)
    throw new PithError("usage", "there is no word to look for; give none to list all notes");
  checkPath(".", "read", context);
  const project = findNotesProject(context.cwd, context.env);
  const question = new AskQuestion(text);
  const { hits, skipped } = searchRuns(question, project, context.env);
  const all = [...readNotes(project, context), ...hits];
  const tallies = all.map((each) => question.tallyText("id" in each ? each.text : `${each.command} ${each.text}`));
  const scores = scoreBm25(tallies, weighTerms(tallies));
  const scored = all.map((each, at) => ({ each, score: (scores[at] ?? 0) * ("id" in each ? NOTE_WEIGHT : 1) }));
  const ranked = bestFirst(
    scored.filter(({ score }) => score > 0),
    ({ score }) => score,
  );
  const entries = ranked.map(({ each }) => ("id" in each ? toNoteHit(each, project, context) : each));
  const notes = entries.filter(({ kind }) => kind === "note").length;
  const unsearched = skipped > 0 ? `; ${pluralize(skipped, "output")} not searched, see pith store list` : "";
  const head = `[${pluralize(notes, "note")} and ${pluralize(entries.length - notes, "run")} match${unsearched}]`;
  return pageListing({ command: ["note", "find", text], head, entries, word: formatHit }, paging, context);
}

/** Lists all notes, or only those that begin with `debt:`. The newest come first. */
export function listNotes(command: "find" | "debt", paging: ListingPaging, context: Context): ListingPage<NoteHit> {
  checkPath(".", "read", context);
  const project = findNotesProject(context.cwd, context.env);
  const notes = readNotes(project, context).filter(({ text }) => command === "find" || DEBT.test(text));
  const entries = notes.map((note) => toNoteHit(note, project, context));
  const [noun, example] = command === "debt" ? ["shortcut", "debt: ..."] : ["note", "..."];
  const head = `[${pluralize(notes.length, noun)}${notes.length === 0 ? `; add one with: pith note add '${example}'` : ""}]`;
  return pageListing<NoteHit>({ command: ["note", command], head, entries, word: formatHit }, paging, context);
}

function toNoteHit(note: SavedNote, project: NotesProject, context: Context): NoteHit {
  const { id, time, text, handles, files } = note;
  const gone = handles.filter((handle) => !entriesFor(context.env, handle).some(isStored));
  const stale = [...changedFiles(note, project, context), ...gone];
  return { kind: "note", id, time, text, handles, files: files.map(({ path }) => path), stale };
}

function formatHit(hit: NoteHit | RunHit): string {
  const day = hit.time.slice(0, 10);
  if (hit.kind === "run") {
    const exit = hit.exit === undefined ? "" : `, exit ${hit.exit}`;
    return `${hit.handle} ${day} (${hit.command}${exit}) line ${hit.line}: ${hit.text}`;
  }
  const stale = hit.stale.length > 0 ? ` [stale: ${hit.stale.join(", ")}]` : "";
  // A run's id expires, and the handles of its output stay.
  const unnamed = hit.handles.filter((handle) => !hit.text.includes(handle)).map((handle) => ` [pith get ${handle}]`);
  return `${hit.id} ${day}${stale} ${hit.text.replaceAll("\n", "\n  ")}${unnamed.join("")}`;
}
