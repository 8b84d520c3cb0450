// Makes the host offer a compaction, by lowering its threshold for one check. No other way works in mid-loop.
// The variables are the whole process's, so this also tells which other loops may have seen them.

import type { Engine } from "./engine";

/**
 * Values that nobody would choose, so that one that has leaked is known for pith's. The share comes to one token,
 * since the host goes by the usage that is reported, and a gateway may report next to none.
 */
export const LOWERED = { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: "0.000137", CLAUDE_CODE_AUTO_COMPACT_WINDOW: "999983" };

const waiting = new Set<object>();
let usersOwn: { percent?: string; window?: string } | undefined;
let restorations = 0;
let lastChange: Promise<unknown> = Promise.resolve();

export function lowerThreshold($: Engine, loop: object): Promise<void> {
  waiting.add(loop);
  return inOrder(() => settle($));
}

/** The user's values come back once no loop waits for its check. */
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

/** Loops run at once, and one must not read pith's values as the user's while another sets them. */
function inOrder(change: () => Promise<void>): Promise<void> {
  const done = lastChange.then(change);
  lastChange = done.catch(() => undefined);
  return done;
}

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
