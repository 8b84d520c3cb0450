// What every command of pith knows about Cursor. It is loaded at each start, so it imports nothing but a type.

import type { HostTraits } from "../host";

const traits: HostTraits = {
  mark: "CURSOR_AGENT",
};

export default traits;
