import type { Env } from "../config/env";
import type { Terminal } from "./terminal";

/** What a front lends to an operation. */
export interface Context {
  readonly cwd: string;
  readonly env: Env;
  /** The operation may use this process's input and signals, as a command does and a library must not. */
  readonly ownsProcess: boolean;
  /** Where output of any size can go as it arrives. Without it, the result holds everything. */
  readonly terminal?: Terminal;
  warn(message: string): void;
}
