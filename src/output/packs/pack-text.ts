// Words the answers of `pith pack list`, `new`, `trust` and `sign`.

import { alignColumns, joinLines, pluralize } from "../../text/words";
import type { PackNewResult } from "./create";
import type { ListedPack, PackSignResult } from "./manage";
import type { TrustChange } from "./trust";

export function formatPackList({ packs }: { readonly packs: readonly ListedPack[] }): string {
  const rows = packs.map(({ name, shape = "-", source, state, path = "" }) => [name, shape, source, state, path]);
  return joinLines([
    ...alignColumns([["name", "shape", "source", "state", "file"], ...rows]),
    ...packs.flatMap(({ name, signer }) => (signer ? `${name} is signed by ${signer}` : [])),
    ...packs.flatMap(({ problem }) => problem ?? []),
  ]);
}

export function formatNewPack({ name, shape, path, fixture, masked }: PackNewResult): string {
  return joinLines([
    `wrote ${path}, for the shape ${shape}`,
    `wrote the fixture ${fixture}, with ${pluralize(masked, "credential")} masked; read it before you share it`,
    `The patterns and the facts are guesses. Correct them, and check with: pith pack test ${name} --show`,
  ]);
}

export function formatTrustChanges({ changes }: { readonly changes: readonly TrustChange[] }): string {
  return joinLines(
    changes.map(({ subject, outcome, sha256, remark }) => {
      if (outcome === "refused") return `refused: ${remark ?? subject}`;
      return `${outcome}: ${subject}${sha256 ? ` (sha256 ${sha256.slice(0, 12)})` : ""}${remark ? `; ${remark}` : ""}`;
    }),
  );
}

export function formatSigning({ key, newKeyFile, signatures }: PackSignResult): string {
  return joinLines([
    ...(newKeyFile ? [`made your private key, ${newKeyFile}`] : []),
    ...signatures.map((path) => `wrote ${path}`),
    `Others accept what you sign with: pith pack trust --key ${key}`,
  ]);
}
