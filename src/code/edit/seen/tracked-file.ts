// A file that a request edits: its text now, what pith has shown or written of it before, and the parses that its
// edits share. An edit was written from one of those earlier texts, so they tell which place it means.

import { loadAnchorSnapshot, loadReadings } from "../../../store/anchors";
import type { Context } from "../../../system/context";
import type { PithError } from "../../../text/errors";
import { memoize } from "../../../text/memoize";
import type { LineRange } from "../../../text/ranges";
import { detectLanguage } from "../../parse/languages";
import { findLiterals } from "../../parse/literals";
import type { ParsedFile } from "../../parse/symbol";
import { parseOpenFile, toShownPath } from "../../read/open-file";
import type { Source } from "../../source";
import { matchLineEndings } from "../lines";
import type { ScannedFile } from "../locate/match-text";
import { refuseWithLines } from "../receipt";
import { type EditStep, fingerprintEdit } from "../request";
import { identifyReader } from "./anchors";
import type { LineMapper } from "./line-map";

/**
 * One time that pith showed some lines of a file, or wrote them. Its texts load on demand, and are empty once expired.
 */
export interface PastReading {
  /** The lines that were shown or written. */
  readonly lines: readonly LineRange[];
  /** It was made for the agent that is calling now. */
  readonly isOwn: boolean;
  /** The fingerprints of the edits that wrote the lines, or that were refused with them. */
  readonly edits: readonly string[];
  text(): string;
  /** The text that an edit replaced. Absent if the lines were only shown. */
  readonly textBefore?: () => string;
}

/** Gives a file's readings, oldest first. `path` is absolute. */
export type ReadingsLoader = (path: string) => readonly PastReading[];

/**
 * Makes a loader for one request, which keeps each file's readings as it first found them. Later readings come from
 * the request's own refusals, or from edits that overtook it, and its author has seen neither.
 */
export function freezeReadings(context: Context): ReadingsLoader {
  return memoize((path) => loadFileReadings(path, context));
}

function loadFileReadings(path: string, context: Context): PastReading[] {
  const loadText = memoize((anchor) => loadAnchorSnapshot(context.env, anchor)?.text ?? "");
  const caller = identifyReader(context);
  return loadReadings(context.env, path).map(({ anchor, reader, lines, editOf, edits = [] }) => ({
    lines,
    edits,
    isOwn: reader === caller,
    text: () => loadText(anchor),
    textBefore: editOf ? () => loadText(editOf) : undefined,
  }));
}

/** Whether a reading showed or wrote any of these lines. */
export function coversAny({ lines }: PastReading, { first, last }: LineRange): boolean {
  return lines.some((each) => each.first <= last && first <= each.last);
}

export class TrackedFile {
  /** The source's text with a final newline, so that the last line is like any other. */
  readonly text: string;
  /** Parses any text of this file, once. It throws a `PithError` if pith has no grammar for it. */
  readonly parse: (text: string) => Promise<ParsedFile>;
  #scanned: ScannedFile | undefined;
  #latestReadings: readonly PastReading[] | undefined;

  constructor(
    readonly source: Source,
    readonly context: Context,
    private readonly loadReadings: ReadingsLoader,
    readonly mapLines: LineMapper,
  ) {
    const { path, text } = source;
    this.text = text === "" || text.endsWith("\n") ? text : text + matchLineEndings(text, [0, 0], "\n");
    this.parse = memoize(
      async (each) => (await parseOpenFile({ name: toShownPath(path, context), text: each })).parsed,
    );
  }

  /**
   * The lists of readings to consult, in turn: the caller's own and then everyone's, since an agent may have read by
   * another route. Each is oldest first.
   */
  get histories(): (readonly PastReading[])[] {
    const all = this.loadReadings(this.source.path);
    const own = all.filter(({ isOwn }) => isOwn);
    return own.length > 0 && own.length < all.length ? [own, all] : [all];
  }

  /** The text when pith last showed the file to the caller or wrote it. Undefined if it has not changed since. */
  get earlierText(): string | undefined {
    const text = this.histories[0]?.at(-1)?.text();
    return text === this.source.text ? undefined : text;
  }

  /** The text with its language, strings and comments, which a loose match needs. */
  async scan(): Promise<ScannedFile> {
    const { text, source } = this;
    this.#scanned ??= {
      text,
      language: detectLanguage(source.path, text),
      literals: await findLiterals(source.path, text),
    };
    return this.#scanned;
  }

  /** Whether this very edit has been applied to the file before, by any caller, and has not just been undone. */
  wasApplied(step: EditStep): boolean {
    // Not the request's frozen readings: an edit that has overtaken this request may be the same edit.
    this.#latestReadings ??= loadFileReadings(this.source.path, this.context);
    const sent = fingerprintEdit(step);
    const last = this.#latestReadings.findLast(({ edits, textBefore }) => textBefore && edits.includes(sent));
    return last !== undefined && last.textBefore?.() !== this.source.text;
  }

  /** An error to throw, which shows these places as they are now. */
  refuse(places: readonly LineRange[], cause: string): PithError {
    return refuseWithLines(this.source, places, cause, this.context);
  }
}
