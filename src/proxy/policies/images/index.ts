// The policy `images`: a large result is sent as images of its text, where the model charges less for those.

import { VIEW_HEAD } from "../../../output/tool-output";
import { putBytes } from "../../../store/artifact-writer";
import { sumBy } from "../../../text/lists";
import { estimateTokens } from "../../../text/tokens";
import type { RequestCall } from "../../conversation";
import type { SavedReplacement } from "../../saved-changes";
import { hasToolWord, holdsInstructions } from "../exempt-results";
import type { CallReplacement, PolicyInput, ProxyPolicy } from "../policy";
import { drawPicture } from "./picture" with { load: "lazy" };

export const FEWEST_CHARACTERS = 4000;
/** Half of what the strictest provider takes in a request. The rest is left to the user. */
export const MOST_IMAGES = 50;
/** A call of `pith get`, however it is started: `pith get`, `bin/pith.js get`, `["pith", "get"]`. */
const RETRIEVAL = /\bpith[\w.@]*\W+get\b/;

export const imagesPolicy: ProxyPolicy<"images"> = {
  name: "images",
  allowedWhenBound: true,
  breaksCache: false,
  reasons: {
    "no-formula": "the model's price for an image is not known",
    "not-ascii": "too much of the text is outside the font",
    "saves-too-little": "an image would save too little",
    "takes-no-image": "the result cannot hold an image",
    "too-long": "the text was too long to draw",
    "too-many-images": "the request held too many images",
  },

  apply(input) {
    const { conversation, saved } = input;
    if (saved.isRepeat) return { declined: "already-sent" };
    const replacements: CallReplacement[] = [];
    let declined = "nothing-large";
    let mostImages = MOST_IMAGES - countSentImages(input);
    // Only the newest turn is new to the provider. Anything older has been sent as text, and is in its cache.
    for (const call of conversation.turns.at(-1)?.calls ?? []) {
      const drawn = drawResult(call, mostImages, input);
      if (!drawn) continue;
      if ("declined" in drawn) {
        declined = drawn.declined;
        continue;
      }
      replacements.push({ call, replacement: drawn });
      mostImages -= drawn.pngs.length;
    }
    return { replacements, declined };
  },
};

function countSentImages({ conversation, saved }: PolicyInput): number {
  const sent = conversation.turns.flatMap(({ calls }) => calls.map((call) => saved.changesTo(call, "result").at(-1)));
  return sumBy(sent, (change) => (change && "text" in change ? (change.pngs?.length ?? 0) : 0));
}

type DrawnResult = (SavedReplacement & { readonly pngs: readonly string[] }) | { readonly declined: string };

/** What replaces a large result, or why it stays text. Nothing, for a result that is small or already replaced. */
function drawResult(call: RequestCall, mostImages: number, input: PolicyInput): DrawnResult | undefined {
  const { conversation, saved, store, instructionTools } = input;
  const { result } = call;
  if (!result || result.text.length < FEWEST_CHARACTERS || saved.changesTo(call, "result").length > 0) return undefined;
  // Anthropic refuses an error that holds an image.
  if (result.isError || !result.withImages) return { declined: "takes-no-image" };
  if (mustBeExact(call, result.text, instructionTools)) return { declined: "asked-for" };

  const picture = drawPicture(result.text, {
    model: conversation.model,
    mostImages,
    store: () => putBytes(store, Buffer.from(result.text)),
  });
  if ("declined" in picture) return picture;
  const { text, pngs, handle, tokens } = picture;
  return { policy: "images", text, pngs, handles: [handle], savedTokens: estimateTokens(result.text) - tokens };
}

/** Whether a result must stay text: instructions, and pith's own answers, which are the way back to the exact text. */
export function mustBeExact(
  { tool, input }: Pick<RequestCall, "tool" | "input">,
  text: string,
  instructionTools?: readonly string[],
): boolean {
  const result = { text, isError: false };
  if (holdsInstructions({ tool, result }, instructionTools) || hasToolWord(tool, ["pith"])) return true;
  return RETRIEVAL.test(JSON.stringify(input).replaceAll("\\n", " ")) || VIEW_HEAD.test(text);
}
