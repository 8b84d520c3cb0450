// What every command of pith knows about Copilot CLI. It is loaded at each start, so it imports nothing but a type.

import type { HostTraits } from "../host";

const traits: HostTraits = {
  mark: "COPILOT_CLI",
  outputLimit: { bytes: 20_480, previewBytes: 900 },
};

export default traits;
