// Looks at a rename's old name where it is no code that pith resolves: in strings, in comments and in other files. None
// of these changes. Those that a program may use as a reference are listed, and the rest are counted.

import { join, parse } from "node:path";
import type { Context } from "../../../system/context";
import { memoize } from "../../../text/memoize";
import { lineStart } from "../../../text/offsets";
import { pluralize, shellQuote } from "../../../text/words";
import { findField } from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";
import type { SourceTree } from "../../graph/references/scopes";
import { listKnownFiles } from "../../index/project-files";
import { detectLanguage } from "../../parse/languages";
import { collectLiterals, literalAt } from "../../parse/literals";
import { findWholeWords } from "../../words";
import { findTextsWith, type LeftPlace, leavePlace } from "./project-edit";
import { IN_EXAMPLE, IN_PATH, makeStringJudge } from "./rename-strings";
import type { RenameSubject } from "./rename-subject";
import type { NameUse } from "./rename-uses";

/** Files that pith does not parse, and that can use a family's names. */
const HOLDS_CODE: Readonly<Record<string, RegExp>> = {
  javascript: /\.(?:vue|svelte|astro|mdx)$/,
  python: /\.(?:pyx|pxd|ipynb)$/,
  go: /\.(?:s|tmpl|gohtml)$/,
};
const SETTINGS_FILE = /\.(?:toml|cfg|ini)$/;
/** After a dot in a template's tag, which may have begun lines before: `{{ .Total }}`, `{% if cart.total %}`. */
const IN_TAG = /(?:\{\{|\{%|<%|[$#]\{)(?:(?!%[}>])[^}])*\.$/;
const TEMPLATE_FILE = /\.(?:html?|jinja2?|j2|njk|ejs|hbs|mustache|liquid|tpl)$/;
/** By these a Python project runs the examples in its documents as tests. */
const RUNS_EXAMPLES = ["--doctest-glob", "doctest.testfile", "DocFileSuite"];
/** A type in a doc comment, which TypeScript checks in a JavaScript file: `@param {Cart} cart`. */
const IN_DOC_TYPE = /@(?!link)\w+\s+\{[^}]*$/;

export function judgeMentions(
  project: ReferenceProject,
  subject: RenameSubject,
  uses: readonly NameUse[],
  isLookedUp: boolean,
  context: Context,
) {
  const { word, sources } = subject;
  const { root, listed } = project.index;
  const caller = { ...context, encoding: undefined };
  const judged = new Set(uses.map(({ file, span }) => `${file}:${span[0]}`));
  const left: LeftPlace[] = [listMangledNames, listFileName].flatMap((list) => list(project, subject));
  const isReference = makeStringJudge(project, subject, isLookedUp);
  const isInProject = memoize((text) => findTextsWith([text], root, listed, caller).length > 0);
  let others = 0;
  for (const found of findTextsWith([word], root, listed, caller)) {
    const { file, text } = found;
    const source = sources.find((each) => each.file === file);
    const literals = source ? collectLiterals(source.root, text) : [];
    const isUnread = HOLDS_CODE[project.family]?.test(file) || (found.isUnfit && project.speaks(detectLanguage(file)));
    for (const at of findWholeWords(text, word).slice(0, found.isUnfit ? 1 : undefined)) {
      const isPartOfName =
        text[at - 1] === "$" ||
        isInPrivateName(source, at) ||
        (project.family !== "rust" && text[at + word.length] === "$");
      if (judged.has(`${file}:${at}`) || isPartOfName) continue;
      const before = text.slice(Math.max(lineStart(text, at), at - 200), at);
      const after = text.slice(at + word.length, at + word.length + 20);
      const { kind, span } = literalAt(literals, at) ?? {};
      const isWhole = span?.[0] === at - 1 && span[1] === at + word.length + 1;
      const node = source?.root.descendantForIndex(at, at + word.length);
      const isInTag = subject.owners.length > 0 && IN_TAG.test(text.slice(Math.max(span?.[0] ?? 0, at - 400), at));
      if (kind === "string" && (isInTag || isReference({ file, before, after, isWhole, string: node?.parent })))
        left.push(leavePlace(found, at, "in a string"));
      else if (kind === "comment" && /\.[cm]?jsx?$/.test(file) && IN_DOC_TYPE.test(before))
        left.push(leavePlace(found, at, "in a comment's type"));
      else if (isInTag && TEMPLATE_FILE.test(file)) left.push(leavePlace(found, at, "in a template"));
      else if (!source && project.family === "python" && IN_EXAMPLE.test(before) && RUNS_EXAMPLES.some(isInProject))
        left.push(leavePlace(found, at, "in an example"));
      else if (isUnread || (SETTINGS_FILE.test(file) && (IN_PATH.test(before) || before.includes("usefixtures"))))
        left.push(leavePlace(found, at, "not parsed"));
      else if (node && !kind && node.isNamed && node.text !== word && node.type !== "jsx_text")
        left.push(leavePlace(found, at, "not parsed"));
      else others++;
    }
  }
  const hidden = listKnownFiles(root, context.env).filter(
    (file) => project.speaks(detectLanguage(file)) && project.index.isHidden(file),
  );
  const notes = [
    others > 0 && `comments and text keep it in ${pluralize(others, "place")}: pith find -w ${shellQuote(word)}`,
    hidden.length > 0 && `the host's rules hide ${pluralize(hidden.length, "file")} that may use it`,
  ];
  return { left, notes: notes.filter((note) => note !== false) };
}

/** JavaScript's `#total` is another name than `total`. */
const isInPrivateName = (source: SourceTree | undefined, at: number) =>
  source?.root.descendantForIndex(at, at + 1)?.type === "private_property_identifier";

/** Outside its class, Python's `Cart.__total` is `_Cart__total`, which has both names in it. */
function listMangledNames(
  project: ReferenceProject,
  { word, owners, declarations: [first] }: RenameSubject,
): LeftPlace[] {
  if (project.family !== "python") return [];
  const isClass = first.parent?.type === "class_definition";
  const names = isClass
    ? [...new Set(first.parent.text.match(/\b__\w+/g))].map((member) => `_${word}${member}`)
    : owners.filter(() => word.startsWith("__")).map((type) => `_${findField(type, "name")?.text}${word}`);
  const listIn = (file: string, name: string) =>
    findWholeWords(project.text(file), name).map((at) => leaveAt(project, file, at, "named after it"));
  return names.flatMap((name) => project.index.filesWith(name).flatMap((file) => listIn(file, name)));
}

/** Java keeps a public class in a file of its name. */
function listFileName(project: ReferenceProject, { word, declarations: [first] }: RenameSubject): LeftPlace[] {
  const { file } = project.sourceOf(first);
  return parse(file).base === `${word}.java` ? [leaveAt(project, file, first.startIndex, "move its file too")] : [];
}

export const leaveAt = (project: ReferenceProject, file: string, offset: number, cause: string) =>
  leavePlace({ path: join(project.index.root, file), text: project.text(file) }, offset, cause);
