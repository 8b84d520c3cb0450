import { digestCommand } from "./digest";
import { evalCommand } from "./eval";
import { getCommand } from "./get";
import type { OperationGroup } from "./operation";
import { packCommand } from "./pack";
import { runCommand } from "./run";
import { storeCommand } from "./store";

/** Every command. Each is exported as `NAMECommand` by `ops/NAME.ts`, where the build finds it. */
export const catalog: OperationGroup = {
  name: "",
  summary: "pith lowers what a coding agent pays for context, and loses nothing",
  operations: [runCommand, digestCommand, getCommand, evalCommand, packCommand, storeCommand],
};
