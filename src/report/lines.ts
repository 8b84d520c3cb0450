import type { LedgerLine } from "../store/ledger";
import { readLedger } from "../store/ledger-reader";
import type { Store } from "../store/location";
import { repositoryRoot } from "../system/paths";
import { compareText } from "../text/lists";
import { memoize } from "../text/memoize";

/** The ledgers of these stores, oldest line first. A folder inside a repository counts as that repository. */
export function ledgerLines(stores: readonly Store[]): LedgerLine[] {
  const rootOf = memoize(repositoryRoot);
  return stores
    .flatMap((store) => [...readLedger(store)].reverse())
    .map((line) => ({ ...line, project: rootOf(line.project) }))
    .sort((a, b) => compareText(a.time, b.time));
}
