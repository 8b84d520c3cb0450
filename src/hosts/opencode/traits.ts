// What every command of pith knows about opencode. It is loaded at each start, so it imports nothing but a type.

import type { HostTraits } from "../host";

const traits: HostTraits = {
  mark: "OPENCODE",
  outputLimit: { bytes: 50_000, lines: 2000 },
};

export default traits;
