import { pithVersion } from "../../system/package";
import { hookCommand } from "../hooks/command";
import { mcpCommand } from "../mcp/command";
import { askCommand } from "../ops/ask";
import { digestCommand } from "../ops/digest";
import { doctorCommand } from "../ops/doctor";
import { editCommand } from "../ops/edit";
import { evalCommand } from "../ops/eval";
import { findCommand } from "../ops/find";
import { foldCommand } from "../ops/fold";
import { getCommand } from "../ops/get";
import { graphCommand } from "../ops/graph";
import { mapCommand } from "../ops/map";
import { noteCommand } from "../ops/note";
import type { OperationGroup } from "../ops/operation";
import { outlineCommand } from "../ops/outline";
import { packCommand } from "../ops/pack";
import { proxyCommand } from "../ops/proxy";
import { readCommand } from "../ops/read";
import { reportCommand } from "../ops/report";
import { rewindCommand } from "../ops/rewind";
import { rewriteCommand } from "../ops/rewrite";
import { runCommand } from "../ops/run";
import { scriptCommand } from "../ops/script";
import { setupCommand } from "../ops/setup";
import { storeCommand } from "../ops/store";
import { completionsFor } from "./completions";
import { main } from "./main";
import { referencePage } from "./reference";

/** Every command. Each is exported as `NAMECommand` by `ops/NAME.ts` or by its front, where the build finds it. */
export const catalog: OperationGroup = {
  name: "",
  summary: "pith lowers what a coding agent pays for context, and loses nothing",
  version: pithVersion,
  operations: [
    setupCommand,
    doctorCommand,
    foldCommand,
    runCommand,
    digestCommand,
    getCommand,
    outlineCommand,
    readCommand,
    findCommand,
    askCommand,
    mapCommand,
    graphCommand,
    editCommand,
    rewriteCommand,
    noteCommand,
    scriptCommand,
    mcpCommand,
    proxyCommand,
    reportCommand,
    rewindCommand,
    evalCommand,
    packCommand,
    storeCommand,
    completionsFor(() => catalog),
    hookCommand,
  ],
};

export const allCommands = () => catalog;

/** Runs a command line that begins with a command's name, or asks for the overview. */
export const runAnyCommand = (args: readonly string[]) => main(catalog, args);

export const writeReference = () => referencePage(catalog);
