// Runs edits of one file in this process, as far as a dry run goes.

import { applyChanges } from "../../src/code/edit/edit";
import { planEdits } from "../../src/code/edit/plan";
import { type Edit, toEditSteps } from "../../src/code/edit/request";
import { sandbox } from "../support/sandbox";

/** `after` is absent if the edit is refused. `said` has the notes, or the causes of the refusal. */
export async function tryEdit(file: string, text: string, edit: Edit, box = sandbox()) {
  const context = { cwd: box.cwd, env: box.env, ownsProcess: false, warn: () => {} };
  box.write(file, text);
  const { changes, notes, failures } = await planEdits(toEditSteps([{ file, ...edit }]), context);
  if (failures.length > 0) return { said: failures.map(({ message }) => message).join("\n") };
  const { status, text: said } = await applyChanges(changes, { dryRun: true, notes }, context);
  return { after: status === "refused" ? undefined : changes[0]?.after, said: said.split(/^(?:diff --git|--- )/m)[0] };
}
