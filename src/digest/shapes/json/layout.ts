import { estimateTokens } from "../../../text/tokens";
import { dotted, isFields, membersOf, stepAt, type Value } from "../../records/value";
import { cellText, INDENT, NDJSON_MARK } from "./syntax";
import { tableLines } from "./table";

/** Text that follows a name on its line, or that starts on the next. */
interface Layout {
  readonly text: string;
  readonly isBlock?: true;
}

/** Deeper values stay JSON: indentation would cost more than it saves, and each level is laid out three ways. */
const MAX_LEVELS = 12;

/** Every value of the documents, as tables, `name: value` lines or plain JSON, whichever is shortest. */
export function layOut(documents: Value[], mark = NDJSON_MARK): string {
  const [only] = documents;
  if (only === undefined || documents.length > 1) return `${mark}\n${shortest(documents, 0).text}`;
  return typeof only === "string" ? only : shortest(only, 0).text;
}

function shortest(value: Value, level: number): Layout {
  const inline = { text: cellText(value) };
  const members = membersOf(value);
  if (members.length === 0 || level >= MAX_LEVELS) return inline;
  if (!isFields(value) && members.every((member) => typeof member === "string")) return inline;
  const table = tableLines(value)?.join("\n");
  if (table !== undefined && table.length < inline.text.length / 2) return { text: table };
  const lines = members.map((member, index) => {
    const { text, isBlock } = shortest(member, level + 1);
    return `${INDENT.repeat(level)}${dotted([stepAt(value, index)])}:${isBlock ? "\n" : " "}${text}`;
  });
  const layouts: Layout[] = [{ text: lines.join("\n"), isBlock: true }, inline, ...(table ? [{ text: table }] : [])];
  const costs = layouts.map(({ text }) => estimateTokens(text));
  return layouts[costs.indexOf(Math.min(...costs))] ?? inline;
}
