// What every command of pith knows about Claude Code. It is loaded at each start, so it imports nothing but a type.

import type { HostTraits } from "../host";

const traits: HostTraits = {
  mark: "CLAUDECODE",
  sessionVariable: "CLAUDE_CODE_SESSION_ID",
  outputLimit: { bytes: 30_000, bytesOnFailure: 10_000, previewBytes: 2200 },
};

export default traits;
