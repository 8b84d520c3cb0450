import type { Context } from "../../system/context";
import { clip } from "../../text/clip";
import { groupBy } from "../../text/lists";
import { redact } from "../../text/redact";
import { type ListingPage, pageOf } from "../page";
import { qualifiedName } from "../parse/symbol";
import { unsearchedNote } from "../scope";
import { calleesOf, keyOf } from "./references";
import { projectOf } from "./references/project";
import { tally } from "./refs";
import type { GraphRequest } from "./request";
import { subjectOf } from "./subject";

const SIGNATURE_WIDTH = 300;

export interface Called {
  readonly file: string;
  readonly name: string;
  readonly firstLine: number;
  readonly lastLine: number;
  readonly signature: string;
  /** The target that calls it, and the lines of the calls there. */
  readonly caller: string;
  readonly lines: readonly number[];
  readonly isByNameAlone: boolean;
}

export interface CalleesResult extends ListingPage<Called> {
  readonly kind: "callees";
}

export async function callees({ target, ...paging }: GraphRequest, context: Context): Promise<CalleesResult> {
  const { index, definitions, shown, targetOf, title } = await subjectOf("callees", target, context);
  const entries: Called[] = [];
  for (const overloads of groupBy(definitions, keyOf).values()) {
    const found = await calleesOf(index, ...overloads);
    for (const { file, symbol, lines, isByNameAlone } of found.toSorted(
      (a, b) => +a.isByNameAlone - +b.isByNameAlone,
    )) {
      const written = redact(
        projectOf(index)
          .text(file)
          .slice(...symbol.signature),
      );
      const signature = clip(written.replace(/\s+/g, " ").trim(), SIGNATURE_WIDTH);
      const place = {
        file: shown(file),
        name: qualifiedName(symbol),
        firstLine: symbol.firstLine,
        lastLine: symbol.lastLine,
      };
      entries.push({ ...place, signature, caller: targetOf(overloads[0]), lines, isByNameAlone });
    }
  }
  const head = `${title}: ${tally(entries, "callee")}${unsearchedNote({ index, shown })}`;
  const headingOf = ({ caller }: Called) => (caller === title ? "" : `from ${caller}:`);
  return {
    kind: "callees",
    ...pageOf({ command: ["graph", "callees", target], head, entries, word, headingOf }, paging, context),
  };
}

function word({ file, name, firstLine, lastLine, signature, lines, isByNameAlone }: Called): string {
  return `${lines.join(",")}${isByNameAlone ? " (by name)" : ""}: ${file}#${name} ${firstLine}-${lastLine} ${signature}`;
}
