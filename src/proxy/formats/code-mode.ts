// Codex's code mode, in which a call is JavaScript that runs the tools, and a command's output comes back inside a
// JSON envelope. Only a script whose commands are plain to see is understood.

import { attempt } from "../../text/errors";
import { applyJsonEdits } from "../../text/json-edits";
import { BodyCursor } from "./body-cursor";

/** Some output in a result, and the way to put other text in its place. */
export interface PrintedOutput {
  readonly text: string;
  readonly command?: string;
  readonly exit?: number;
  wrap(text: string): string;
}

const STRINGS = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[\s\S]|[^`\\$]|\$(?!\{))*`/g;
/** With strings replaced by their numbers: `tools.exec_command({workdir: "0", cmd: "1"})`. */
const COMMAND = /\btools\.exec_command\(\s*\{[^{}]*\}\s*\)/g;
/** `text((await RUN).output)`, or `const r = await RUN; text(r.output)`, without spaces. */
const PRINTS_OUTPUT = /^(?:text\(\(awaitRUN\)\.output\)|(?:const|let|var)(\w+)=awaitRUN;?text\(\1\.output\));?$/;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\n": "" };

/** `wait` gives the rest of what a script prints. */
export const isCodeModeScript = ({ tool, input }: { readonly tool: string; readonly input: unknown }): boolean =>
  (tool === "exec" && typeof input === "string") || (tool === "wait" && "cell_id" in Object(input));

/** A script's result as its parts, which a line break joins. Only a command's own output names its `command`. */
export function splitScriptResult(script: unknown, result: string): PrintedOutput[] {
  const read = typeof script === "string" ? commandsIn(script) : undefined;
  if (!read) return [{ text: result, wrap: String }];
  // Which envelope is whose is the script's choice, so each is judged as the output of all the commands.
  const command = read.commands.join("\n");
  if (read.printsOutput) return [{ text: result, command, wrap: String }];
  return result.split("\n").map((line) => envelopeIn(line, command) ?? { text: line, wrap: String });
}

/** Nothing, if the script uses another tool or works out a command. */
function commandsIn(script: string): { commands: string[]; printsOutput: boolean } | undefined {
  const strings: string[] = [];
  const code = script
    .replace(/^\/\/ @exec:.*/, "")
    .replace(STRINGS, (literal) => (/^.cmd.$/.test(literal) ? "cmd" : `"${strings.push(literal) - 1}"`));
  const commands = (code.match(COMMAND) ?? []).map(
    (call) => strings[Number(/\bcmd\s*:\s*"(\d+)"\s*[,}]/.exec(call)?.[1])],
  );
  const rest = code.replace(COMMAND, "RUN");
  if (commands.length === 0 || /\btools\b/.test(rest) || !commands.every((each) => each !== undefined))
    return undefined;
  return { commands: commands.map(unquote), printsOutput: PRINTS_OUTPUT.test(rest.replace(/\s/g, "")) };
}

function unquote(literal: string): string {
  return literal.slice(1, -1).replace(/\\(?:u([\da-f]{4})|([\s\S]))/gi, (_, code?: string, letter = "") => {
    return code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter);
  });
}

/** Parses a line such as `{"chunk_id":"2fe510","wall_time_seconds":0.2,"exit_code":2,"output":"…"}`. */
export function commandEnvelope(line: string): BodyCursor | undefined {
  const envelope = BodyCursor.of(line.startsWith("{") ? attempt(() => JSON.parse(line)) : undefined);
  return envelope.get("output").text !== undefined && envelope.get("wall_time_seconds").exists ? envelope : undefined;
}

function envelopeIn(line: string, command: string): PrintedOutput | undefined {
  const envelope = commandEnvelope(line);
  if (!envelope) return undefined;
  const output = envelope.get("output");
  const wrap = (text: string) => applyJsonEdits(line, output.become(text));
  return { text: output.text ?? "", command, exit: envelope.get("exit_code").count, wrap };
}
