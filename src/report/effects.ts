// Turns the ledger into gains and costs, and charges each retrieval to whatever stored its text.

import type { LedgerLine } from "../store/ledger";
import { type Effect, type ReportLine, retrievedTokens, tokensIn } from "./effect";
import { FOLD_POLICY, FoldBook } from "./folds";
import { type Pricing, RequestBook } from "./requests";
import { viewEffects } from "./views";

/** What stored an artifact. */
type Source =
  | { readonly command: string }
  | { readonly fold: string }
  | { readonly policy: string; readonly request: ReportLine<"request"> };

/** For a run id, and for an answer of `get` that was itself stored. */
const UNKNOWN_SOURCE: Source = { command: "(unknown)" };

/** What each line saved or cost. `lines` are oldest first. */
export function* effectsOf(lines: readonly LedgerLine[], pricing: Pricing): Generator<Effect> {
  const book = new RequestBook(pricing);
  const folds = new FoldBook(lines, pricing);
  const sources = new Map<string, Source>();
  const lastViews = new Map<string, ReportLine<"run" | "digest">>();
  for (const line of lines) {
    switch (line.kind) {
      case "standing":
        yield { kind: "standingText", line, tokens: tokensIn(line.shownBytes) };
        break;
      case "request":
        for (const { policy, handles = [] } of line.policies) {
          if (policy !== FOLD_POLICY) for (const handle of handles) sources.set(handle, { policy, request: line });
        }
        yield* book.request(line);
        break;
      case "fold":
        for (const handle of line.handles) sources.set(handle, { fold: line.index });
        yield* folds.fold(line);
        break;
      case "fold-use":
        yield* folds.use(line);
        break;
      case "get": {
        const source = sources.get(line.handle) ?? UNKNOWN_SOURCE;
        if ("fold" in source) yield* folds.retrieval(line, source.fold);
        else if ("policy" in source) yield book.retrieval(line, source.policy, source.request);
        else yield { kind: "retrievals", line, ...source, tokens: retrievedTokens(line) };
        break;
      }
      case "run":
      case "digest":
        for (const handle of line.handles) sources.set(handle, { command: line.command });
        yield* viewEffects(line, lastViews.get(line.project));
        lastViews.set(line.project, line);
    }
  }
}
