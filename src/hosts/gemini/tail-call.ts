// A hook can replace a successful result only with the result of another tool, and if that call fails, both are lost.
// So the tool is Gemini's own `read_file`: it needs no server and no allow rule, and adds nothing to the text.

import { existsSync, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { findAbove } from "../../system/paths";
import { makeFolder, namesIn, randomName, writePrivate } from "../../system/private-files";
import type { Json, Where } from "../host";
import { READ, ruleAgainstReading } from "./policies";

/** `read_file` cuts off what is beyond either. */
const MAX_LINES = 2000;
const LONG_LINE = /[^\n]{2001,}/g;

export interface GeminiSession extends Where {
  readonly id: string;
  /** `TEMPORARY/chats/NAME`, where `TEMPORARY` is Gemini's own folder for the project. */
  readonly transcript: string;
}

/** A function from text to the reply that shows it to the model. There is none if the call might not be made. */
export function tailCall(session: GeminiSession): ((text: string) => Json | undefined) | undefined {
  const chats = dirname(session.transcript);
  // Gemini keeps the output that it cuts here, and removes the folder with the session.
  const folder = join(dirname(chats), "tool-outputs", `session-${session.id}`);
  const file = join(folder, `pith-${randomName()}.txt`);
  if (isSubagentAtWork(session) || mayBeIgnored(file, session.cwd) || ruleAgainstReading(file, session)) return;
  return (text) => {
    const folded = text.replace(LONG_LINE, (line) => line.replace(/[^\n]{1000}(?!$)/gu, "$&\n"));
    if (folded.split("\n").length > MAX_LINES) return undefined;
    makeFolder(folder);
    writePrivate(file, folded, "wx");
    return { tailToolCallRequest: { name: READ, args: { file_path: file } } };
  };
}

/** A subagent may lack the tool. Events do not tell who called, but a subagent's transcript is then the newer. */
function isSubagentAtWork({ transcript, id }: GeminiSession): boolean {
  const folder = join(dirname(transcript), id);
  return namesIn(folder).some((name) => statSync(join(folder, name)).mtimeMs >= statSync(transcript).mtimeMs);
}

/** Ignore files bind `read_file` within the working folder, which may be the home folder. */
function mayBeIgnored(file: string, cwd: string): boolean {
  return file.startsWith(join(cwd, sep)) && Boolean(findAbove(cwd, ".git") || existsSync(join(cwd, ".geminiignore")));
}
