// The user's words: every message whole and unmasked, in order, each marked as answered, interrupted or current.

import { type History, type Message, REQUESTS_HEAD } from "../history";
import { textTokens } from "../size";
import { classifyVoice, isInterruption, isUsersReply, mayBeOutput, userWordsIn } from "../speakers";
import { describeAction } from "./describe";
import type { Folded } from "./folded";
import { disarm, labelled, quote } from "./labels";

export interface UserMessage extends Pick<Message, "text" | "attachments"> {
  /** How many turns came before it. */
  readonly turn: number;
  /** The turn that ended it, and how. Absent while it is current. */
  end?: { readonly turn: number; readonly how: "answered" | "interrupted" };
}

const BARE_INTERRUPTION = /^\[Request interrupted by user[\w ]*\]\s*$/;
/** A first request that is still current is repeated last, up to this size. */
const REPEATED_TOKENS = 1000;

/** A request is answered by the next reply that calls no tool. */
export function userMessages({ opening, turns }: History): UserMessage[] {
  const all: UserMessage[] = [];
  let open: UserMessage[] = [];
  const end = (turn: number, how: "answered" | "interrupted") => {
    for (const message of open) message.end = { turn, how };
    open = [];
  };
  for (const [turn, { said, calls, after }] of [{ said: "", calls: [], after: opening }, ...turns].entries()) {
    // Prose that stops in mid-sentence was cut off. After a whole answer, it is the next request that was.
    const wasCutOff = after.some(isInterruption) && !/\w.*[.!?`)]\s*$/.test(said.slice(-200));
    if (turn > 0 && calls.length === 0 && !wasCutOff) end(turn, "answered");
    for (const message of after) {
      // A host may join its mark of an interruption with the words that the user typed next.
      if (isInterruption(message)) end(turn, "interrupted");
      if (classifyVoice(message) !== "user") continue;
      const found = { text: message.text, attachments: message.attachments, turn };
      all.push(found);
      open.push(found);
      if (BARE_INTERRUPTION.test(message.text)) end(turn, "interrupted");
    }
  }
  return all;
}

function describeState({ end, turn }: UserMessage, latest: UserMessage | undefined): string {
  if (!end && turn !== latest?.turn)
    return "current, but the user wrote again before any final answer; parts may be done";
  if (!end) return "current: not yet answered when these turns were folded";
  return end.how === "answered" ? `answered at turn ${end.turn}` : `interrupted at turn ${end.turn}`;
}

/** Writes the made-up user's message: the host's `instructions`, and then every word of the user. */
export function writeRequests(folded: Folded, instructions: readonly string[]): string[] {
  const { history, count, oldActions, keep } = folded;
  const messages = userMessages(history);
  const old = messages.filter(({ turn }) => turn <= count);
  const blocks = old.flatMap((message, at) => {
    const { turn, text, attachments = [], end } = message;
    if (turn === 0) {
      const isRepeated = !end && textTokens(text) <= REPEATED_TOKENS;
      if (!isRepeated && old[at + 1]?.turn === 0) return [];
      return {
        turn,
        text: labelled(
          `The user's first message, above, is ${describeState(message, messages.at(-1))}.`,
          isRepeated ? text : "",
        ),
      };
    }
    const stored = attachments.map((each) => `; with ${each.mediaType}: pith get ${keep(each)} --raw > FILE`).join("");
    return {
      turn,
      text: labelled(`The user, after turn ${turn} (${describeState(message, messages.at(-1))}${stored}):`, text),
    };
  });
  const pointers = oldActions.flatMap(({ call, turn }) => {
    const text = labelled(`The user spoke in a result of turn ${turn}, which the record quotes.`);
    return isUsersReply(call) && !mayBeOutput(call) ? { turn: turn - 0.5, text } : [];
  });
  const later = messages.length > old.length ? "The user's latest message is among them." : "";
  return [
    ...instructions,
    `${REQUESTS_HEAD}, in order. What they rule or prefer still holds, but an answered request is not to be done again.`,
    ...[...blocks, ...pointers].sort((a, b) => a.turn - b.turn).map(({ text }) => text),
    labelled(`The conversation goes on with turn ${count + 1}, and the turns from there are whole. ${later}`.trim()),
  ];
}

/** What the user said through results. It stays a result, since a tool could print the same words. */
export function writeAnswers({ oldActions, folder }: Folded): string[] {
  return oldActions.flatMap((action) => {
    const { call, turn } = action;
    const isDoubtful = isUsersReply(call) && mayBeOutput(call);
    return userWordsIn(call).map((words) =>
      labelled(
        `Turn ${turn}, in the result of ${describeAction(action, folder, 300)}:`,
        isDoubtful ? quote(words) : disarm(words),
      ),
    );
  });
}
