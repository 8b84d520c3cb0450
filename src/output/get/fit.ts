import { putBytes } from "../../store/artifact-writer";
import { addMark, findEntry } from "../../store/catalog";
import type { Store } from "../../store/location";
import { bufferSource } from "../../text/bytes";
import { attempt } from "../../text/errors";
import { ALL_LINES } from "../../text/ranges";
import { fitsBudget } from "./budget";
import type { Retrieved } from "./page";
import { type OutputPaging, readPage } from "./read";
import { countLines } from "./select";

/** A computed answer as it is, or if it is too long, stored and paged by its own handle. A purge of any of `sources` takes it too. */
export function fitAnswer(
  text: string,
  store: Store | undefined,
  paging: OutputPaging,
  sources: readonly string[] = [],
): Retrieved {
  if (fitsBudget(text, paging.budget)) return { text };
  const bytes = Buffer.from(text);
  const handle = store && attempt(() => putAnswer(store, bytes, sources));
  const source = bufferSource(bytes);
  const reading = { ...paging, ranges: ALL_LINES, column: 1, lines: countLines(source) };
  const page = readPage({ handle: handle ?? "", source }, reading);
  if (handle || !page.next) return page;
  return {
    text: page.text.replace(/next: [^\n]*\n$/, "the rest could not be stored, and a larger --budget shows it]\n"),
  };
}

function putAnswer(store: Store, bytes: Buffer, sources: readonly string[]): string {
  const handle = putBytes(store, bytes);
  const entry = findEntry(store, handle);
  // A run's stderr goes by the run's id.
  if (entry) for (const source of sources) addMark(store, entry.hash, `from-${source.replace(/\..*/, "")}`);
  return handle;
}
