import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { type ApplyOptions, applyChanges } from "./apply";
import { plan } from "./plan";
import { forOneRequest } from "./readings";
import { answer, describeWritten, type EditResult, receiptLines, refused } from "./receipt";
import { type Edit, EXAMPLE, stepsOf } from "./request";
import { inTurn, recover, undo } from "./transaction";

export interface EditInput extends Omit<ApplyOptions, "notes"> {
  readonly edits?: readonly Edit[];
  readonly undo?: string;
}

export async function edit(
  { edits = [], undo: receipt, ...options }: EditInput,
  context: Context,
): Promise<EditResult> {
  for (const line of recover(context)) context.warn(line);
  if (receipt !== undefined) {
    if (edits.length > 0 || options.dryRun || options.force)
      throw new PithError("usage", "undo takes only a receipt; pith get RECEIPT shows what it would take back");
    return undone(receipt, context);
  }
  if (edits.length === 0) throw new PithError("usage", `edits is missing or empty; send ${EXAMPLE}`);
  const request = forOneRequest(context);
  return inTurn(async () => {
    const { changes, notes, failures } = await plan(stepsOf(edits), request);
    return failures.length > 0 ? refused(failures, context) : applyChanges(changes, { ...options, notes }, context);
  });
}

function undone(earlier: string, context: Context): EditResult {
  const { changes, receipt } = undo(earlier, context);
  const files = changes.map((change) => describeWritten(change, context));
  return answer(receiptLines("restored", receipt, files), { status: "applied", receipt, files }, context);
}
