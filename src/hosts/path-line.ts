import { dirname } from "node:path";
import { shellQuote } from "../text/words";
import type { SetupTarget } from "./host";

/** The shell line that lets `pith` be found. */
export const pathLine = ({ launcher }: SetupTarget) => `export PATH="$PATH":${shellQuote(dirname(launcher))}`;
