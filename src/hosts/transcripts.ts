import { statSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../system/private-files";
import { attempt } from "../text/errors";

/**
 * When the newest of some files was made, with one pattern for each name on the way to them.
 * Not when it was changed: a transcript goes on changing long after its session's hook has fired.
 */
export function latestBegun(path: string, [pattern, ...deeper]: readonly RegExp[]): number | undefined {
  if (!pattern) return attempt(() => statSync(path).birthtimeMs);
  const names = (attempt(() => namesIn(path)) ?? []).filter((name) => pattern.test(name));
  return names.reduce((latest, name) => Math.max(latest, latestBegun(join(path, name), deeper) ?? 0), 0) || undefined;
}
