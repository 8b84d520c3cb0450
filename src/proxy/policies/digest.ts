// The policy `digest`: a large result is replaced by its view when it is first sent.

import { SMALL_BYTES } from "../../digest/small";
import { commandIn } from "../../fold/tools";
import { shortenToolOutput } from "../../output/tool-output";
import { estimateTokens } from "../../text/tokens";
import type { RequestCall } from "../conversation";
import { isScript, type Printed, printedByScript } from "../formats/code-mode";
import { holdsInstructions, isNamed, READING, SEARCHING } from "./exempt-results";
import type { PolicyInput, Verdict } from "./policy";

/** Only the newest turn is at first sight. Anything older has been sent whole, and is in the cache. */
export function digestResults(step: PolicyInput): Verdict {
  const { conversation, latch, instructionTools } = step;
  if (latch.isRepeat) return { declined: "already-sent" };
  let declined = "nothing-large";
  for (const call of conversation.turns.at(-1)?.calls ?? []) {
    const { tool, result } = call;
    if (!result || Buffer.byteLength(result.text) <= SMALL_BYTES) continue;
    const staysWhole = isAskedFor(tool) || holdsInstructions(call, instructionTools);
    declined = staysWhole ? "asked-for" : "passed-whole";
    if (!staysWhole) digestResult(call, result.text, step);
  }
  return { declined };
}

function digestResult(call: RequestCall, original: string, { latch, context }: PolicyInput): void {
  const inScript = isScript(call);
  const parts: Printed[] = inScript
    ? printedByScript(call.input, original)
    : [{ text: original, command: commandOf(call), wrap: String }];
  // A proxy that stands by itself knows Codex only by its tools.
  const host = inScript || call.tool === "exec_command" ? "codex" : context.host;
  const viewing = { ...context, host, ownsProcess: false, keepsAccount: true };
  const views = parts.map(({ text, command, exit }) =>
    inScript && command === undefined
      ? undefined
      : shortenToolOutput({ tool: call.tool, text, command, exit }, viewing),
  );
  if (views.every((view) => view === undefined)) return;
  const text = parts.map((part, index) => part.wrap(views[index]?.text ?? part.text)).join("\n");
  const handles = views.flatMap((view) => view?.handle ?? []);
  const savedTokens = Math.round(estimateTokens(original) - estimateTokens(text));
  latch.replace(call, { policy: "digest", text, handles, savedTokens });
}

export const isAskedFor = (tool: string) => isNamed(tool, READING) || holdsInstructions({ tool });

export function commandOf({ tool, input }: Pick<RequestCall, "tool" | "input">): string | undefined {
  return isNamed(tool, SEARCHING) ? "grep" : commandIn(input);
}
