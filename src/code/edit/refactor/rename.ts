// Plans a rename:
//
//     rename-subject.ts    finds the declarations that get the new name
//     rename-relatives.ts  adds the members that are tied to them
//     rename-lookalikes.ts tells which others may be
//     rename-tests.ts      adds what a test runner ties to them
//     rename-contracts.ts  refuses a name that a library fixes, and lists where one may
//     rename-uses.ts       judges each place in the code that has the old one
//     rename-calls.ts      helps it to tell Python's methods apart
//     rename-server.ts     lets a language server settle what that left in doubt
//     rename-followers.ts  lists what would have to follow a place that is in doubt
//     rename-clashes.ts    refuses a name that is taken
//     rename-mentions.ts   looks at strings, comments and other files
//     rename-strings.ts    tells it which strings may be references
//     rename-computed.ts   lists the lookups by a computed name

import { join, resolve } from "node:path";
import type { Context } from "../../../system/context";
import { realPath } from "../../../system/paths";
import { relativePath } from "../../../system/platform/path-names";
import { PithError } from "../../../text/errors";
import { groupBy } from "../../../text/lists";
import { pluralize } from "../../../text/words";
import { openReferenceProject, type ReferenceProject } from "../../graph/references/project";
import { openIndex } from "../../index/index";
import { isCodeLanguage } from "../../parse/quirks";
import { readSource } from "../../source";
import type { EditStep } from "../request";
import { leavePlace, type ProjectEdit } from "./project-edit";
import { checkNewName } from "./rename-clashes";
import { listComputedLookups, listOpenLookups, listVisitorMethods } from "./rename-computed";
import { checkContracts } from "./rename-contracts";
import { listFollowers } from "./rename-followers";
import { judgeMentions } from "./rename-mentions";
import { consultServer } from "./rename-server";
import { findRenameSubject, type RenameSubject } from "./rename-subject";
import { judgeExamples } from "./rename-tests";
import { judgeUses, type NameUse, UNKNOWN_TYPE } from "./rename-uses";

export async function planRename(
  { file: given = "", symbol = "", text: name }: EditStep,
  context: Context,
): Promise<ProjectEdit> {
  readSource(given, context);
  const index = await openIndex(context);
  const file = relativePath(realPath(index.root), realPath(resolve(context.cwd, given)));
  if (!isCodeLanguage(index.parsed(file).language))
    throw new PithError(
      "refused",
      "it is no code that the project's index has; replace the text, with old, new and word",
    );
  const project = await openReferenceProject(index, file);
  const subject = findRenameSubject(project, file, symbol);
  if (subject.word === name) return { files: [], left: [], notes: [] };

  const crossings = checkContracts(project, subject);
  const { uses: named, notes } = await consultServer(
    project,
    subject,
    name,
    judgeUses(project, subject, name),
    context,
  );
  const uses = [...listFollowers(project, subject, named), ...judgeExamples(project, subject, name)];
  const renamed = uses.filter(({ text }) => text !== undefined);
  checkNewName(project, subject, renamed, name, context);
  const open = (each: string) => ({ path: join(index.root, each), text: project.text(each) });
  const files = [...groupBy(renamed, (use) => use.file)].map(([each, own]) => ({
    ...open(each),
    splices: own.map(({ span, text = "" }) => ({ span, text })),
  }));
  const openLookups = listOpenLookups(project, subject);
  const mentions = judgeMentions(project, subject, uses, openLookups.length > 0, context);
  // A member that the code never names, or that strings do, is likely to be what such a lookup finds.
  const isFoundByName = renamed.length === subject.declarations.length || mentions.left.length > 0;
  const left = uses.flatMap(({ file, span, doubt }) => (doubt ? leavePlace(open(file), span[0], doubt) : []));
  const done = `renamed ${subject.word} to ${name} in ${pluralize(renamed.length, "place")}`;
  return {
    files,
    left: [
      ...left,
      ...crossings,
      ...mentions.left,
      ...(isFoundByName ? openLookups : []),
      ...listComputedLookups(project, subject, context),
      ...listVisitorMethods(project, subject, context),
    ],
    notes: [[done, ...mentions.notes].join("; "), ...subject.warnings, ...nameRivals(project, subject, uses), ...notes],
  };
}

const MOST_RIVALS = 5;

/** One call on a value of unknown type may reach the methods of several classes, which then have to keep one name. */
function nameRivals(
  project: ReferenceProject,
  { word, namesakes, owners }: RenameSubject,
  uses: readonly NameUse[],
): string[] {
  if (owners.length === 0 || !uses.some(({ doubt }) => doubt === UNKNOWN_TYPE.doubt)) return [];
  const rivals = [...new Set(namesakes.flatMap((name) => project.definitionOf(name)?.symbol.owners.at(-1) ?? []))];
  const more = rivals.length > MOST_RIVALS ? ` and ${rivals.length - MOST_RIVALS} more` : "";
  return rivals.length > 0
    ? [`where the type is not known, ${word} may also be that of ${rivals.slice(0, MOST_RIVALS).join(", ")}${more}`]
    : [];
}
