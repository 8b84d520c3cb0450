// What each policy would make of one text, by the proxy's own functions. Nothing is stored.

import { SOME_ADDRESS } from "../../digest/small";
import { openDigester } from "../../output/digester" with { load: "lazy" };
import { isSmallOutput, previewShortening } from "../../output/shorten";
import { OWN_TOOL, VIEW_HEAD } from "../../output/tool-output";
import { findCallCommand, isAskedFor } from "../../proxy/policies/digest";
import { countTokensIn } from "../../proxy/policies/evict";
import { evictableTokens, prepareInputStub, prepareResultStub } from "../../proxy/policies/evict/stubs";
import { FEWEST_CHARACTERS, MOST_IMAGES, mustBeExact } from "../../proxy/policies/images";
import { planPicture } from "../../proxy/policies/images/picture" with { load: "lazy" };
import type { Context } from "../../system/context";
import { loadSettings } from "../../system/settings";
import { attempt } from "../../text/errors";
import { sumBy } from "../../text/lists";
import type { Json } from "../../text/values";
import {
  listAncestry,
  type PieceMeasurer,
  type ReplayedCall,
  type ReplayedResult,
  type TranscriptNode,
  wholeTokens,
} from "./transcript-tree";

export function createMeasurer({ env, cwd }: Context): PieceMeasurer {
  const { settings } = loadSettings(env, cwd);
  const digester = openDigester(env, cwd);

  function viewOf(tool: string, input: Json, text: string): string | undefined {
    const isOwn = OWN_TOOL.test(tool) || VIEW_HEAD.test(text);
    if (isOwn || isAskedFor(tool) || isSmallOutput(Buffer.byteLength(text))) return undefined;
    const streams = [{ name: "stdout", bytes: Buffer.from(text) }] as const;
    return previewShortening(streams, { command: findCallCommand({ tool, input }) }, { settings, digester })[0]?.text;
  }

  return {
    call(call) {
      const tokens = Math.round(countTokensIn(call.input));
      const stubbed = prepareInputStub(call);
      const saved = stubbed ? evictableTokens(Math.min(wholeTokens(stubbed.original), tokens), stubbed) : 0;
      return { source: `${call.tool} inputs`, tokens, "evict-inputs": tokens - Math.round(saved) };
    },
    result(result, call, step) {
      const { tool, input } = call;
      const tokens = wholeTokens(result.text);
      const view = attempt(() => viewOf(tool, input, result.text));
      const stubbed = prepareResultStub({ tool, result });
      return {
        source: `${tool} results`,
        tokens,
        digest: view === undefined ? undefined : wholeTokens(view),
        evict: stubbed && tokens - Math.round(evictableTokens(tokens, stubbed)),
        ...attempt(() => drawn(result, call, step)),
      };
    },
  };
}

function drawn({ text, isError }: ReplayedResult, call: ReplayedCall, step: TranscriptNode) {
  if (isError || text.length < FEWEST_CHARACTERS || mustBeExact(call, text)) return undefined;
  const room = MOST_IMAGES - sumBy(listAncestry(step), ({ pieces }) => sumBy(pieces, ({ pages = 0 }) => pages));
  if (room === 0) return undefined;
  const plan = planPicture(text, step.reply?.model ?? "", room);
  return "declined" in plan ? undefined : { images: plan.costWith(SOME_ADDRESS).tokens, pages: plan.pages.length };
}
