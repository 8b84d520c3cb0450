// What `store push` sends, and what it keeps local.

import { join } from "node:path";
import { expect, test } from "vitest";
import { bufferSource } from "../../src/text/bytes";
import { holdsSecret } from "../../src/text/redact";
import { mockBucket } from "../support/bucket";
import { handlesIn } from "../support/sandbox";

const log = (line: string) => `${"12:00:00 INFO waiting for the pool\n".repeat(2000)}${line}\n`;

test("--all sends the output of this project's folders, and not that of a project beside or inside it", async () => {
  const { box, pith, objects } = await mockBucket();
  for (const file of [".git/HEAD", "web/package.json", "inner/.git/HEAD", "../work2/.git/HEAD"]) box.write(file, "");
  const [own, below] = [".", "web", "inner", "../work2", ".."].flatMap((folder) =>
    handlesIn(box.pith(["digest"], { input: log(`done in ${folder}`), cwd: join(box.cwd, folder) }).stdout),
  );
  const { pushed } = JSON.parse((await pith(["store", "push", "--all", "--json"])).stdout);
  expect([pushed.sort(), objects.size]).toEqual([[own, below].sort(), 2]);
});

test.each([
  ["an assigned secret", log("DB_PASSWORD=hunter2")],
  ["one in UTF-16", Buffer.from(`\ufeff${log("DB_PASSWORD=hunter2")}`, "utf16le")],
  ["a NUL byte", log("\0")],
])("%s keeps an artifact local, until --with-secrets", async (_, input) => {
  const { box, pith, objects } = await mockBucket();
  const [handle] = handlesIn(box.pith(["digest"], { input }).stdout);
  for (const word of ["--all", handle]) {
    expect(JSON.parse((await pith(["store", "push", word, "--json"])).stdout).withheld).toEqual([handle]);
  }
  expect(objects.size).toBe(0);
  await pith(["store", "push", handle, "--with-secrets"]);
  expect(objects.size).toBe(1);
});

test.each([
  "AWS_SESSION_TOKEN=FwoGZXIvYXdz",
  'declare -x PGPASSWORD="a b"',
  "DB_PASS=open(sesame",
  "MYSQL_PWD=$ecret1",
  "SECRET_KEY_BASE=0123abcd",
  "\x1b[1mGITHUB_TOKEN\x1b[0m=abc",
  '{"clientSecret":"abc"}',
  String.raw`{"body":"{\"password\":\"abc\"}"}`,
  "  password: 123456",
  "spring.datasource.password = abc",
  "'api_key' => 'abc'",
  'os.environ["API_TOKEN"] = "abc"',
  'password: str = "abc"',
  "X-Api-Key: abc",
  "GET url=/login?user=a&access_token=abc",
  "Server=db;User Id=sa;Password=abc;",
  "//registry.example/:_authToken=abc",
  "+ deploy --token abc",
  "ENV DB_PASSWORD abc",
  "<password>abc</password>",
  "define('DB_PASSWORD', 'abc');",
  "- name: DB_PASSWORD\n  value: abc",
  "PASS=abc",
  "DBPASS=abc",
  "Server=db;Uid=sa;Pwd=abc;",
  "STRIPE_KEY=abc",
  "pass: hunter2",
  'password = " abc"',
  '{"password":\n  "abc"}',
  "app.secret.key:abc",
  String.raw`DB_PASSWORD=\#abc`,
  "│ DB_PASSWORD │ abc │",
  "API_TOKEN\tabc",
  "Key         Value\n---         -----\npassword    abc",
  "db:\n  password:\n    abc",
  "<key>Password</key>\n\t<string>abc</string>",
  "id,email,password\r\n1,a@example.com,abc",
  " id | api_token \n----+-----------\n  1 | abc",
  "| user | secret |\n| --- | --- |\n| a | abc |",
  "machine db login sa password abc",
])("%j is a secret", (line) => expect(holdsSecret(bufferSource(Buffer.from(log(line))))).toBe(true));

test.each([
  "DB_PASSWORD=\nHOME=/home/a",
  "PWD=/home/a",
  "  GITHUB_TOKEN: ***",
  "TOKEN=$CI_TOKEN",
  "PASSWORD_FILE=/run/secrets/db",
  '{"max_tokens": 4096, "token_type": "bearer", "password": null, "secret": ""}',
  "pass: 12, fail: 0",
  "PASS=12 FAIL=0",
  "--- PASS: TestLogin (0.00s)",
  "ok  \tshop/token_store\t0.01s",
  String.raw`{"env":"DB_PASSWORD=\nHOME=/a"}`,
  "SSH_KEY=~/.ssh/id",
  "at src/token.ts:12:4",
  "tests/test_password.py::test_reset FAILED",
  "JsonWebTokenError: jwt malformed",
  "const token = await sign(user);",
  "function check(password: string) {",
  "if (token === other) secret = load();",
  "id,password\n1,",
  "secret:\n  secretName: db",
  "token    Print a token",
  "token.ts | 100 | 90\nuser.ts | 80 | 70",
  "docker login --password-stdin registry",
])("%j is no secret", (line) => expect(holdsSecret(bufferSource(Buffer.from(log(line))))).toBe(false));
