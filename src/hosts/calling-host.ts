// Tells which host is running pith, and how much of a command's output that host passes on by itself.
// It reads only each host's `traits.ts`, so that a command need not load the hosts.

import type { Caller } from "../system/context";
import type { Env } from "../system/env";
import type { HostTraits, OutputLimit } from "./host";
import { HOST_TRAITS } from "./traits.built";

export interface OutputSize {
  readonly bytes: number;
  readonly lines?: number;
  readonly exit?: number;
}

/** The limits of a host whose model writes scripts that parse what a command prints. */
export interface ParsingReader {
  /** How much the model can be shown. */
  readonly shownBytes: number;
  /** How much the caller of this command gets, which is more if the caller is a script. */
  readonly givenBytes: number;
}

/** Assumed for an unknown host, and for one whose limit nobody has measured. */
const USUAL_LIMIT: OutputLimit = { bytes: 30_000 };

const findTraits = (host = ""): HostTraits => HOST_TRAITS.get(host) ?? {};

/** The names of the hosts that this call comes from. There are several if one host has started another. */
export function listCallingHosts({ host, env }: Pick<Caller, "host" | "env">): string[] {
  if (host) return [host];
  return [...HOST_TRAITS].filter(([, { mark }]) => mark && env[mark]).map(([name]) => name);
}

/** The name of the host whose command has this environment, if any. */
export function detectHost(env: Env): string | undefined {
  return listCallingHosts({ env })[0];
}

/** The ids of the sessions that this environment comes from. An agent that another has started inherits its id too. */
export function listSessionIds(env: Env): string[] {
  return [...HOST_TRAITS.values()].flatMap(({ sessionVariable }) => (sessionVariable && env[sessionVariable]) || []);
}

/** How much of some output the host would give to the model without pith. */
export function bytesShownBy(host: string | undefined, { bytes, lines, exit }: OutputSize): number {
  const { outputLimit: limit = USUAL_LIMIT } = findTraits(host);
  if (exit && limit.bytesOnFailure) return Math.min(bytes, limit.bytesOnFailure);
  if (bytes > limit.bytes && limit.previewBytes) return limit.previewBytes;
  const share = lines && limit.lines ? Math.min(1, limit.lines / lines) : 1;
  return Math.min(bytes * share, limit.bytes);
}

/** The host's limits, if its model writes scripts. A command's `env` tells whether one of them is calling. */
export function parsingReader(host: string | undefined, env: Env = {}): ParsingReader | undefined {
  const { scripts, outputLimit = USUAL_LIMIT } = findTraits(host);
  if (!scripts) return undefined;
  return { shownBytes: outputLimit.bytes, givenBytes: scripts.areCalling(env) ? scripts.bytes : outputLimit.bytes };
}
