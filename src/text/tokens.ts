const PIECES = / ?[A-Z]?[a-z]{1,7}| ?[A-Z]{1,3}|\d{1,3}|\s+| ?[!-/:-@[-`{-~]{1,2}|./gs;

/** About how many o200k_base tokens a text takes. */
export function estimateTokens(text: string): number {
  return text.match(PIECES)?.length ?? 0;
}
