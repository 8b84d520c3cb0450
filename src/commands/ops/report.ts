// `pith report`: tells what pith saved and cost.

import * as v from "valibot";
import { reportPage } from "../../report/html/report-page";
import type { Report, WhatIf } from "../../report/report";
import { checkPagePath, reportOnLedger, warnOfPrices, writePage } from "../../report/run";
import { reportText, whatIfText } from "../../report/terminal";
import { whatIf } from "../../report/what-if";
import { PithError } from "../../text/errors";
import { defineOperation, field } from "./operation";

/** `html` is the path of the page, if one was written. */
export type ReportResult = (Report | WhatIf) & { readonly html?: string };

export const reportCommand = defineOperation({
  name: "report",
  summary: "Show what pith saved and cost, by day, project, command and policy",
  details: "Savings are estimates against what your agent would have shown, net of retrievals. They may be negative.",
  example: "pith report --html report.html",
  input: v.strictObject({
    html: field(v.optional(v.string("must be text")), "Write one self-contained page with charts", { value: "FILE" }),
    whatIf: field(
      v.optional(v.boolean("must be true or false")),
      "Replay past conversations, to see what each policy would have saved",
    ),
    transcripts: field(
      v.optional(v.array(v.string("must be text"), "must be a list of paths")),
      "Files or folders for --what-if; by default, all those of Claude Code, Codex and pi",
      { value: "TRANSCRIPT" },
    ),
  }),
  positionals: ["transcripts"],
  run({ html, whatIf: isReplay, transcripts = [] }, context): ReportResult {
    if (!isReplay && transcripts.length > 0) {
      throw new PithError("usage", "only a replay reads transcripts; try: pith report --what-if TRANSCRIPT");
    }
    const path = html === undefined ? undefined : checkPagePath(html, context);
    warnOfPrices(context);
    const result = isReplay ? whatIf(transcripts, context) : reportOnLedger(context);
    if (path === undefined) return result;
    writePage(path, reportPage(result));
    return { ...result, html: path };
  },
  print(result) {
    if (result.html) return `Wrote ${result.html}\n`;
    return "kind" in result ? whatIfText(result) : reportText(result);
  },
});
