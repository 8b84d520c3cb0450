import type { Line } from "../../stream";
import { isBlank, type TestSection } from "./sections";

/** What happened between the start of each test and its result. */
export interface Running {
  /** What each failed test printed. */
  readonly printedBy: Map<TestSection, Line[]>;
  /** What the other tests printed. */
  readonly printed: Line[];
  readonly unfinished: readonly TestSection[];
}

export function followTests(sections: readonly TestSection[]): Running {
  const printedBy = new Map<TestSection, Line[]>();
  const printed: Line[][] = [];
  const open = new Map<string, TestSection[]>();
  let latest = "";
  for (const section of sections) {
    const { role, groups } = section;
    // A result with no name is that of the test that began last.
    const name = groups.name ?? latest;
    if (role === "start") {
      latest = name;
      if (!open.get(name)?.push(section)) open.set(name, [section]);
    } else if (role === "passed" || role === "failed" || role === "failure") {
      const lines = open.get(name)?.flatMap(({ body }) => body) ?? [];
      if (role === "passed" || !groups.name) printed.push(lines);
      else if (lines.length > 0) printedBy.set(section, lines);
      open.delete(name);
    }
  }
  // Where a runner has no word for a pass, a test is over once anything else begins.
  const isOver = (start: TestSection) => !start.pack.lines.passed && start !== sections.at(-1);
  const unfinished = [...open.values()].flatMap((starts) => starts.filter((start) => !isOver(start)).slice(0, 1));
  for (const starts of open.values()) printed.push(starts.flatMap(({ body }) => body));
  return { printedBy, printed: printed.flat().filter((line) => !isBlank(line)), unfinished };
}
