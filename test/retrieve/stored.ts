import { expect } from "vitest";
import { putBytes } from "../../src/store/artifact-writer";
import { writableStore } from "../../src/store/location";
import { sandbox } from "../support/sandbox";
import { exactTokens } from "../support/tokens";

export const TOKEN = ["ghp", "Zx81Qw47Er52Ty93Ui06Op18As74Df29Gh35"].join("_");
export const MASK = "[redacted github-token]";

export const linesOf = (count, line = (n) => `line ${n}`) =>
  Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");

/** A sandbox whose store holds `content`. */
export function stored(content) {
  const box = sandbox();
  const put = (bytes) => putBytes(writableStore(box.env), Buffer.from(bytes));
  const handle = put(content);
  const get = (...args) => box.pith(["get", handle, ...args]);

  /** Every page without its footer, by pasting each footer's command into a shell. */
  function pages(args, budget = 2500) {
    const bodies = [];
    for (let page = get(...args); ; ) {
      expect([page.status, page.stderr]).toEqual([0, ""]);
      expect(page.stdout.length).toBeLessThanOrEqual(budget * 3.8);
      expect(exactTokens(page.stdout)).toBeLessThanOrEqual(budget);
      const footer = /(?<=\n)\[[^\n]*?; next: (pith get [^\n]*)\]\n$/.exec(page.stdout);
      bodies.push(page.stdout.slice(0, footer?.index));
      if (!footer) return bodies;
      page = box.sh(footer[1]);
    }
  }
  return { ...box, handle, put, get, pages };
}

export function expectError({ status, stdout, stderr }, expectedStatus, cause) {
  expect(stderr).toMatch(/^pith: [^\n]+\n$/);
  expect(stderr).toContain(cause);
  expect([status, stdout]).toEqual([expectedStatus, ""]);
}
