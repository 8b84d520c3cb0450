import { type Command, operationsOf } from "../ops/operation";
import { operationHelp } from "./help";

const INTRODUCTION = `# Command reference

<!-- Written by the build, from src/ops. -->

Results go to stdout and diagnostics to stderr. The exit status is 0 for success, 1 for not found or refused, and 2 for
wrong usage; \`run\` exits as its command did.
`;

export function referencePage(catalog: Command): string {
  const sections = operationsOf(catalog).map(
    (operation) => `## pith ${operation.name}\n\n\`\`\`text\n${operationHelp(operation)}\`\`\`\n`,
  );
  return [INTRODUCTION, ...sections].join("\n");
}
