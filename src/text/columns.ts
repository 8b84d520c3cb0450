/** Rows as aligned lines. The first `textColumns` are flush left, and the rest, being figures, flush right. */
export function columns(rows: readonly (readonly string[])[], textColumns = Number.POSITIVE_INFINITY): string[] {
  const widths = rows[0]?.map((_, index) => Math.max(...rows.map((row) => row[index]?.length ?? 0))) ?? [];
  const pad = (cell: string, index: number) => cell[index < textColumns ? "padEnd" : "padStart"](widths[index] ?? 0);
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

export function asLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}
