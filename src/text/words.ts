// Words numbers, sizes and tables for people, and quotes words for a shell.

/** Writes 20001 as `20,001`. `toLocaleString` would load the locale tables, which costs more than a whole digest. */
export function formatCount(count: number): string {
  return count < 1000 ? `${count}` : `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Writes a count with its noun: `1 file`, `2 files`. */
export function pluralize(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? pluralize(bytes, "byte") : `${Number((bytes / 1024 ** power).toFixed(1))} ${"KMG"[power - 1]}B`;
}

export const SHELLS = new Set(["sh", "bash", "dash", "zsh", "ksh", "ash"]);
export const ASSIGNMENT = /^[A-Za-z_]\w*=/;

/** One word for a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Rows as aligned lines. The first `textColumns` are flush left, and the rest, being figures, flush right. */
export function alignColumns(rows: readonly (readonly string[])[], textColumns = Number.POSITIVE_INFINITY): string[] {
  const widths = rows[0]?.map((_, index) => Math.max(...rows.map((row) => row[index]?.length ?? 0))) ?? [];
  const pad = (cell: string, index: number) => cell[index < textColumns ? "padEnd" : "padStart"](widths[index] ?? 0);
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

/** Joins lines, with a line break after each. */
export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}
