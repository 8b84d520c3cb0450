import { sumBy } from "../../text/lists";
import { formatCount, joinLines, pluralize } from "../../text/words";
import { money, printable, signed, table } from "../text";
import type { WhatIf } from "./what-if";

const NAMED_FILES = 3;
export const SCHEMAS_NOTE =
  "schemas is not replayed: it needs the tools' schemas as they were sent, which transcripts lack.";

const percent = (share: number) => `${Number((share * 100).toFixed(1)).toFixed(1)}%`;

export function whatIfText(replay: WhatIf): string {
  const { transcripts, requests, compactions, sources, savings, models } = replay;
  const allSent = sumBy(sources, ({ sentTokens }) => sentTokens) || 1;
  return [
    [
      `A replay of ${pluralize(requests, "request")} in ${pluralize(transcripts, "transcript")}, with ${pluralize(compactions, "compaction")}`,
    ],
    table(
      ["where the tokens went", "once", "sent", "share"],
      sources.map(({ name, tokens, sentTokens }) => [
        name,
        formatCount(tokens),
        formatCount(sentTokens),
        percent(sentTokens / allSent),
      ]),
    ),
    table(
      ["would have saved", "tokens", "of the bill", "dollars"],
      savings.map(({ policies, tokens, share, dollars }) => [policies, signed(tokens), percent(share), money(dollars)]),
    ),
    table(
      ["model", "requests", "input", "cache read", "cache write", "output", "at list price"],
      models.map(({ model, requests, input, cacheRead, cacheWrite, output, dollars }) => [
        model,
        ...[requests, input, cacheRead, cacheWrite, output].map(formatCount),
        money(dollars),
      ]),
    ),
    [
      "Savings are estimates, and upper bounds: a replay assumes that the model would have acted the same.",
      SCHEMAS_NOTE,
      ...notesOn(replay),
    ],
  ]
    .map((lines) => joinLines(lines.map(printable)))
    .join("\n");
}

function notesOn({ models, skippedLines, skippedFiles }: WhatIf): string[] {
  const bound = models.filter(({ bindsReasoning }) => bindsReasoning).map(({ model }) => model);
  const unpriced = models.filter(({ dollars }) => dollars === undefined).map(({ model }) => model);
  const files = [...skippedFiles.slice(0, NAMED_FILES), ...(skippedFiles.length > NAMED_FILES ? ["…"] : [])];
  return [
    bound.length > 0 && boundNote(bound),
    unpriced.length > 0 && `No price is known for ${unpriced.join(", ")}, so savings are not given in dollars.`,
    skippedLines > 0 && `Skipped ${pluralize(skippedLines, "damaged line")}.`,
    files.length > 0 && `Skipped ${pluralize(skippedFiles.length, "file")} with no conversation: ${files.join(", ")}`,
  ].filter((note) => note !== false);
}

export const boundNote = (models: readonly string[]) =>
  `On ${models.join(", ")}, the proxy does not evict, so the figure for evict is not to be had, and digest and images are off unless named.`;
