import { parseArgs } from "node:util";
import { PithError } from "../../text/errors";
import { suggestNames } from "../../text/nearest";
import type { Operation } from "../ops/operation";
import { type Field, fieldsOf, takesCommand } from "./fields";

export interface Invocation {
  readonly input: Record<string, unknown>;
  readonly json: boolean;
  readonly help: boolean;
}

export function readArguments(operation: Operation, args: readonly string[]): Invocation {
  const fields = fieldsOf(operation);
  // Without flags, Node's parser is not worth loading.
  if (args[0] === "--") return { input: placeWords(operation, fields, args.slice(1)), json: false, help: false };
  const flags = fields.filter((field) => !field.isPositional);
  const options = Object.fromEntries(
    flags.map(({ flag, type, short }) => [
      flag,
      { type: type === "boolean" ? ("boolean" as const) : ("string" as const), ...(short && { short }) },
    ]),
  );
  const { tokens } = parseArgs({ args: [...args], options, strict: false, allowPositionals: true, tokens: true });

  const input: Record<string, unknown> = {};
  let words: string[] = [];
  let [json, help] = [false, false];
  for (const token of tokens) {
    if (token.kind === "option-terminator") continue;
    if (token.kind === "positional") {
      if (takesCommand(fields)) {
        words = args.slice(token.index);
        break;
      }
      words.push(token.value);
    } else if (token.name === "json") json = true;
    else if (token.name === "help" || token.name === "h") help = true;
    else {
      const field = flags.find(({ flag }) => flag === token.name);
      const known = [...flags.map(({ label }) => label), "--json", "--help"];
      if (!field) throw new PithError("usage", `unknown flag ${token.rawName}; ${suggestNames(token.rawName, known)}`);
      const value = flagValue(
        field,
        token.value === "--" && !token.inlineValue && takesCommand(fields) ? undefined : token.value,
      );
      input[field.name] = field.type === "array" ? [input[field.name] ?? [], value].flat() : value;
    }
  }
  return { input: { ...input, ...placeWords(operation, fields, words) }, json, help };
}

function flagValue(field: Field, text: string | undefined): unknown {
  if (field.type === "boolean") {
    if (text !== undefined) throw new PithError("usage", `${field.label} takes no value`);
    return true;
  }
  if (text === undefined) throw new PithError("usage", `${field.label} needs a value: ${field.label} ${field.value}`);
  return field.type === "number" && /^-?\d*\.?\d+$/.test(text) ? Number(text) : text;
}

function placeWords(operation: Operation, fields: readonly Field[], words: string[]): Record<string, unknown> {
  const placed: Record<string, unknown> = {};
  for (const name of operation.positionals ?? []) {
    const field = fields.find((each) => each.name === name);
    if (field && words.length > 0)
      placed[name] = field.type === "array" ? words.splice(0) : flagValue(field, words.shift());
  }
  if (words.length === 0) return placed;
  throw new PithError("usage", `unexpected argument ${JSON.stringify(words[0])}; see pith ${operation.name} --help`);
}
