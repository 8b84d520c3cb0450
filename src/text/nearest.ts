// Finds what a wrong name most likely meant, for errors that end in "did you mean".

import { distance } from "fastest-levenshtein";

/** The known names that a wrong one most likely meant, best first. */
export function nearestNames(wrong: string, known: readonly string[], limit = 3): string[] {
  const tolerance = Math.max(2, wrong.length / 3);
  return known
    .map((name) => ({
      name,
      edits: wrong && name.startsWith(wrong) ? 1 : distance(wrong.toLowerCase(), name.toLowerCase()),
    }))
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits)
    .slice(0, limit)
    .map(({ name }) => name);
}

/** The end of an error about a wrong name: the nearest names, or else all of them. */
export function suggestNames(wrong: string, known: readonly string[]): string {
  const near = nearestNames(wrong, known);
  return near.length > 0 ? `did you mean ${near.join(" or ")}?` : `choose from ${known.join(", ")}`;
}
