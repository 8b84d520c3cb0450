// From a request to what becomes of each file. Nothing is written.

import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import { checkPath } from "../../hosts/permissions/guard";
import type { Context } from "../../system/context";
import { attempt, PithError } from "../../text/errors";
import { groupBy } from "../../text/lists";
import { pluralize } from "../../text/words";
import { shownPath } from "../read/file";
import { readSource, type Source } from "../source";
import { resolveAnchor } from "./anchors/resolve";
import type { FileChange } from "./change";
import { FileDraft } from "./draft";
import { refusalAt } from "./failure";
import { linesOf } from "./lines";
import { locate } from "./locate";
import { checkSection } from "./locate-seen";
import type { FailedEdit } from "./receipt";
import { type EditStep, hasTarget } from "./request";
import { identityOf, Overtaken } from "./transaction";

export interface EditPlan {
  readonly changes: readonly FileChange[];
  readonly notes: readonly string[];
  /** Every edit that cannot be made, so that one retry can mend them all. */
  readonly failures: readonly FailedEdit[];
}

/** Each edit is sought in the whole of its file, so the time grows with their number times its size. */
const MOST_SOUGHT_MB = 64;

export async function plan(steps: readonly EditStep[], context: Context): Promise<EditPlan> {
  const drafts = new Map<string, FileDraft>();
  const created = new Map<string, FileChange>();
  const notes: string[] = [];
  const failures: FailedEdit[] = [];
  const sharing = sharingOf(steps);
  let isTooMuch = false;
  // An edit that names no file is in the file of the anchor before it.
  let [anchor, anchoredFile]: (string | undefined)[] = [];

  function draftOf(source: Source): FileDraft {
    const key = identityOf(source.path);
    const draft = drafts.get(key) ?? new FileDraft(source);
    if (draft.source.text !== source.text)
      throw new Overtaken(`${shownPath(source.path, context)} is being changed; try again`);
    drafts.set(key, draft);
    return draft;
  }

  function create(file: string, after: string): void {
    checkPath(file, "write", context);
    const path = resolve(context.cwd, file);
    if (created.has(path) || attempt(() => lstatSync(path)))
      throw new PithError("refused", "the file exists; say what to replace, with at, symbol or old");
    created.set(path, { path, after });
  }

  async function take(step: EditStep): Promise<void> {
    if (step.action === "new" && !hasTarget(step)) return create(step.file ?? "", step.text);
    if (step.at) [anchor, anchoredFile] = [step.at, undefined];
    const anchored = step.at ? resolveAnchor(step.at, context) : undefined;
    anchoredFile = anchored?.source.path ?? anchoredFile;
    const file = step.file ?? anchoredFile;
    if (!file) throw new PithError("refused", `its file is that of ${anchor}, which failed`);
    checkPath(file, "write", context);
    if (anchored && identityOf(resolve(context.cwd, file)) !== identityOf(anchored.source.path))
      throw new PithError("refused", `${step.at} is in ${shownPath(anchored.source.path, context)}; leave file out`);
    const draft = draftOf(anchored?.source ?? readSource(file, context));
    const most = Math.floor((MOST_SOUGHT_MB * 2 ** 20) / draft.source.text.length);
    isTooMuch = (sharing.get(step) ?? 0) > most;
    if (isTooMuch)
      throw new PithError("refused", `a file of this size takes ${pluralize(most, "edit")} at once; split the request`);
    if (step.action === "delete" && !hasTarget(step)) return draft.delete(step.index);
    if (anchored) await checkSection([anchored.read], draft.source, anchored.lines, context);
    const { splices, note } = await locate(step, draft.source, draft.text, anchored?.lines, context);
    draft.add(splices, step);
    for (const each of [anchored?.hasMoved && "had moved", note]) if (each) notes.push(`edits[${step.index}] ${each}`);
  }

  for (const step of steps) {
    await take(step).catch((error: unknown) => {
      if (!(error instanceof PithError) || error instanceof Overtaken) throw error;
      const file = step.file ?? anchoredFile;
      failures.push({ edit: step.index, file: file && shownPath(file, context), message: error.message });
    });
    if (isTooMuch) break;
  }
  for (const draft of drafts.values()) {
    const { source, text } = draft;
    for (const { index, span, message: fault } of await draft.faults()) {
      const { message } = refusalAt(source, [linesOf(text, span)], `${fault}; use at, or an exact old`, context);
      failures.push({ edit: index, file: shownPath(source.path, context), message });
    }
  }
  return { changes: [...[...drafts.values()].map(({ change }) => change), ...created.values()], notes, failures };
}

/** For each edit, how many name the same file or anchor, or inherit it. */
function sharingOf(steps: readonly EditStep[]): Map<EditStep, number> {
  let anchor: string | undefined;
  const groups = groupBy(steps, ({ file, at }) => {
    anchor = at?.split(":")[0] ?? anchor;
    return file ?? anchor;
  });
  return new Map([...groups.values()].flatMap((group) => group.map((step) => [step, group.length])));
}
