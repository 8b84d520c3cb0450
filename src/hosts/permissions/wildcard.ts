// Matches the wildcards and globs of permission rules. It makes no RegExp of a pattern, since one such as `*a*a*a*b`
// could then take minutes, and the guard runs before every command.

/** Whether all of `text` fits `pattern`, in which `*` is any text. With `anyOne`, `?` is any one character. */
export function matchesWildcard(pattern: string, text: string, { anyOne = false } = {}): boolean {
  return fits([...pattern], [...text], "*", (wanted, found) => wanted === found || (anyOne && wanted === "?"));
}

/** Whether a path fits a glob. `*`, `?` and `[a-z]` stay within one name, and `**` is any number of names. */
export function matchesGlob(glob: string, path: string): boolean {
  const splitPath = (text: string) => text.split("/").filter(Boolean);
  return fits(splitPath(glob), splitPath(path), "**", (wanted, name) =>
    fits(wanted.match(/\\.|\[[^\]]{1,256}\]|./gsu) ?? [], [...name], "*", fitsCharacter),
  );
}

/** Makes a glob that fits only this path. */
export const escapeGlob = (path: string): string => path.replace(/[\\*?[]/g, "\\$&");

/** `wanted` is one item of a glob: `?`, a class such as `[!a-z]`, or a character that may be escaped. */
function fitsCharacter(wanted: string, found: string): boolean {
  if (!/^\[./su.test(wanted)) return wanted === "?" || wanted.replace(/^\\(?=.)/su, "") === found;
  const isNegated = /^\[[!^]/.test(wanted);
  const ranges = [...wanted.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return isNegated !== ranges.some(([, first = "", last = first]) => first <= found && found <= last);
}

/**
 * Whether a list of items fits a pattern, in which `star` stands for any run of items. After a mismatch, the latest
 * star takes one more item and matching resumes behind it. No earlier star is retried, which keeps it quick.
 */
function fits(
  pattern: readonly string[],
  items: readonly string[],
  star: string,
  fitsOne: (wanted: string, found: string) => boolean,
): boolean {
  let patternAt = 0;
  let itemAt = 0;
  let afterStar: { patternAt: number; itemAt: number } | undefined;
  while (itemAt < items.length) {
    const wanted = pattern[patternAt];
    if (wanted === star) {
      patternAt++;
      afterStar = { patternAt, itemAt };
    } else if (wanted !== undefined && fitsOne(wanted, items[itemAt] ?? "")) {
      patternAt++;
      itemAt++;
    } else if (afterStar) {
      afterStar.itemAt++;
      ({ patternAt, itemAt } = afterStar);
    } else return false;
  }
  return pattern.slice(patternAt).every((rest) => rest === star);
}
