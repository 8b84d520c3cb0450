import { COMMAND_WORDS, type Command, type Operation, operationsOf } from "../ops/operation";
import { type Field, fieldsOf } from "./fields";

export function operationHelp(operation: Operation): string {
  const fields = fieldsOf(operation);
  const positionals = fields.filter((field) => field.isPositional);
  const flags = fields.filter((field) => !field.isPositional);
  const rows = [...positionals, ...flags].map((field): Row => [spelling(field), field.description]);
  return paragraphs(
    `Usage: ${["pith", operation.name, "[OPTIONS]", ...positionals.map(usageWord)].join(" ")}`,
    `${operation.summary}.`,
    operation.details,
    table([...rows, ["--json", "Print the result as JSON"], ["-h, --help", "Print this help"]]),
    `Example: ${operation.example}`,
  );
}

/** The help of `pith` itself, or of a group such as `pith store`. */
export function listHelp(words: string, summary: string, commands: readonly Command[]): string {
  const listed = commands.filter(isListed);
  const [first] = commands.flatMap(operationsOf);
  return paragraphs(
    `Usage: ${words} COMMAND [OPTIONS]${words === "pith" ? "\n       pith --version" : ""}`,
    `${summary}.`,
    table(listed.map((command) => [lastWord(command), command.summary])),
    `Each command has --help.${first ? ` Example: ${first.example}` : ""}`,
  );
}

export function isListed(command: Command): boolean {
  return !("isUnlisted" in command && command.isUnlisted);
}

export function lastWord({ name }: Command): string {
  return name.slice(name.lastIndexOf(" ") + 1);
}

type Row = readonly [string, string];

function usageWord({ label, type, isOptional }: Field): string {
  const word = `${label === COMMAND_WORDS ? "-- " : ""}${label}${type === "array" ? "..." : ""}`;
  return isOptional ? `[${word}]` : word;
}

function spelling({ isPositional, label, short, value }: Field): string {
  return isPositional ? label : `${short ? `-${short}, ` : ""}${label}${value ? ` ${value}` : ""}`;
}

function table(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(([term]) => term.length));
  return rows.map(([term, meaning]) => `  ${term.padEnd(width)}  ${meaning}`).join("\n");
}

function paragraphs(...texts: (string | undefined)[]): string {
  return `${texts.filter(Boolean).join("\n\n")}\n`;
}
