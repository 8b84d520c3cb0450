import type { Extent } from "./extent";

/** Gives each heading what follows it, up to the next heading of its level or above. */
export function extendHeadings(definitions: readonly { level: number; extent: Extent }[], text: string): void {
  const startOfLevel: number[] = [];
  for (const heading of definitions.filter(({ level }) => level > 0).reverse()) {
    const { span, signature } = heading.extent;
    const limit = startOfLevel.slice(0, heading.level + 1).reduce((a, b) => Math.min(a, b), text.length);
    startOfLevel[heading.level] = span[0];
    const rest = text.slice(span[1], limit);
    const body = [limit - rest.trimStart().length, span[1] + rest.trimEnd().length] as const;
    if (body[0] < body[1]) heading.extent = { span: [span[0], body[1]], signature, body };
  }
}
