import type { Caller } from "../../system/context";
import { attempt } from "../../text/errors";
import { memoize } from "../../text/memoize";
import { redact } from "../../text/redact";
import { parseFile } from "../parse/parse";
import type { CodeSymbol } from "../parse/symbol";
import { readSource, whySkipped } from "../source";

export type Sources = ReturnType<typeof sourcesFor>;

/** The files of one search, each read and parsed at most once. One that cannot be read is empty. */
export function sourcesFor(caller: Caller) {
  const text = memoize((file) => attempt(() => readSource(file, caller).text) ?? "");
  const symbols = memoize(async (file): Promise<readonly CodeSymbol[]> => {
    if (whySkipped(Buffer.from(text(file)), file)) return [];
    return (await parseFile(file, text(file)))?.symbols ?? [];
  });
  // The whole file is masked, since one line alone cannot tell that it is part of a key.
  const maskedLines = memoize((file) => (text(file) ? redact(text(file)).split("\n") : []));
  return { text, symbols, maskedLines };
}
