import type { Context } from "../../system/context";
import { clip } from "../../text/clip";
import { redact } from "../../text/redact";
import { pluralize } from "../../text/words";
import { shownPath } from "../read/file";
import type { FileChange } from "./change";
import { diagnosticsCausedBy } from "./diagnostics";
import { numbered } from "./failure";
import { answer, describe, describeWritten, type EditResult, type FailedEdit, receiptLines, refused } from "./receipt";
import { isGrammarInDoubt, MOST_CHECKED_CHARACTERS, newSyntaxError } from "./syntax";
import { commit, preview } from "./transaction";

export type { EditResult };

export interface ApplyOptions {
  readonly dryRun?: boolean;
  /** Writes even what has a new syntax error. */
  readonly force?: boolean;
  /** Further lines for the receipt. */
  readonly notes?: readonly string[];
}

/** Checks the changes, and writes all of them or none. */
export async function applyChanges(
  wanted: readonly FileChange[],
  { dryRun, force, notes = [] }: ApplyOptions,
  context: Context,
): Promise<EditResult> {
  const changes = wanted.filter(({ before, after }) => before?.text !== after);
  if (changes.length === 0)
    return answer(["[pith] nothing to change: the text is so already"], { status: "unchanged" }, context);
  const { failures, doubts } = await checkSyntax(force ? [] : changes, context);
  if (failures.length > 0) return refused(failures, context);

  if (dryRun) {
    const lines = [
      `[pith] dry run: ${pluralize(changes.length, "file")} would change`,
      ...notes,
      ...doubts,
      redact(preview(changes, context)).replace(/\n$/, ""),
    ];
    return answer(lines, { status: "previewed", files: changes.map((change) => describe(change, context)) }, context);
  }

  const { receipt } = commit(changes, context);
  const files = changes.map((change) => describeWritten(change, context));
  const { diagnostics, notes: serverNotes } = await diagnosticsCausedBy(changes, context);
  const unchecked = changes.filter(({ after = "" }) => after.length > MOST_CHECKED_CHARACTERS);
  const lines = [
    ...receiptLines("edited", receipt, files),
    ...notes,
    ...doubts,
    ...unchecked.map(({ path }) => `${shownPath(path, context)} is too large for the syntax check`),
    ...diagnostics.map(
      ({ file, line, column, severity, message }) => `${file}:${line}:${column} ${severity}: ${message}`,
    ),
    ...serverNotes,
  ];
  return answer(lines, { status: "applied", receipt, files, diagnostics }, context);
}

async function checkSyntax(changes: readonly FileChange[], context: Context) {
  const failures: FailedEdit[] = [];
  const doubts: string[] = [];
  for (const change of changes) {
    const line = await newSyntaxError(change);
    if (line === undefined) continue;
    if (await isGrammarInDoubt(change)) {
      const code = clip(redact(change.after?.split("\n")[line - 1] ?? "").trim(), 120);
      doubts.push(
        `${shownPath(change.path, context)}:${line} may have a syntax error, or syntax that the grammar lacks: ${code}`,
      );
      continue;
    }
    const result = numbered(change.after ?? "", [{ first: line - 2, last: line + 1 }]);
    const message = `new syntax error at line ${line}; mend the edit, or use --force if the grammar is wrong. It would read:${result}`;
    failures.push({ file: shownPath(change.path, context), message });
  }
  return { failures, doubts };
}
