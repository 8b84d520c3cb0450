import type { Form } from "./form";
import { Scanner } from "./scanner";

const COMMON_IN_FORMS = 8;
const ALARMS = "error err fail failed failure fatal panic exception traceback warn warning denied cannot".split(" ");

/** With no word in its vocabulary, this scanner reports them all. */
export const everyWord = new Scanner(new Set());

/** The hashes of words that must never be taken for a variable, however rare they are. */
export function alarmWords(): Set<number> {
  const spellings = ALARMS.flatMap((word) => [word, word.toUpperCase(), word.replace(/./, (c) => c.toUpperCase())]);
  everyWord.scan(Buffer.from(`${spellings.join(" ")}\n`), 0);
  return new Set(everyWord.hashes.subarray(0, everyWord.variables));
}

/** The hashes of words that many forms share. The other words are names and ids, which made the forms so many. */
export function commonWords(forms: Iterable<Form>): Set<number> {
  const counts = new Map<number, number>();
  for (const form of forms) {
    const { hashes, variables } = form.rescan(everyWord);
    for (const word of hashes.subarray(0, variables)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return new Set([...counts].filter(([, count]) => count >= COMMON_IN_FORMS).map(([word]) => word));
}
