import fc from "fast-check";
import { expect, test } from "vitest";
import { call, edit, fold, numbered, quotedIn, read, shell, turn } from "../fold/support";
import { holds } from "./holds";

const FILE = "/w/cart.ts";
const lines = (count, name = "value") => Array.from({ length: count }, (_, n) => `const ${name}${n} = compute(${n});`);

test("whatever was read and edited, all that a fold quotes stands in the file", async () => {
  const place = fc.nat(59);
  const steps = fc.array(
    fc.record({
      kind: fc.constantFrom("read", "part", "part", "edit", "edit", "word", "cut", "sed"),
      at: place,
      span: fc.integer({ min: 1, max: 25 }),
    }),
    { minLength: 3, maxLength: 25 },
  );
  let quoted = 0;
  await holds(
    steps,
    (some) => {
      const file = lines(60).flatMap((line, n) => (n % 4 === 3 ? [line, "}"] : line));
      const turns = some.flatMap(({ kind, at, span }, n) => {
        const [first, whole] = [at % file.length, file.join("\n")];
        const part = file.slice(first, first + span).join("\n");
        if (kind === "read") return turn(read(FILE, whole));
        if (kind === "part")
          return turn(call("Read", { file_path: FILE, offset: first + 1, limit: span }, numbered(part, first + 1)));
        const old =
          kind === "word" ? (/\w+\d = /.exec(part)?.[0] ?? "") : file.slice(first, first + 1 + (span % 5)).join("\n");
        const text =
          kind === "word"
            ? `renamed${n} = `
            : kind === "cut"
              ? `// cut number ${n}`
              : lines(span % 7, `new${n}_`)
                  .concat("}")
                  .join("\n");
        if (whole.split(old).length !== 2) return [];
        file.splice(0, file.length, ...whole.replace(old, text).split("\n"));
        return turn(kind === "sed" ? shell("sed -i -f script cart.ts") : edit(FILE, old, text));
      });
      for (const stretch of quotedIn(fold(turns, { folder: "/w" }).record)) {
        quoted++;
        expect(file.join("\n")).toContain(stretch);
      }
    },
    1000,
  );
  expect(quoted).toBeGreaterThan(500);
});
