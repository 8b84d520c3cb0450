/** Whether all of `text` fits `pattern`, in which `*` is any text. With `anyOne`, `?` is any one character. */
export function matchesWildcard(pattern: string, text: string, { anyOne = false } = {}): boolean {
  return fits([...pattern], [...text], "*", (wanted, found) => wanted === found || (anyOne && wanted === "?"));
}

/** Whether a path fits a glob. `*`, `?` and `[a-z]` stay within one name, and `**` is any number of names. */
export function matchesGlob(glob: string, path: string): boolean {
  const namesOf = (text: string) => text.split("/").filter(Boolean);
  return fits(namesOf(glob), namesOf(path), "**", (wanted, name) =>
    fits(wanted.match(/\\.|\[[^\]]{1,256}\]|./gsu) ?? [], [...name], "*", fitsCharacter),
  );
}

/** A glob that fits this path alone. */
export const escapeGlob = (path: string): string => path.replace(/[\\*?[]/g, "\\$&");

function fitsCharacter(wanted: string, found: string): boolean {
  if (!/^\[./su.test(wanted)) return wanted === "?" || wanted.replace(/^\\(?=.)/su, "") === found;
  const isNegated = /^\[[!^]/.test(wanted);
  const ranges = [...wanted.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return isNegated !== ranges.some(([, first = "", last = first]) => first <= found && found <= last);
}

/** Only the latest star is ever retried, so that no pattern takes long, as one turned into a RegExp can. */
function fits(
  pattern: readonly string[],
  items: readonly string[],
  star: string,
  fitsOne: (wanted: string, found: string) => boolean,
): boolean {
  let [at, index] = [0, 0];
  let retry: { at: number; index: number } | undefined;
  while (index < items.length) {
    const wanted = pattern[at];
    if (wanted === star) retry = { at: ++at, index };
    else if (wanted !== undefined && fitsOne(wanted, items[index] ?? "")) [at, index] = [at + 1, index + 1];
    else if (retry) [at, index] = [retry.at, ++retry.index];
    else return false;
  }
  return pattern.slice(at).every((rest) => rest === star);
}
