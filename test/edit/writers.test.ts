// Edits of a file that others write too: no change is lost, and no edit lands in another symbol or section.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { seeded } from "../../bench/edit/drift.mjs";
import { editFiles } from "../../src/code/edit/edit";
import type { Edit } from "../../src/code/edit/request";
import { readTargets } from "../../src/code/read/read";
import { sandbox } from "../support/sandbox";

function shared(file: string, content: string) {
  const box = sandbox();
  const path = box.write(file, content);
  /** Without a session, nothing tells one writer from another. */
  function writer(session?: string) {
    const env = { ...box.env, CODEX_THREAD_ID: session };
    const context = { cwd: box.cwd, env, ownsProcess: false, warn: () => {} };
    return {
      read: async (part = "", plain = false) =>
        (await readTargets({ targets: [file + part], plain }, context)).slices[0],
      send: (one: Edit) => editFiles({ edits: [{ file, ...one }] }, context),
    };
  }
  return {
    box,
    writer,
    ...writer(),
    write: (text: string) => box.write(file, text),
    text: () => readFileSync(path, "utf8"),
  };
}

const pay = (...body: string[]) => `def pay(x):\n${body.map((line) => `    ${line}\n`).join("")}`;
const OTHER = "\n\ndef other():\n    audit()\n";
const PAY = pay("check(x)", "fee = 1", "return x");
const STALE = { symbol: "pay", new: pay("check(x)", "fee = 1", "return x + fee") };

describe("replacing a symbol", () => {
  const changes = [
    ["added", "    return x\n", "    audit()\n    return x\n"],
    ["changed", "fee = 1", "fee = 2"],
    ["removed", "    check(x)\n", ""],
    ["indented", "    fee = 1\n", "    if x:\n        fee = 1\n"],
  ];
  const ways = ["by hand", "by pith", "by pith and its symbol"];
  test.each(changes.flatMap((change) => ways.map((way) => [change[0], way, change[1], change[2]])))(
    "is refused after a line was %s %s, though other parts were read since",
    async (_, way, old, fresh) => {
      const { read, send, write, text } = shared("h.py", PAY + OTHER);
      await read("#pay");
      const changed = PAY.replace(old, fresh);
      if (way === "by hand") write(changed + OTHER);
      else await send(way === "by pith" ? { old, new: fresh } : { symbol: "pay", new: changed });
      await read("#other");
      await read("#other", true);
      await read(":1");
      await send({ symbol: "other", after: "# End." });
      const refusal = await send(STALE);
      expect(refusal.text.replace(/^\d+\t/gm, "")).toContain(changed.trimEnd());
      expect([refusal.status, text()]).toEqual(["refused", `${changed}${OTHER}# End.\n`]);
      expect((await send(STALE)).status).toBe("applied");
    },
  );

  test("needs no new read after its author's own edits, or one that showed the change", async () => {
    const { read, send, write, text } = shared("h.py", PAY + OTHER);
    await read("#pay");
    await send({ old: "fee = 1", after: "    log(fee)\n    tax = 2" });
    await send({ symbol: "pay", new: pay("log(fee)", "return 0") });
    expect(text()).toBe(pay("log(fee)", "return 0") + OTHER);
    write(pay("log(fee)", "audit()", "return 0") + OTHER);
    await read(":3");
    await send({ symbol: "pay", new: pay("log(fee)", "return 1") });
    expect(text()).toBe(pay("log(fee)", "return 1") + OTHER);
  });

  test.each([
    ["added by pith", "    return x\n", "    audit()\n    return x\n"],
    ["changed by pith", "fee = 1", "fee = 2"],
    ["added by hand", "    fee = 1\n", "    audit()\n    fee = 1\n"],
    ["changed by hand", "fee = 1", "fee = 2"],
    ["removed by hand", "    check(x)\n", ""],
  ])("is refused once after a line was %s, and read by a caller in the same session", async (way, old, fresh) => {
    const { read, send, write, text } = shared("h.py", PAY + OTHER);
    await read("#pay");
    const changed = PAY.replace(old, fresh) + OTHER;
    if (way.endsWith("hand")) write(changed);
    else await send({ old, new: fresh });
    await read();
    expect([(await send(STALE)).status, text()]).toEqual(["refused", changed]);
    const third = { symbol: "pay", new: STALE.new.replace("x + fee", "x - fee") };
    expect([(await send(third)).status, text()]).toEqual(["refused", changed]);
    await send({ symbol: "other", after: "# End." });
    expect((await send(STALE)).status).toBe("applied");
  });

  test.each([
    ["builds on the change", pay("check(x)", "fee = 2", "return x + fee")],
    ["revises it", pay("check(x)", "fee = 3", "return x + fee")],
    ["only reverts it", PAY],
    ["is all new", pay("return 0")],
  ])("after a new read applies if the text %s", async (_, wanted) => {
    const { read, send, text } = shared("h.py", PAY);
    await read();
    await send({ old: "fee = 1", new: "fee = 2" });
    await read();
    await send({ symbol: "pay", new: wanted });
    expect(text()).toBe(wanted);
  });

  test("does not count what another session has read", async () => {
    const { writer, write } = shared("h.py", PAY + OTHER);
    await writer("one").read("#pay");
    write(PAY.replace("1", "2") + OTHER);
    await writer("two").read("#pay");
    expect((await writer("one").send(STALE)).status).toBe("refused");
  });
});

describe("an edit that is already made", () => {
  test.each<Edit>([
    { old: "return x", new: "return x + fee" },
    { old: "fee", new: "base_fee", all: true },
    { old: "fee = 1", after: "    audit()" },
    { at: "3", before: "    audit()" },
    { at: "3", new: "    fee = 1\n    audit()" },
    { symbol: "pay", after: "def refund(): pass" },
    { symbol: "pay", new: `def refund(): pass\n${PAY}` },
    { before: "import os" },
    { after: "pay(1)" },
  ])("is refused when it is sent again, and applies after an undoing: %j", async (one) => {
    const { box, read, send, writer, text } = shared("h.py", PAY);
    const sent = { ...one, at: one.at && `${(await read()).anchor}:${one.at}` };
    const { receipt } = await send(sent);
    const once = text();
    for (const each of [send, writer("two").send])
      expect([(await each(sent)).status, text()]).toEqual(["refused", once]);
    await editFiles({ undo: receipt }, { cwd: box.cwd, env: box.env, ownsProcess: false, warn: () => {} });
    expect([(await send(sent)).status, text()]).toEqual(["applied", once]);
  });

  test("by its twin, which was sent at the same time, is refused", async () => {
    const { read, send, text } = shared("h.py", PAY);
    await read();
    await Promise.all([1, 2].map(() => send({ symbol: "pay", after: "pay(1)" })));
    expect(text()).toBe(`${PAY}pay(1)\n`);
  });

  test("by someone else since the read is refused", async () => {
    const { read, send, write } = shared("h.py", PAY);
    await read();
    write(STALE.new);
    expect((await send({ old: "return x", new: "return x + fee" })).status).toBe("refused");
  });

  test("is not one that repeats the text beside it on purpose", async () => {
    const { read, send, text } = shared("a.js", "up(up(a));\nskip();\n");
    await read();
    await send({ old: "up(a)", new: "up(up(a))" });
    await send({ after: "skip();" });
    const [, anchor] = /anchor (\d+)/.exec((await send({ after: "skip();" })).text);
    await send({ at: `${anchor}:3`, after: "skip();" });
    expect(text()).toBe("up(up(up(a)));\nskip();\nskip();\nskip();\n");
  });
});

describe("lines never pass to another symbol or section", () => {
  test.each([
    ["c.yaml", "staging:\n  port: 1\n  debug: false\nprod:\n  port: 2\n", "prod:\n  port: 2\n  debug: false\n"],
    ["c.yaml", "staging:\n  port: 1\n  debug: false\n", "prod:\n  port: 1\n  debug: false\n"],
    ["c.yaml", "- name: a\n  debug: false\n- name: b\n", "- name: b\n  debug: false\n"],
    ["c.json", '{\n "a": {\n  "debug": false\n },\n "b": {\n }\n}\n', '{\n "b": {\n  "debug": false\n }\n}\n'],
    ["c.toml", "[a]\nx = 1\ndebug = false\n[b]\ny = 1\n", "[b]\ny = 1\nx = 1\ndebug = false\n"],
    ["c.ini", "[a]\ndebug = false\n[b]\ny = 1\n", "[b]\ny = 1\ndebug = false\n"],
    ["c.md", "# A\ndebug is false\n# B\nMore.\n", "# B\nMore.\ndebug is false\n"],
    ["c.py", "def a():\n    debug(false)\ndef b():\n    go()\n", "def b():\n    go()\n    debug(false)\n"],
    ["c.go", "func a() {\n\tdebug(false)\n}\nfunc b() {\n\tgo1()\n}\n", "func b() {\n\tgo1()\n\tdebug(false)\n}\n"],
    [
      "c.js",
      "f({\n a: {\n  debug: false,\n },\n b: {\n  x: 1,\n },\n});\n",
      "f({\n b: {\n  x: 1,\n  debug: false,\n },\n});\n",
    ],
    [
      "c.yaml",
      "name: a\nspec:\n  debug: false\n---\nname: b\nspec:\n  x: 1\n",
      "name: b\nspec:\n  x: 1\n  debug: false\n",
    ],
    ["c.yaml", "- in: eu\n  name: a\n  debug: false\n- in: eu\n  name: b\n", "- in: eu\n  name: b\n  debug: false\n"],
    [
      "c.json",
      '[\n {\n  "id": 1,\n  "debug": false\n },\n {\n  "id": 2\n }\n]\n',
      '[\n {\n  "id": 2,\n  "debug": false\n }\n]\n',
    ],
    ["c.toml", '[[a]]\nname = "x"\ndebug = false\n[[a]]\nname = "y"\n', '[[a]]\nname = "y"\ndebug = false\n'],
    [
      "c.xml",
      "<a>\n <id>x</id>\n <debug>false</debug>\n</a>\n<a>\n <id>y</id>\n</a>\n",
      "<a>\n <id>y</id>\n <debug>false</debug>\n</a>\n",
    ],
    ["Dockerfile", "FROM a AS dev\nENV debug=false\nFROM b\nRUN x\n", "FROM b\nRUN x\nENV debug=false\n"],
    [
      "c.js",
      'get("/a", () => {\n debug(false);\n});\nget("/b", () => {\n x();\n});\n',
      'get("/b", () => {\n x();\n debug(false);\n});\n',
    ],
    ["c.sh", "case $1 in\n a)\n  debug=false;;\n b)\n  x;;\nesac\n", "case $1 in\n b)\n  x\n  debug=false;;\nesac\n"],
  ])("in %s (%#)", async (file, seen, now) => {
    const line = seen.split("\n").findIndex((each) => each.includes("debug")) + 1;
    for (const isAnchored of [true, false]) {
      const { read, send, write, text } = shared(file, seen);
      const { anchor } = await read();
      write(now);
      await read(":1");
      const { status } = await send({ at: isAnchored ? `${anchor}:${line}` : undefined, old: "false", new: "true" });
      expect([status, text()]).toEqual(["refused", now]);
    }
  });

  test("but a list item whose first line was revised is the same item", async () => {
    const { read, send, text } = shared("c.yaml", "steps:\n  - uses: setup@v3\n    with:\n      node: 18\n");
    const { anchor } = await read();
    await send({ at: `${anchor}:2`, old: "v3", new: "v4" });
    await send({ at: `${anchor}:4`, old: "18", new: "22" });
    expect(text()).toBe("steps:\n  - uses: setup@v4\n    with:\n      node: 22\n");
  });

  test.each([
    ["c.json", '{\n "name": "old",\n "port": 18\n}\n', 3],
    ["Dockerfile", "FROM old\nEXPOSE 18\n", 2],
    ["c.js", 'get("/old", () => {\n  wait(18);\n});\n', 2],
  ])("but a block whose label was rewritten in place is the same, in %s", async (file, seen, line) => {
    const { read, send, write, text } = shared(file, seen);
    const { anchor } = await read();
    write(seen.replace("old", "new"));
    await send({ at: `${anchor}:${line}`, old: "18", new: "22" });
    expect(text()).toBe(seen.replace("old", "new").replace("18", "22"));
  });

  test.each([
    ["c.ts", 'import a from "a";\n', 'import b from "b";\n', "/**\n * Waits 18 s.\n */\nfunction f() {}\n"],
    ["c.py", "def f():\n", "    id = 1\n", "    name = 2\n    wait(18)\n"],
  ])("but a new line above that looks like a label moves nothing, in %s", async (file, top, added, rest) => {
    const { read, send, write, text } = shared(file, top + rest);
    const { anchor } = await read();
    write(top + added + rest);
    await send({ at: `${anchor}:3`, old: "18", new: "22" });
    expect(text()).toBe(top + added + rest.replace("18", "22"));
  });

  test("a method that has moved to another class is refused", async () => {
    const { read, send, write } = shared("c.py", "class A:\n    def close(self): pass\nclass B:\n    x = 1\n");
    await read("#close");
    write("class B:\n    x = 1\n    def close(self): pass\n");
    expect((await send({ symbol: "close", delete: true })).status).toBe("refused");
  });

  test.each(["def pay(x, y):", "def charge(x):"])("but they follow a head that became %s", async (head) => {
    const { read, send, write, text } = shared("h.py", PAY + OTHER);
    const { anchor } = await read();
    const now = PAY.replace("def pay(x):", head) + OTHER;
    write(now);
    await send({ at: `${anchor}:3`, new: "    fee = 2" });
    expect(text()).toBe(now.replace("1", "2"));
  });
});

describe("edits at once", () => {
  test("of twelve lines of one file all apply", async () => {
    const lines = (value: number) => Array.from({ length: 12 }, (_, n) => `key${n} = ${value}\n`);
    const { box, read, text } = shared("c.txt", lines(0).join(""));
    const { anchor } = await read();
    const exits = lines(1).map(async (line, n) => {
      const child = box.start(["edit"]);
      const place = n % 2 ? { at: `${anchor}:${n + 1}` } : { file: "c.txt", old: lines(0)[n] };
      child.stdin.end(JSON.stringify({ edits: [{ ...place, new: line }] }));
      return (await once(child, "exit"))[0];
    });
    expect(await Promise.all(exits)).toEqual(Array(12).fill(0));
    expect(text()).toBe(lines(1).join(""));
  });

  test("by rewrite all apply", async () => {
    const { box, text } = shared("c.js", "a(1);\nb(1);\nc(1);\nd(1);\n");
    const children = [..."abcd"].map((name) => box.start(["rewrite", `${name}(1)`, `${name}(2)`, "--apply"]));
    await Promise.all(children.map((child) => once(child, "exit")));
    expect(text()).toBe("a(2);\nb(2);\nc(2);\nd(2);\n");
  });

  test("of one symbol do not both apply", async () => {
    const { read, send, text } = shared("h.py", PAY);
    await read();
    const texts = ["2", "3"].map((fee) => PAY.replace("1", fee));
    const results = await Promise.all(texts.map((each) => send({ symbol: "pay", new: each })));
    expect(texts.filter((_, n) => results[n].status === "applied")).toEqual([text()]);
  });
});

type Sections = Map<string, string[]>;

/** How each language writes a section's head, one of its lines, and its end. */
const SYNTAX: Record<string, [(name: string) => string, (word: string) => string, string]> = {
  "f.py": [(name) => `def ${name}():\n`, (word) => `    ${word}()\n`, ""],
  "f.ts": [(name) => `function ${name}() {\n`, (word) => `  ${word}();\n`, "}\n"],
  "f.yaml": [(name) => `${name}:\n`, (word) => `  ${word}: 1\n`, ""],
  "f.toml": [(name) => `[${name}]\n`, (word) => `${word} = 1\n`, ""],
};

test.each(Object.keys(SYNTAX))("two writers and outside changes, interleaved at random in %s", async (file) => {
  const [head, row, end] = SYNTAX[file];
  const sectionText = (name: string, words: string[]) => head(name) + words.map(row).join("") + end;
  const textOf = (all: Sections) => [...all].map(([name, words]) => sectionText(name, words)).join("\n");
  const random = seeded(file.length + file.charCodeAt(2));
  const pick = <T>(list: readonly T[]) => list[random(list.length)];
  let count = 0;
  const fresh = (stem = "w") => `${stem}${count++}x`;
  const sections: Sections = new Map([1, 2, 3].map(() => [fresh("s"), [fresh(), fresh(), fresh()]]));
  const { writer, write, text } = shared(file, textOf(sections));
  const writers = ["one", "two"].map((session) => ({
    ...writer(session),
    seen: new Map<string, { words: string[]; anchor?: string; first: number }>(),
  }));

  /** Lines are added, removed and moved, and a section goes while another gains its lines. */
  function changeOutside(name: string, words: string[]) {
    const kind = random(4);
    const heir = sections.get(pick([...sections.keys()].filter((other) => other !== name)));
    if (kind === 0 || words.length < 3) words.splice(1 + random(words.length), 0, fresh());
    else if (kind === 1) words.splice(1 + random(words.length - 1), 1);
    else if (kind === 2) heir.push(words.pop());
    else {
      heir.push(...words.slice(1, 3));
      sections.delete(name);
      sections.set(fresh("s"), [fresh(), fresh()]);
    }
    write(textOf(sections));
  }

  const tally = { valid: 0, applied: 0, stale: 0 };
  for (let turn = 0; turn < 150; turn++) {
    const { read, send, seen } = pick(writers);
    const [name, words] = pick([...sections]);
    const move = random(10);
    if (move < 2) changeOutside(name, words);
    else if (move < 5 || seen.size === 0) {
      const { anchor, passages } = await read(`#${name}`);
      seen.set(name, { words: [...words], anchor, first: passages[0].first });
    } else {
      const [target, view] = pick([...seen]);
      const [at, word, now] = [random(view.words.length), fresh(), sections.get(target)];
      const way = pick(["symbol", "at", "old"]);
      const old = view.words[at];
      const { status } = await send(
        way === "symbol"
          ? { symbol: target, new: sectionText(target, [...view.words, word]) }
          : { ...(way === "at" ? { at: `${view.anchor}:${view.first + 1 + at}` } : { old: row(old) }), new: row(word) },
      );
      const isValid = way === "symbol" ? `${now}` === `${view.words}` : now?.includes(old);
      tally[isValid ? "valid" : "stale"]++;
      if (status === "applied") {
        expect(isValid, `turn ${turn}: ${way} of ${old} in ${target}\n${text()}`).toBe(true);
        tally.applied++;
        if (way === "symbol") now.push(word);
        else now[now.indexOf(old)] = word;
      }
      // A receipt or a refusal shows new text, which a writer heeds.
      seen.delete(target);
      if (status !== "applied") seen.clear();
    }
    expect(text(), `turn ${turn}`).toBe(textOf(sections));
  }
  expect(tally.stale).toBeGreaterThan(5);
  expect(tally.applied / tally.valid).toBeGreaterThan(0.9);
});
