// What every command of pith knows about pi. It is loaded at each start, so it imports nothing but a type.

import type { HostTraits } from "../host";

const traits: HostTraits = {
  sessionVariable: "PI_SESSION_ID",
  outputLimit: { bytes: 50_000, lines: 2000 },
};

export default traits;
