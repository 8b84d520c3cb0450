import { sumBy } from "../../text/lists";
import { pluralize } from "../../text/words";
import { boundNote, SCHEMAS_NOTE } from "../what-if/text";
import type { WhatIf } from "../what-if/what-if";
import { dollars, percent } from "./figures";
import { list, paragraph, section } from "./layout";
import type { HtmlContent } from "./markup";
import { modelsSection } from "./models";
import { table } from "./table";

function savingsSection({ savings, models }: WhatIf): HtmlContent {
  const bound = models.filter(({ bindsReasoning }) => bindsReasoning).map(({ model }) => model);
  return section(
    "What each policy would have saved",
    paragraph("Upper bounds at cache prices: a replay assumes that the model would have acted the same."),
    table(savings, {
      title: "Policies",
      name: (row) => row.policies,
      columns: [
        { title: "Share of the bill", of: (row) => row.share, format: percent },
        { title: "Tokens not sent", of: (row) => row.tokens },
        { title: "Dollars", of: (row) => row.dollars, format: dollars },
      ],
    }),
    list([SCHEMAS_NOTE, ...(bound.length > 0 ? [boundNote(bound)] : [])]),
  );
}

function sourcesSection({ sources }: WhatIf): HtmlContent {
  const allSent = sumBy(sources, ({ sentTokens }) => sentTokens);
  return section(
    "Where the tokens went",
    paragraph("Estimates. Text is sent again with every later request."),
    table(sources, {
      title: "Source",
      name: (row) => row.name,
      tone: "plain",
      columns: [
        { title: "Share sent", of: (row) => row.sentTokens / (allSent || 1), format: percent },
        { title: "Tokens sent", of: (row) => row.sentTokens },
        { title: "Counted once", of: (row) => row.tokens },
      ],
    }),
  );
}

export function whatIfBody(replay: WhatIf): HtmlContent {
  const { transcripts, requests, compactions, skippedLines, skippedFiles, models } = replay;
  const scope = `${pluralize(requests, "request")} in ${pluralize(transcripts, "transcript")}`;
  const skipped = [...(skippedLines > 0 ? [pluralize(skippedLines, "damaged line")] : []), ...skippedFiles];
  return [
    requests === 0
      ? paragraph("The transcripts hold no request to replay.")
      : [
          paragraph(`A replay of ${scope}, with ${pluralize(compactions, "compaction")}.`),
          savingsSection(replay),
          sourcesSection(replay),
        ],
    models.length > 0 && modelsSection(models.map((use) => ({ ...use, name: use.model, paidDollars: use.dollars }))),
    skipped.length > 0 && section("Skipped", list(skipped)),
  ];
}
