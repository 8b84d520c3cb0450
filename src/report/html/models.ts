import type { ModelRow } from "../report";
import { dollars } from "./figures";
import { paragraph, section } from "./layout";
import type { HtmlContent } from "./markup";
import { table } from "./table";

export function modelsSection(models: readonly ModelRow[]): HtmlContent {
  return section(
    "By model",
    paragraph("Tokens by the provider's own count."),
    table(models, {
      title: "Model",
      name: (row) => row.name,
      tone: "plain",
      columns: [
        { title: "Requests", of: (row) => row.requests },
        { title: "Fresh input", of: (row) => row.input },
        { title: "Cache reads", of: (row) => row.cacheRead },
        { title: "Cache writes", of: (row) => row.cacheWrite },
        { title: "Output", of: (row) => row.output },
        { title: "Dollars", of: (row) => row.paidDollars, format: dollars },
      ],
    }),
  );
}
