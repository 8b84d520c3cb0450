// The build gathers packs/*/pack.toml into this file, so that no command has to parse them.
import gathered from "./built-in.json";
import type { Pack } from "./pack";

export const BUILT_IN_PACKS = gathered as unknown as readonly Pack[];
