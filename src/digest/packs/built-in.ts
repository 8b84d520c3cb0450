// The packs that come with pith. The build gathers packs/*/pack.toml into one JSON file, so no command parses them.

import gathered from "./built-in.json";
import type { Pack } from "./pack";

export const BUILT_IN_PACKS = gathered as unknown as readonly Pack[];
