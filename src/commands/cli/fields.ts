import * as v from "valibot";
import { COMMAND_WORDS, type FieldHelp, type Operation } from "../ops/operation";

/** One input of an operation, as the command line sees it. */
export interface Field extends FieldHelp {
  readonly name: string;
  /** Without its dashes. */
  readonly flag: string;
  readonly type: string;
  /** The only values that it takes, if they are few. */
  readonly choices?: readonly string[];
  readonly description: string;
  readonly isOptional: boolean;
  readonly isPositional: boolean;
  /** How usage and errors spell it. */
  readonly label: string;
}

export function fieldsOf(operation: Operation): Field[] {
  return Object.entries(operation.input.entries)
    .map(([name, schema]) => {
      const help: FieldHelp = v.getMetadata(schema);
      const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
      const isPositional = operation.positionals?.includes(name) ?? false;
      return {
        ...help,
        name,
        flag,
        type: "wrapped" in schema ? (schema.wrapped as v.GenericSchema).type : schema.type,
        choices: "options" in schema && schema.type === "picklist" ? (schema.options as string[]) : help.choices,
        description: v.getDescription(schema) ?? "",
        isOptional: schema.type === "optional",
        isPositional,
        label: isPositional ? (help.value ?? name.toUpperCase()) : `--${flag}`,
      };
    })
    .filter((field) => !field.programsOnly);
}

/** The operation runs another program: the last words are that program's, and so is the exit status. */
export function takesCommand(fields: readonly Field[]): boolean {
  return fields.some((field) => field.isPositional && field.value === COMMAND_WORDS);
}
