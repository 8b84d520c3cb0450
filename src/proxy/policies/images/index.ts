import { VIEW_HEAD } from "../../../output/tool-output";
import { putBytes } from "../../../store/artifact-writer";
import { sumBy } from "../../../text/lists";
import { estimateTokens } from "../../../text/tokens";
import type { RequestCall } from "../../conversation";
import { holdsInstructions, isNamed } from "../exempt-results";
import type { PolicyInput, Verdict } from "../policy";
import { drawPicture } from "./picture" with { load: "lazy" };

export const FEWEST_CHARACTERS = 4000;
/** Half of what the strictest provider takes in a request. The rest is left to the user. */
export const MOST_IMAGES = 50;
/** However it is started: `pith get`, `bin/pith.js get`, `["pith", "get"]`. */
const RETRIEVAL = /\bpith[\w.@]*\W+get\b/;

/** Only the newest turn is at first sight. Anything older has been sent as text, and is in the cache. */
export function drawResults(step: PolicyInput): Verdict {
  const { conversation, latch } = step;
  if (latch.isRepeat) return { declined: "already-sent" };
  const reasons = conversation.turns.at(-1)?.calls.map((call) => draw(call, step));
  return { declined: reasons?.findLast((reason) => reason !== undefined) ?? "nothing-large" };
}

/** Returns why a large result stays text. */
function draw(call: RequestCall, { conversation, latch, store, instructionTools }: PolicyInput): string | undefined {
  const { result } = call;
  if (!result || result.text.length < FEWEST_CHARACTERS || latch.changesTo(call, "result").length > 0) return undefined;
  // Anthropic refuses an error that holds an image.
  if (result.isError || !result.withImages) return "takes-no-image";
  if (mustBeExact(call, result.text, instructionTools)) return "asked-for";

  const sent = conversation.turns.flatMap(({ calls }) => calls.map((each) => latch.changesTo(each, "result").at(-1)));
  const picture = drawPicture(result.text, {
    model: conversation.model,
    mostImages: MOST_IMAGES - sumBy(sent, (change) => (change && "text" in change && change.pngs?.length) || 0),
    store: () => putBytes(store, Buffer.from(result.text)),
  });
  if ("declined" in picture) return picture.declined;
  const { text, pngs, handle, tokens } = picture;
  const savedTokens = estimateTokens(result.text) - tokens;
  latch.replace(call, { policy: "images", text, pngs, handles: [handle], savedTokens });
  return undefined;
}

/** Instructions, and pith's own answers: they are the way back to the exact text. */
export function mustBeExact(
  { tool, input }: Pick<RequestCall, "tool" | "input">,
  text: string,
  instructionTools?: readonly string[],
): boolean {
  const result = { text, isError: false };
  if (holdsInstructions({ tool, result }, instructionTools) || isNamed(tool, new Set(["pith"]))) return true;
  return RETRIEVAL.test(JSON.stringify(input).replaceAll("\\n", " ")) || VIEW_HEAD.test(text);
}
