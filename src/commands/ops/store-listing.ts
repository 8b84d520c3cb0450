// Gathers what `pith store list` and `pith store verify` report.

import { isDamaged, isStored, openCopy } from "../../store/artifacts";
import { allEntries } from "../../store/catalog";
import { listStoredItems, type StoredItem, totalDiskBytes } from "../../store/items";
import { readLedger } from "../../store/ledger-reader";
import type { Store } from "../../store/location";
import { isStoredOrPinned } from "../../store/pins";
import { type RunState, readRun, runFolder } from "../../store/runs";
import { attempt } from "../../text/errors";
import { sumBy } from "../../text/lists";

interface Listed {
  /** What `pith get` takes. */
  readonly id: string;
  readonly command?: string;
  readonly lastUsed: string;
  readonly diskBytes: number;
}

export interface ListedArtifact extends Listed {
  readonly kind: "artifact";
  /** Before compression. Absent if the artifact cannot be read. */
  readonly bytes?: number;
  readonly pinned: boolean;
}

export interface ListedRun extends Listed {
  readonly kind: "run";
  readonly state: RunState;
  readonly exit?: number;
  /** What background jobs wrote after the command ended. */
  readonly lateBytes: number;
}

export interface ListResult {
  readonly items: readonly (ListedArtifact | ListedRun)[];
  readonly offset: number;
  readonly total: number;
  readonly diskBytes: number;
  /** The offset of the next page, if there is one. */
  readonly next?: number;
}

export interface VerifyResult {
  readonly checked: number;
  /** `missing` is a pinned artifact whose files are gone. */
  readonly damaged: readonly { readonly handle: string; readonly fault: "corrupt" | "missing" }[];
}

/** One page of artifacts and runs, the most recently used first. */
export function listHoldings(stores: readonly Store[], offset: number, limit: number): ListResult {
  const holdings = stores.flatMap(listStoredItems).sort((a, b) => b.lastUse - a.lastUse);
  const page = holdings.slice(offset, offset + limit);
  const commands = findCommands(stores, page);
  const items = page.map((holding) => (holding.entry ? listedArtifact(holding, commands) : listedRun(holding)));
  const next = offset + limit < holdings.length ? offset + limit : undefined;
  return { items, offset, total: holdings.length, diskBytes: totalDiskBytes(holdings), next };
}

export function verifyArtifacts(stores: readonly Store[]): VerifyResult {
  const entries = stores.flatMap(allEntries).filter(isStoredOrPinned);
  const damaged = entries
    .filter((entry) => !isStored(entry) || isDamaged(entry))
    .map((entry) => ({ handle: entry.handle, fault: isStored(entry) ? ("corrupt" as const) : ("missing" as const) }));
  return { checked: entries.length, damaged };
}

function listedArtifact(holding: StoredItem, commands: ReadonlyMap<string, string>): ListedArtifact {
  const [file] = holding.files;
  const copy = file && attempt(() => openCopy(file.path));
  copy?.close();
  const command = commands.get(holding.id);
  return { kind: "artifact", ...listed(holding), command, bytes: copy?.size, pinned: holding.pinned };
}

function listedRun(holding: StoredItem): ListedRun {
  const { label, state, exit } = readRun(runFolder(holding.store, holding.id));
  const lateBytes = sumBy(holding.files, ({ path, stats }) => (path.endsWith(".late") ? stats.size : 0));
  return { kind: "run", ...listed(holding), command: label, state, exit, lateBytes };
}

function listed({ id, lastUse, diskBytes }: StoredItem): Listed {
  return { id, lastUsed: new Date(lastUse).toISOString(), diskBytes };
}

/** The latest command to have printed each artifact. The ledger is read only as far back as that takes. */
function findCommands(stores: readonly Store[], holdings: readonly StoredItem[]): Map<string, string> {
  const commands = new Map<string, string>();
  for (const store of stores) {
    const wanted = new Set(holdings.filter((held) => held.entry && held.store === store).map(({ id }) => id));
    for (const line of readLedger(store)) {
      if (wanted.size === 0) break;
      if (line.kind !== "run" && line.kind !== "digest") continue;
      for (const handle of line.handles) if (wanted.delete(handle)) commands.set(handle, line.command);
    }
  }
  return commands;
}
