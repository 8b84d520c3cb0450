// Random edits of random files: the bytes outside the target never change, and nearly every valid edit is applied.

import fc from "fast-check";
import { expect, test } from "vitest";
import type { Edit } from "../../src/code/edit/request";
import { sandbox } from "../support/sandbox";
import { tryEdit } from "./support";

/** `NAME` is a function's name, `TEXT` a string's text, and `»` the place of a line's indent. */
interface Language {
  readonly file: string;
  readonly head: string;
  readonly tail: string;
  readonly indent: string;
  readonly comment: string;
  readonly decorator?: string;
  readonly function: string;
  /** Two definitions on one line, of which `NAME` is the first. */
  readonly pair: string;
}

const LANGUAGES: readonly Language[] = [
  {
    file: "a.py",
    head: "#!/usr/bin/env python\nclass A:\n",
    tail: "",
    indent: "    ",
    comment: "#",
    decorator: "@guard(1)",
    function: '»def NAME(s):\n»    return call(NAME_id, """TEXT""")',
    pair: "»NAME = lambda s: 1; other = 2",
  },
  {
    file: "a.ts",
    head: "class A {\n",
    tail: "}\n",
    indent: "  ",
    comment: "//",
    decorator: "@guard(1)",
    function: "»NAME() {\n»  return call(NAME_id, `TEXT`);\n»}",
    pair: "»NAME() {} #other() {}",
  },
  {
    file: "a.go",
    head: "package a\n\n",
    tail: "",
    indent: "",
    comment: "//",
    decorator: "//go:noinline",
    function: "»func NAME() {\n»\tcall(NAME_id, `TEXT`)\n»}",
    pair: "»var NAME, other = 1, 2",
  },
  {
    file: "a.rs",
    head: "impl A {\n",
    tail: "}\n",
    indent: "    ",
    comment: "//",
    decorator: "#[inline]",
    function: '»fn NAME() {\n»    call(NAME_id, r#"TEXT"#);\n»}',
    pair: "»fn NAME() {} fn other() {}",
  },
  {
    file: "a.java",
    head: "class A {\n",
    tail: "}\n",
    indent: "\t",
    comment: "//",
    decorator: "@Guard(1)",
    function: '»void NAME() {\n»\tcall(NAME_id, """\nTEXT""");\n»}',
    pair: "»static final int NAME = 1, other = 2;",
  },
  {
    file: "a.rb",
    head: "class A\n",
    tail: "end\n",
    indent: "  ",
    comment: "#",
    decorator: "sig { void }",
    function: "»def NAME\n»  call(NAME_id, <<END)\nTEXT\nEND\n»end",
    pair: "»def NAME; end; def other; end",
  },
  {
    file: "a.cpp",
    head: "class A {\n",
    tail: "};\n",
    indent: "  ",
    comment: "//",
    decorator: "UFUNCTION(Server)",
    function: '»void NAME() {\n»  call(NAME_id, R"(TEXT)");\n»}',
    pair: "»void NAME(); int other;",
  },
  {
    file: "a.sh",
    head: "#!/bin/sh\n",
    tail: "",
    indent: "",
    comment: "#",
    function: "»NAME() {\n»  call NAME_id, - <<END\nTEXT\nEND\n»}",
    pair: "»NAME() { a; }; other() { b; }",
  },
];

const text = fc.string({
  unit: fc.constantFrom("a", " ", "\n", "\n  ", "\t", "// ", "# ", "}", "é", "'"),
  maxLength: 8,
});
const member = fc.record({
  text,
  hasComment: fc.boolean(),
  hasDecorator: fc.boolean(),
  isPair: fc.nat(5).map((n) => n === 3),
  gap: fc.constantFrom("", "\n"),
});
type Member = typeof member extends fc.Arbitrary<infer Value> ? Value : never;
const WAYS = ["replace", "replace in place", "delete", "before", "after", "old", "loose old"] as const;

function write(language: Language, name: string, { text, hasComment, hasDecorator, isPair }: Member, indent: string) {
  const lines = [
    hasComment && `»${language.comment} It's "NAME".`,
    hasDecorator && !isPair && language.decorator && `»${language.decorator}`,
    isPair ? language.pair : language.function,
  ];
  const code = `${lines.filter(Boolean).join("\n")}\n`;
  return code.replaceAll("NAME", name).replaceAll("»", indent).replace("TEXT", text);
}

/** The edit of `target`, and what must then stand in its place. Nothing, if the edit would take a neighbour along. */
function request(language: Language, way: (typeof WAYS)[number], target: Member, fresh: Member): [Edit, string?] {
  const both = (name: string, each: Member) =>
    ["", language.indent].map((indent) => write(language, name, each, indent));
  const [bare = "", placed = ""] = both("target", target);
  const isInsertion = way === "before" || way === "after";
  const [added = "", fitted = ""] = both(isInsertion ? "fresh" : "target", { ...fresh, isPair: false });
  if (isInsertion) return [{ symbol: "target", [way]: added }, way === "before" ? fitted + placed : placed + fitted];
  if (way === "old") return [{ old: placed, new: fitted }, fitted];
  if (way === "loose old")
    return [{ old: bare.replace("_id, ", "_id,  ").replace(/ (?=#?other)/, "  "), new: added }, fitted];
  const edit = way === "delete" ? { delete: true } : { new: way === "replace" ? added : fitted };
  return target.isPair
    ? [{ symbol: "target", ...edit }]
    : [{ symbol: "target", ...edit }, way === "delete" ? "" : fitted];
}

test.each(LANGUAGES)("an edit of $file changes only its target", async (language) => {
  const box = sandbox();
  let [runs, valid, applied] = [0, 0, 0];
  const cases = fc.record({
    above: fc.array(member, { maxLength: 2 }),
    target: member,
    below: fc.array(member, { minLength: 1, maxLength: 2 }),
    fresh: member,
    way: fc.constantFrom(...WAYS),
    eol: fc.constantFrom("\n", "\r\n"),
  });
  const property = fc.asyncProperty(cases, async ({ above, target, below, fresh, way, eol }) => {
    const all = (members: readonly Member[], prefix: string) =>
      members.map((each, index) => write(language, prefix + index, each, language.indent) + each.gap).join("");
    const fileWith = (middle: string) =>
      (language.head + all(above, "up") + middle + all(below, "down") + language.tail).replaceAll(
        "\n",
        language.file === "a.sh" ? "\n" : eol,
      );
    const [edit, expected] = request(language, way, target, fresh);
    // Under one name, each file would count as a change to the one before.
    const { after } = await tryEdit(
      `${runs++}/${language.file}`,
      fileWith(write(language, "target", target, language.indent)),
      edit,
      box,
    );
    if (expected !== undefined) valid++;
    if (after === undefined) return;
    applied++;
    expect(after).toBe(expected === undefined ? undefined : fileWith(expected));
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
  expect(valid).toBeGreaterThan(10);
  expect(applied).toBeGreaterThanOrEqual(valid * 0.9);
});
