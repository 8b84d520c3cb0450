// Makes the host offer a compaction, by lowering its threshold for one check. No other way works in mid-loop. The
// threshold is in variables of the whole process, so this also tells whether another loop may have seen them.

import type { Engine } from "./engine";

/**
 * The variables' lowered values. Nobody would choose these, so one that has leaked is known for pith's. The percentage
 * comes to one token, since the host goes by reported usage, and a gateway may report next to none.
 */
export const LOWERED = { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "0.000137", CLAUDE_CODE_AUTO_COMPACT_WINDOW: "999983" };

/** The loops for which the threshold is lowered. */
const waiting = new Set<object>();
/** The user's values, while ours stand in their place. */
let usersOwn: { percent?: string; window?: string } | undefined;
let restorations = 0;
let lastChange: Promise<unknown> = Promise.resolve();

export function lowerThreshold($: Engine, loop: object): Promise<void> {
  waiting.add(loop);
  return inOrder(() => settle($));
}

/** Ends a loop's wait. The user's values come back once no other loop waits for its check. */
export function restoreThreshold($: Engine, loop: object): Promise<void> {
  waiting.delete(loop);
  return inOrder(() => settle($));
}

/** Removes the values that a parent process, or this mod before it was reloaded, left behind. */
export async function clearLeftovers($: Engine): Promise<void> {
  if ((await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")) === LOWERED.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE)
    await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", undefined);
  if ((await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")) === LOWERED.CLAUDE_CODE_AUTO_COMPACT_WINDOW)
    await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", undefined);
}

/** A moment to give to `wasLoweredSince`. */
export const thresholdMoment = (): number => restorations;

export const wasLoweredSince = (moment: number): boolean => usersOwn !== undefined || restorations > moment;

/** Runs one change after another. Loops run at once, and one must not read pith's values as the user's. */
function inOrder(change: () => Promise<void>): Promise<void> {
  const done = lastChange.then(change);
  lastChange = done.catch(() => undefined);
  return done;
}

/** Sets the variables to what the waiting loops need. The host demands that their names be spelled out. */
async function settle($: Engine): Promise<void> {
  if (waiting.size > 0 && !usersOwn) {
    const percent = await $.env.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE");
    const window = await $.env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW");
    usersOwn = { percent, window };
    await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", LOWERED.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE);
    // For some models the host checks its threshold only when a window is named.
    await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", window ?? LOWERED.CLAUDE_CODE_AUTO_COMPACT_WINDOW);
  } else if (waiting.size === 0 && usersOwn) {
    await $.env.set("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", usersOwn.percent);
    await $.env.set("CLAUDE_CODE_AUTO_COMPACT_WINDOW", usersOwn.window);
    usersOwn = undefined;
    restorations++;
  }
}
