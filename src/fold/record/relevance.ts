// How likely the next edits are to need a part of a file: by how lately it was written or read, and by the names in it
// that the conversation is now about.

import { groupBy } from "../../text/lists";
import { textField } from "../tools";
import { type FileHistory, isChange } from "./file-events";
import type { Folded } from "./folded";
import type { KnownLine } from "./known-text";
import { userMessages } from "./requests";

/** A line's worth halves with each so many turns since it was seen, and again since its file was used. */
const HALF_LIFE = 24;
/** What a line is worth if it was only read, against one that the model wrote. Edits mostly return to edits. */
const READ_WORTH = { inEditedFile: 0.3, elsewhere: 0.15 };
/** What a stretch gains by being the only one with a name that is in play. */
const MENTION_WORTH = 0.3;
const RECENT_TURNS = 8;
const NAME = /\b(?:[A-Za-z][a-z\d]*(?:[A-Z][a-z\d]+)+|[A-Za-z]+(?:_[A-Za-z\d]+)+)\b/g;

/** A line that the kept turns show is worth nothing here. Ages are counted from the turn `now`. */
export function lineWorth(
  { events }: FileHistory,
  now: number,
  { actions, oldActions }: Folded,
): (line: KnownLine) => number {
  const decay = (at: number | undefined) =>
    at === undefined ? 0 : 0.5 ** ((now - (actions[at]?.turn ?? 0)) / HALF_LIFE);
  const inUse = decay(events.at(-1)?.at);
  const readWorth = events.some(isChange) ? READ_WORTH.inEditedFile : READ_WORTH.elsewhere;
  return ({ seenAt, writtenAt }) =>
    seenAt < oldActions.length ? inUse * (decay(writtenAt) + readWorth * decay(seenAt)) : 0;
}

/** A name shares its worth among the stretches that hold it, so a common one points at none. */
export function mentionWorth<Stretch extends { readonly text: string }>(stretches: readonly Stretch[], folded: Folded) {
  const inPlay = namesInPlay(folded);
  const mentions = stretches.flatMap((stretch) =>
    [...new Set(stretch.text.match(NAME))].flatMap((name) => (inPlay.has(name) ? { name, stretch } : [])),
  );
  const worth = new Map<Stretch, number>();
  for (const holders of groupBy(mentions, ({ name }) => name).values())
    for (const { stretch } of holders) worth.set(stretch, (worth.get(stretch) ?? 0) + MENTION_WORTH / holders.length);
  return worth;
}

/** The names in code, as `applyDiscount` or `max_size`, in the latest request, prose, commands and searches. */
function namesInPlay({ history, actions }: Folded): Set<string> {
  const recent = actions.filter(({ turn }) => turn > history.turns.length - RECENT_TURNS);
  const texts = [
    userMessages(history).at(-1)?.text ?? "",
    ...history.turns.slice(-RECENT_TURNS).map(({ said }) => said),
    ...recent.map(({ line, call }) => line ?? textField(call.input, "pattern") ?? ""),
  ];
  return new Set(texts.flatMap((text) => text.slice(0, 20_000).match(NAME) ?? []));
}
