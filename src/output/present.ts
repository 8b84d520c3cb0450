// Decides for each stream between its view and its own bytes, and gives that to the caller.

import type { DigestRequest } from "../digest/digest";
import type { Licence } from "../digest/noise";
import type { View } from "../digest/render";
import { SMALL_BYTES } from "../digest/small";
import type { ParsingReader } from "../hosts/calling-host";
import type { Settings } from "../system/settings";
import { readBytes } from "../text/bytes";
import { stripEscapes } from "../text/escapes";
import { sumBy } from "../text/lists";
import type { Intent } from "./intent";
import type { PackSet } from "./packs/pack-set";
import type { Spool } from "./spool";

/** Why output reached the caller unchanged. */
export type PassReason = "small" | "asked-for" | "not-noise" | "no-saving" | "off" | "excluded" | "no-store" | "fault";

/** What became of one stream. */
export interface Shown {
  /** The size of the stream itself. */
  readonly bytes: number;
  /** Why it passed whole. Absent for a view. */
  readonly passed?: PassReason;
  /** Present whenever the stream was stored. */
  readonly handle?: string;
  /** The shapes that made the view. */
  readonly shapes?: readonly string[];
  readonly lines?: View["lines"];
}

export interface Presentation extends Omit<DigestRequest, "printsFiles" | "askedFor" | "packs" | "licence"> {
  readonly packs: Pick<PackSet, "digest">;
  readonly intent: Intent;
  readonly settings: Settings;
  /** Remarks for the head of a view. */
  readonly notes: readonly string[];
  readonly reader?: ParsingReader;
}

export const MAX_CHARACTER_BYTES = 4;

/** A stream that has ended, and of which nothing is yet decided. */
export type Held = Pick<Spool, "size" | "passedOn" | "source" | "commit" | "notes"> & Partial<Pick<Spool, "linesTold">>;

type Decision = Omit<Shown, "bytes"> & { readonly text?: string };

/** Gives each ended stream, or its view, to its sink. Any fault on the way means raw output. */
export function present(spools: readonly Spool[], presentation: Presentation): Shown[] {
  for (const spool of spools) spool.end();
  const held = spools.filter((spool) => !spool.isRaw);
  let decisions: readonly Decision[] = [];
  try {
    decisions = decide(held, presentation);
  } catch {
    decisions = held.map(() => ({ passed: "fault" }));
  }
  return spools.map((spool) => {
    const { text, ...shown } = decisions[held.indexOf(spool)] ?? { passed: presentation.intent.bypass ?? "no-store" };
    if (text === undefined) spool.passOn();
    else spool.say(text);
    return { bytes: spool.size, ...shown };
  });
}

export function decide(
  spools: readonly Held[],
  { intent, settings, notes, packs, reader, ...request }: Presentation,
): Decision[] {
  const size = sumBy(spools, (spool) => spool.size);
  if (size <= SMALL_BYTES) return spools.map(() => ({ passed: "small" }));
  const licence = reader && licenceFor(reader, size, request.failed);
  const isAsked = intent.isAskedFor || (reader !== undefined && intent.askedShapes.length > 0);
  const hostShowsAll = () => isWithin(spools, size, settings.askedLimit);
  if (isAsked && (licence === "noise" || hostShowsAll())) return spools.map(() => ({ passed: "asked-for" }));
  const askedFor = intent.askedShapes.length > 0 && hostShowsAll() ? intent.askedShapes : [];
  const inputs = spools.map((spool) => ({
    source: spool.source(),
    address: () => spool.commit(),
    passedOn: spool.passedOn,
    linesTold: spool.linesTold,
    notes: [...spool.notes(), ...notes],
  }));
  return packs
    .digest(inputs, { ...request, licence, askedFor, printsFiles: intent.printsFiles })
    .map((outcome, index) => ("passed" in outcome ? outcome : { ...outcome, handle: spools[index]?.commit() }));
}

/** A flood that failed is meant for the model, even where a script could take it whole. */
function licenceFor({ shownBytes, givenBytes }: ParsingReader, size: number, failed = false): Licence | undefined {
  if (size > givenBytes) return undefined;
  return failed && size > shownBytes ? "all-but-data" : "noise";
}

function isWithin(spools: readonly Held[], size: number, characters: number): boolean {
  if (size <= characters || size > characters * MAX_CHARACTER_BYTES) return size <= characters;
  return sumBy(spools, (spool) => stripEscapes(`${readBytes(spool.source())}`).length) <= characters;
}
