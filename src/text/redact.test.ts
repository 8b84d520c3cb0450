import { createHash, generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bufferSource } from "./bytes";
import { plainLine } from "./escapes";
import { LineReader, places } from "./lines";
import { findKeyBlocks, holdsSecret, redact, redactedChunks } from "./redact";

const noise = (length, seed = "") => createHash("shake256", { outputLength: length }).update(seed).digest("base64");
const alnum = (length) => noise(length).replace(/\W/g, "7").slice(0, length);
const marker = (edge, kind = "RSA PRIVATE KEY") => `-----${edge} ${kind}-----`;
const KEY = "[redacted private-key]";
const STEP = 256 * 1024;

const TOKENS = [
  ["anthropic-key", `sk-ant-api03-${alnum(95)}`],
  ["openai-key", `sk-proj-${alnum(120)}`],
  ["openai-key", `sk-${alnum(48)}`],
  ["openrouter-key", `sk-or-v1-${alnum(64)}`],
  ["groq-key", `gsk_${alnum(52)}`],
  ["xai-key", `xai-${alnum(80)}`],
  ["aws-access-key-id", `AKIA${alnum(16).toUpperCase()}`],
  ["github-token", `ghp_${alnum(36)}`],
  ["github-token", `github_pat_${alnum(22)}_${alnum(59)}`],
  ["gitlab-token", `glpat-${alnum(20)}`],
  ["slack-token", `xoxb-${"12".repeat(6)}-${alnum(24)}`],
  ["stripe-key", `sk_live_${alnum(24)}`],
  ["google-key", `AIza${alnum(35)}`],
  ["google-token", `ya29.${alnum(90)}`],
  ["npm-token", `npm_${alnum(36)}`],
  ["pypi-token", `pypi-AgE${alnum(90)}`],
  ["huggingface-token", `hf_${alnum(34)}`],
  ["sendgrid-key", `SG.${alnum(22)}.${alnum(43)}`],
  ["docker-token", `dckr_pat_${alnum(27)}`],
  ["digitalocean-token", `dop_v1_${alnum(64)}`],
  ["shopify-token", `shpat_${alnum(32)}`],
  ["vault-token", `hvs.${alnum(95)}`],
  ["age-key", `AGE-SECRET-KEY-1${alnum(58).toUpperCase()}`],
  ["jwt", `eyJ${alnum(33)}.eyJ${alnum(50)}.${alnum(43)}`],
];

const LABELLED = [
  ["aws-secret-key", "aws_secret_access_key = ", alnum(40), ""],
  ["aws-secret-key", '"SecretAccessKey": "', `${alnum(38)}/+`, '"'],
  ["url-password", "postgres://app:", "hunter2", "@db:5432/shop"],
  ["aws-secret-key", '"SecretAccessKey": "', `${alnum(19)}\\/${alnum(20)}`, '"'],
  ["authorization", '"Authorization": "Basic ', `${alnum(12)}\\/${alnum(11)}=`, '"'],
  ["slack-webhook", "hooks.slack.com\\/services\\/T01234567\\/B01234567\\/", alnum(24), '"'],
  ["url-password", "postgres:\\/\\/app:", "hunter2", "@db\\/shop"],
  ["url-password", "postgres://app:", "salt\\u0026pepper", "@db/shop"],
  [
    "private-key",
    "-----BEGIN PRIVATE KEY-----<br>",
    `MII${alnum(61)}<br>${alnum(64)}`,
    "<br>-----END PRIVATE KEY-----",
  ],
  ["url-password", "redis://:", "p@ss#1", "@cache"],
  ["url-password", "smtp://me@example.com:", "123456", "@mail"],
  ["authorization", "> Authorization: Bearer ", alnum(30), ""],
  ["authorization", '{\\"authorization\\":\\"Basic ', btoa("user:pass"), '\\"}'],
  ["slack-webhook", `https://hooks.slack.com/services/T${"0".repeat(8)}/B${"0".repeat(8)}/`, alnum(24), ""],
];

const ORDINARY = [
  "const tokenCount = secretLength + 1",
  `postgres://user:$\{PASSWORD}@host postgres://user:$PASSWORD@host f"db://{user}:{password}@host" db://%s:%s@host`,
  "https://user:***@host https://user:<password>@host",
  "http://host:8080/a@b http://host:8080?to=a@b ssh://git@host:22/repo docker://alpine:3@sha256:0a1b",
  `task-${alnum(40)} sk-learn sk-learn-pipeline-for-text-classification-of-news`,
  "npm_config_registry hf_hub_download_with_a_rather_long_name ASIAPACIFIC",
  "Authorization: Bearer YOUR_ACCESS_TOKEN, Authorization: Bearer accessToken, Authorization: Basic credentials",
  "aws_secret_access_key = credentials.secretAccessKey",
  `if (pem.startsWith("${marker("BEGIN")}")) {\n  return parse(pem);\n}\nconst end = "${marker("END")}";`,
  `const head = "${marker("BEGIN")}";\nconst hash = "${noise(48)}";\n`,
  `const head = "${marker("BEGIN")}";\nconst a = "${noise(48)}";\nconst b = "${noise(48, "b")}";\n`,
  `${marker("BEGIN", "CERTIFICATE")}\n${noise(48)}\n${noise(48, "b")}\n${marker("END", "CERTIFICATE")}`,
];

const pem = (type, options, encoding = {}) =>
  generateKeyPairSync(type, options)
    .privateKey.export({ type: type === "rsa" ? "pkcs1" : "pkcs8", format: "pem", ...encoding })
    .trim();
const armour = (kind, ...body) => [marker("BEGIN", kind), ...body, marker("END", kind)].join("\n");
const wrapped = (base64, width) => base64.match(RegExp(`.{1,${width}}`, "g"));
const KEYS = {
  rsa: pem("rsa", { modulusLength: 1024 }),
  encrypted: pem("rsa", { modulusLength: 1024 }, { cipher: "aes-128-cbc", passphrase: "test" }),
  ed25519: pem("ed25519"),
  openssh: armour("OPENSSH PRIVATE KEY", ...wrapped(btoa("openssh-key-v1\0") + noise(220), 70)),
  pgp: armour("PGP PRIVATE KEY BLOCK", "Version: 2", "", ...wrapped(noise(200), 64), "=Ab3d"),
};
const LAYOUTS = {
  plain: (line) => line,
  indented: (line) => `    ${line}\r`,
  logged: (line, index) => `2026-01-02T03:04:05.${index * 7}Z INFO ${line}`,
  quoted: (line) => `  "${line}\\n" +`,
  coloured: (line) => `\x1b[32m${line}\x1b[0m`,
  grepped: (line) => line.replace(/PRIVATE|(?<=^\w{4})\w{2}(?=\w)/, "\x1b[01;31m\x1b[K$&\x1b[m\x1b[K"),
  ndjson: (line) => JSON.stringify({ message: line, pid: 7 }),
};
const isBody = (line) => /^[\w+/=]+$/.test(line);

function redactBytes(bytes) {
  const parts = [...redactedChunks(bufferSource(bytes))];
  return {
    bytes: Buffer.concat(parts.map((part) => part.bytes)),
    masks: parts.reduce((sum, part) => sum + part.masks, 0),
  };
}

function shownLines(text) {
  const source = bufferSource(Buffer.from(text));
  const reader = new LineReader(source);
  return [...places(source)].map((place) => reader.text(place));
}

describe("credentials on one line", () => {
  test.each(TOKENS)("masks a %s", (name, token) => {
    for (const before of ["", "KEY=", "a\\n", "key%3D", "%3d", "\\x22", "\\u306f", "\\075", "\x1b[31m", "KEY:-"]) {
      expect(redact(`${before}${token}" ok`)).toBe(`${before}[redacted ${name}]" ok`);
    }
  });

  test.each(TOKENS)("masks a %s in UTF-16 between characters whose bytes look like letters", (name, token) => {
    for (const neighbour of ["ン", "は", "一", "ч", "で"]) {
      const bytes = Buffer.from(neighbour + token + neighbour, "utf16le");
      for (const saved of [bytes, Buffer.from(bytes).swap16()]) {
        for (const text of [`${saved}`, plainLine(`${saved}`)]) expect(redact(text)).toContain(`[redacted ${name}]`);
      }
    }
  });

  test.each(TOKENS)("finds a %s that has a colour inside it", (name, token) => {
    const line = `\x1b[1ma\x1b[m ${token.slice(0, 3)}\x1b[m\x1b[K${token.slice(3)} ok`;
    expect(redact(line)).toBe(`\x1b[1ma\x1b[m [redacted ${name}] ok`);
    expect(holdsSecret(bufferSource(Buffer.from(line)))).toBe(true);
  });

  test.each(LABELLED)("masks a %s after %s", (name, before, secret, after) => {
    expect(redact(before + secret + after)).toBe(`${before}[redacted ${name}]${after}`);
  });

  test("masks an AWS secret key that follows its id, but no commit's hash", () => {
    const [id, mask] = [`AKIA${"AB23".repeat(4)}`, "[redacted aws-access-key-id]"];
    expect(redact(`bob,${id},${"aB3/".repeat(10)},x`)).toBe(`bob,${mask},[redacted aws-secret-key],x`);
    expect(redact(`${id} ${"ab12".repeat(10)}`)).toBe(`${mask} ${"ab12".repeat(10)}`);
  });

  test.each(ORDINARY)("leaves %j", (text) => {
    expect(redact(text)).toBe(text);
    expect(findKeyBlocks(bufferSource(Buffer.from(text)))).toEqual([]);
  });
});

describe.each(Object.entries(KEYS))("a private key: %s", (_, key) => {
  const lines = key.split("\n");

  test.each(Object.entries(LAYOUTS))("is masked when %s", (_, layout) => {
    const text = `${lines.map(layout).join("\n")}\nafter`;
    const expected = `${lines.map((line, index) => layout(isBody(line) ? KEY : line, index)).join("\n")}\nafter`;
    expect(redact(text)).toBe(expected);
    expect(shownLines(text).map((line) => line.trim() === KEY)).toEqual([...lines.map(isBody), false]);
  });

  test.each(["\\n", "\\\\r\\\\n", " "])("is masked on one line, joined by %j", (joint) => {
    const shown = redact(`{"key":"${lines.join(joint)}","id":1}`);
    expect(shown).toContain(`${KEY}${joint}${lines.at(-1)}","id":1}`);
    for (const line of lines.filter(isBody)) expect(shown).not.toContain(line);
  });

  test("ends with its base64 when END is missing", () => {
    const cut = lines.slice(0, -1);
    const shown = shownLines([...cut, "build failed", "done"].join("\n"));
    expect(shown.slice(-2)).toEqual(["build failed", "done"]);
    for (const line of cut.filter(isBody)) if (line.length > 8) expect(shown).not.toContain(line);
  });
});

test("keeps another thread's line inside a key", () => {
  const lines = KEYS.rsa.split("\n").toSpliced(4, 0, "ERROR disk full");
  expect(shownLines(lines.join("\n"))).toEqual(lines.map((line) => (isBody(line) ? KEY : line)));
});

describe("redactedChunks", () => {
  test("keeps every other byte", () => {
    const around = Buffer.from([0xff, 0xc3, 0x00, 0x1b, 0x0d, 0x0a, 0xa0]);
    const wrap = (text) => Buffer.concat([around, Buffer.from(text), around]);
    expect(redactBytes(wrap(`npm_${alnum(36)}`))).toEqual({ bytes: wrap("[redacted npm-token]"), masks: 1 });
    expect(redactBytes(Buffer.alloc(0)).masks).toBe(0);
  });

  test.each([" ", "\n"])("finds credentials across a border, after a run of %j", (filler) => {
    const secrets = `${TOKENS[0][1]} db://app:hunter2@db\n${KEYS.rsa}\n`;
    const blocks = findKeyBlocks(bufferSource(Buffer.from(secrets)));
    for (let before = 0; before < secrets.length; before += before < 180 ? 5 : 97) {
      const shift = STEP - before;
      const bytes = Buffer.from(filler.repeat(shift) + secrets);
      expect(redactBytes(bytes).bytes.toString("latin1", shift)).toBe(redact(secrets));
      expect(findKeyBlocks(bufferSource(bytes))).toEqual(
        blocks.map(({ start, end }) => ({ start: start + shift, end: end + shift })),
      );
    }
  });
});

test("is idempotent, keeps the number of lines, and agrees with redactedChunks", () => {
  const part = fc.constantFrom(
    ...TOKENS.map(([, token]) => token),
    ...LABELLED.flatMap(([, ...parts]) => parts),
    ...[KEYS.rsa, marker("BEGIN"), marker("END"), noise(48), "\n", "\n", " ", "-", ":", "@", "://", "\\n"],
  );
  const property = fc.property(fc.array(part), (parts) => {
    const text = parts.join("");
    const once = redact(text);
    expect(redact(once)).toBe(once);
    expect(once.split("\n").length).toBe(text.split("\n").length);
    expect(redactBytes(Buffer.from(text)).bytes.toString()).toBe(once);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each(["eyJ-", "eyJa", "sk-", "://a:", "a:", "ghp_a", "authorization ", marker("BEGIN"), `${marker("BEGIN")}\n`])(
  "gets through a megabyte of %j",
  (unit) => {
    const text = `PRIVATE KEY ://${unit.repeat(2 ** 20 / unit.length)}`;
    expect(redact(text)).toHaveLength(text.length);
  },
);
