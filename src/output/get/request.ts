// What `pith get` can be asked, and which of its flags go together.

import { PithError } from "../../text/errors";

export interface GetRequest {
  readonly handle: string;
  readonly ranges?: readonly string[];
  readonly grep?: string;
  readonly fixed?: boolean;
  readonly ignoreCase?: boolean;
  readonly context?: number;
  readonly jq?: string;
  readonly diff?: string;
  readonly raw?: boolean;
  readonly from?: number;
  readonly column?: number;
  readonly budget?: number;
}

export type GetMode = "lines" | "grep" | "jq" | "diff" | "raw";

const FLAG_MODES = ["grep", "jq", "diff", "raw"] as const;
/** Each field that suits only some modes, with its spelling. */
const MODIFIERS: readonly (readonly [keyof GetRequest, string, readonly GetMode[]])[] = [
  ["fixed", "-F", ["grep"]],
  ["ignoreCase", "-i", ["grep"]],
  ["context", "-C", ["grep"]],
  ["from", "--from", ["grep"]],
  ["ranges", "a range", ["lines", "grep", "raw"]],
  ["column", "--column", ["lines", "grep"]],
  ["budget", "--budget", ["lines", "grep", "jq", "diff"]],
];

/** What the request asks for. Flags that conflict are a usage error. */
export function chooseMode(request: GetRequest): GetMode {
  const isGiven = (name: keyof GetRequest) =>
    name === "ranges" ? Boolean(request.ranges?.length) : request[name] !== undefined && request[name] !== false;
  const conflict = (one: string, other: string) =>
    new PithError("usage", `${one} cannot be combined with --${other}; drop one of them`);

  const [mode = "lines", second] = FLAG_MODES.filter(isGiven);
  if (second) throw conflict(`--${mode}`, second);
  for (const [name, spelling, modes] of MODIFIERS) {
    if (!isGiven(name) || modes.includes(mode)) continue;
    throw mode === "lines" ? new PithError("usage", `${spelling} needs --grep PATTERN`) : conflict(spelling, mode);
  }
  return mode;
}
