// Anchors: the short numbers by which an edit names a text that pith showed. Each showing is also noted as a reading,
// with who saw which lines, so that a later edit can be checked against it.

import { listSessionIds } from "../../../hosts/calling-host";
import { type AnchorSnapshot, noteReading, saveAnchorSnapshot } from "../../../store/anchors";
import type { Context } from "../../../system/context";
import { sha256 } from "../../../text/hash";
import type { LineRange } from "../../../text/ranges";
import { HUGE_BYTES } from "../../source";

type Reader = Pick<Context, "env" | "connection">;

const MOST_CHARACTERS = 4 * HUGE_BYTES;

/** Stores a file's text and returns its anchor. There is none for a huge file, or without a store. */
export function saveAnchor(source: AnchorSnapshot, { env }: Reader): string | undefined {
  return source.text.length > MOST_CHARACTERS ? undefined : saveAnchorSnapshot(env, source);
}

/**
 * Notes that the caller was shown these lines or, with the text `before`, wrote them. Returns the anchor.
 * `edits` are the fingerprints of the edits that led to it.
 */
export function noteSeen(
  source: AnchorSnapshot,
  lines: readonly LineRange[],
  context: Reader,
  { before, edits }: { before?: string; edits?: readonly string[] } = {},
) {
  const anchor = saveAnchor(source, context);
  const editOf = before === undefined ? undefined : saveAnchor({ path: source.path, text: before }, context);
  if (anchor) noteReading(context.env, source.path, { anchor, reader: identifyReader(context), lines, editOf, edits });
  return anchor;
}

/** Returns a short name for the agent that is calling, or an empty one where nothing tells. */
export function identifyReader({ env, connection = "" }: Reader): string {
  const session = listSessionIds(env).join("") || connection;
  return session && sha256(session).slice(0, 8);
}
