// What every command of pith knows about Gemini CLI. It is loaded at each start, so it imports nothing but a type.

import type { HostTraits } from "../host";

const traits: HostTraits = {
  mark: "GEMINI_CLI",
  outputLimit: { bytes: 40_000 },
};

export default traits;
