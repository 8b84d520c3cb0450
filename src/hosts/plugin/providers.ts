// What providers ask of a folded request, and how to tell that one has rejected it.

import { bindsReasoning, plainModelName } from "../../fold/prices";

/** A request that ended in an error. */
export interface ProviderFailure {
  /** When it was sent, in milliseconds. */
  readonly time: number;
  readonly model: string;
  readonly message: string;
  /** The HTTP status, where the host keeps it apart from the message. */
  readonly status?: number;
}

/** These send their reasoning as plain text, and refuse a tool loop that lacks it. */
const NEEDS_PLAIN_REASONING = /deepseek|kimi|glm|minimax|mimo|qwen/;

/**
 * Whether a model's earlier reasoning is still sent after a fold. Signed reasoning is usually bound to the history
 * before it, and must go. It stays for models that send plain text, and for an older Claude with a thinking budget,
 * which needs it within a tool loop and does not bind it.
 */
export function survivesFold(model: string, hasThinkingBudget = false): boolean {
  const name = plainModelName(model);
  return NEEDS_PLAIN_REASONING.test(name) || (hasThinkingBudget && name.startsWith("claude") && !bindsReasoning(name));
}

/**
 * The signature for a call that the model did not sign. Gemini refuses a call without one, and Google documents this
 * value for the purpose.
 */
export function placeholderSignature(model: string): string | undefined {
  return plainModelName(model).startsWith("gemini") ? "skip_thought_signature_validator" : undefined;
}

/** Whether pith's tests hold a mock of what this model's API accepts. `sdk` is the package that calls it. */
export function hasTestedRules(sdk: string, model: string): boolean {
  if (sdk === "@ai-sdk/openai-compatible") return plainModelName(model).startsWith("deepseek");
  return /^@ai-sdk\/(?:anthropic|openai|google)$/.test(sdk);
}

/** As in `400 {"type":"error"…`, `OpenAI API error (400): …` and Bedrock's `Validation error: …`. */
const BAD_REQUEST = /^.{0,60}\b4(?:00|22)\b|invalid_request_error|INVALID_ARGUMENT|^Validation ?(?:error|exception)/is;
const OTHER_STATUS = /^.{0,40}\b(?:40[1-9]|41\d|429|5\d\d)\b/s;
/** Some providers answer 400 for the account, the load or the size of the window too. */
const OTHER_CAUSE =
  /api.?key|authenticat|credit|billing|quota|(?:rate|usage).?limit|overloaded|too (?:long|large)|context.(?:length|window)|maximum number of tokens/i;
const ABOUT_HISTORY = /thinking|reasoning|signature|tool.?(?:use|call|result)|function.?(?:call|response)|pith_fold/i;

/**
 * Whether a fold may have caused the failure: it is a bad request, and not about the account or the size. If the model
 * has accepted this fold before, the message must also mention the history, as in "invalid signature".
 */
export function isFoldRejection({ status, message }: ProviderFailure, wasAccepted: boolean): boolean {
  const isBad = status ? status === 400 || status === 422 : BAD_REQUEST.test(message) && !OTHER_STATUS.test(message);
  return isBad && !OTHER_CAUSE.test(message) && (!wasAccepted || ABOUT_HISTORY.test(message));
}

/** pi and opencode cut each tool result to this many characters when they ask for a summary. */
const SUMMARY_RESULT_CHARACTERS = 2000;

/** Splits a fold's record into pieces that escape that cut, so that all of it reaches the summary's model. */
export function inSummaryPieces(record: string): string[] {
  const pieces = [""];
  for (const character of record) {
    if ((pieces.at(-1)?.length ?? 0) + character.length > SUMMARY_RESULT_CHARACTERS) pieces.push("");
    pieces[pieces.length - 1] += character;
  }
  return pieces;
}
