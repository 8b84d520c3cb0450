// Runs edits of one file in this process, as far as a dry run goes.

import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { applyChanges, editFiles } from "../../src/code/edit/edit";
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

/** A change that is expected, as `⟦old→new⟧`. */
const CHANGE = /⟦([^⟧→]*)(?:→([^⟧]*))?⟧/g;

const namePlace = (file, line, follows) => `${file}:${line}${follows ? " follows" : ""}`;

/**
 * Writes a project, and edits it in this process. In its files `⟦old→new⟧` marks what must change, `⟦old⟧` what must
 * become `fallback`, and a line that ends in `LEFT` one that must be listed. One that ends in `FOLLOWS` must be
 * listed only for going with such a line. `moved` gives the files' new paths.
 */
export async function editProject(files: Record<string, string>, edits: Edit[], { fallback = "", moved = {} } = {}) {
  const box = sandbox();
  const context = { cwd: box.cwd, env: box.env, ownsProcess: false, warn: () => {} };
  const mapTexts = (write) => Object.fromEntries(Object.entries(files).map(write));
  const before = mapTexts(([file, text]) => [file, text.replace(CHANGE, "$1")]);
  for (const [file, text] of Object.entries(before)) box.write(file, text);
  const wanted = {
    files: mapTexts(([file, text]) => [
      moved[file] ?? file,
      text.replace(CHANGE, (_, _old, fresh = fallback) => fresh),
    ]),
    left: Object.entries(files)
      .flatMap(([file, text]) =>
        text
          .split("\n")
          .flatMap((line, at) =>
            /(?:LEFT|FOLLOWS)$/.test(line) ? namePlace(moved[file] ?? file, at + 1, line.endsWith("FOLLOWS")) : [],
          ),
      )
      .sort(),
  };
  const readAll = () =>
    Object.fromEntries(
      readdirSync(box.cwd, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .map((path) => [relative(box.cwd, path), readFileSync(path, "utf8")]),
    );
  const result = await editFiles({ edits }, context);
  const left = result.left.map(({ file, line, cause }) => namePlace(file, line, cause === "goes with a listed one"));
  const found = { files: readAll(), left: left.sort() };
  return { box, result, before, wanted, found, readAll, undo: () => editFiles({ undo: result.receipt }, context) };
}
