import { type ByteSource, readBytes } from "./bytes";

/** The bytes of a private key's body, between its BEGIN and END lines. */
export interface KeyBlock {
  readonly start: number;
  readonly end: number;
}

interface Range {
  start: number;
  end: number;
}

interface Secret extends Range {
  readonly name: string;
}

/** A credential that fits on one line. Its pattern captures the secret, and the match ends where the secret does. */
interface Form {
  readonly name: string;
  readonly pattern: RegExp;
  /** Tells a placeholder or a name from a real value. */
  readonly harmless?: RegExp;
}

const { raw } = String;
const PRIVATE_KEY = "private-key";
const ALNUM = "[A-Za-z0-9]";
const URL_SAFE = raw`[\w-]`;
const BASE64 = "[A-Za-z0-9+/=]";

/** `{n,}` would fill the engine's backtracking stack on an endless run. */
const atLeast = (count: number, set: string) => `${set}{${count}}${set}*`;
/** Keeps out names like `sk-learn-pipeline-for-text-classification`. */
const LOOKS_RANDOM = raw`(?=[\w-]{0,40}[A-Z\d]${ALNUM}{7})`;

/** Tokens that can be told by their first characters. */
const TOKENS: readonly (readonly [name: string, prefix: string, body: string, harmless?: RegExp])[] = [
  ["anthropic-key", "sk-ant-", LOOKS_RANDOM + atLeast(24, URL_SAFE)],
  ["openai-key", "sk-(?:proj|svcacct|admin|None)-", LOOKS_RANDOM + atLeast(24, URL_SAFE)],
  ["openai-key", "sk-", LOOKS_RANDOM + atLeast(32, ALNUM)],
  ["openrouter-key", "sk-or-v1-", atLeast(32, ALNUM)],
  ["groq-key", "gsk_", atLeast(48, ALNUM)],
  ["xai-key", "xai-", atLeast(64, ALNUM)],
  ["aws-access-key-id", "A[KS]IA", `[A-Z0-9]{16}(?![A-Za-z0-9+/])`],
  ["github-token", "gh[pousr]_", atLeast(30, ALNUM)],
  ["github-token", "github_pat_", `${ALNUM}{22}${atLeast(20, raw`\w`)}`],
  ["gitlab-token", "gl(?:pat|dt|rt|ptt|cbt)-", raw`${atLeast(20, URL_SAFE)}(?:\.\w{2}\.\w+)?`],
  ["slack-token", "xox[abeoprs]-|xapp-", raw`\d${atLeast(16, "[A-Za-z0-9-]")}`],
  ["stripe-key", "[rs]k_(?:live|test)_|whsec_", atLeast(20, ALNUM)],
  ["google-key", "AIza", atLeast(35, URL_SAFE)],
  ["google-token", raw`GOCSPX-|ya29\.`, raw`(?:c\.)?${atLeast(24, URL_SAFE)}`],
  ["npm-token", "npm_", atLeast(36, ALNUM)],
  ["pypi-token", "pypi-AgE", atLeast(40, URL_SAFE)],
  ["huggingface-token", "hf_", LOOKS_RANDOM + atLeast(34, ALNUM)],
  ["sendgrid-key", raw`SG\.`, raw`${URL_SAFE}{22}\.${atLeast(43, URL_SAFE)}`],
  ["docker-token", "dckr_[op]at_", atLeast(24, URL_SAFE)],
  ["digitalocean-token", "do[opr]_v1_", atLeast(64, ALNUM)],
  ["shopify-token", "shp(?:at|ca|pa|ss)_", atLeast(32, ALNUM)],
  ["vault-token", raw`hv[bs]\.`, LOOKS_RANDOM + atLeast(90, URL_SAFE)],
  ["age-key", "AGE-SECRET-KEY-1", atLeast(58, ALNUM)],
  // The rest is optional so that a near miss is consumed, which keeps `eyJ-eyJ-…` linear.
  ["jwt", "eyJ", raw`${atLeast(10, URL_SAFE)}(?:\.e[wy]${URL_SAFE}+\.${URL_SAFE}*)?`, /^[^.]*$/],
];

/** An escape such as `\n` or `%3D` ends in a letter, and yet a word starts after it. */
const WORD_START = raw`(?:(?<!${ALNUM})|(?<=\\[nrt]|\\u00\w\w|%[0-9A-F]{2}))`;
const ASSIGNED = raw`[\\"'\] \t\0]{0,16}(?:=>|[:=,]| )[\\"'[ \t\0]{0,16}`;
const NOT_IN_URL = raw`\0- "'\x60/<>\\`;

const BEGIN = "-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
/** How DER and OpenSSH keys start in base64. */
const KEY_MAGIC = "(?:MI[A-Z]|M[C-H].CAQ|b3BlbnNz)";
const KEY_HEADER = "(?:Proc-Type|DEK-Info|Version|Comment): ";
const INLINE_BREAK = raw`(?:\\{1,4}[rnt]|[ \t"',])`;
const INLINE_KEY =
  raw`${BEGIN}${INLINE_BREAK}{0,40}(?:${KEY_HEADER}.{0,160}?${INLINE_BREAK})?((?:${KEY_MAGIC}|${BASE64}{40})` +
  raw`(?:${BASE64}|\\/|\\u00[23][bBdD]|(?:\\{1,4}[rn]){1,2}(?=${BASE64})|` +
  `${INLINE_BREAK}{1,40}(?=${BASE64}{40}|${BASE64}+(?: =.{4})?${INLINE_BREAK}{0,40}-----END)){8,32768})`;

let forms: readonly Form[] | undefined;

/** Where two forms find the same text, the first names it. */
function buildForms(): Form[] {
  return [
    // The prefix comes before the look back, so that the engine can skip ahead to it.
    ...TOKENS.map(([name, prefix, body, harmless]) => ({
      name,
      harmless,
      pattern: RegExp(`((?:${prefix})(?<=${WORD_START}(?:${prefix}))${body})`, "g"),
    })),
    { name: PRIVATE_KEY, pattern: RegExp(INLINE_KEY, "g") },
    { name: "slack-webhook", pattern: /hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/(\w{20}\w*)/g },
    { name: "aws-secret-key", pattern: RegExp(`secret_?access_?key${ASSIGNED}(${atLeast(40, "[a-z0-9+/]")})`, "gi") },
    {
      name: "url-password",
      pattern: RegExp(raw`://[^${NOT_IN_URL}:?#[]*:(?!\d+[?#,;|)])([^${NOT_IN_URL}]+)(?=@(?!sha256:)[\w[$%{<])`, "g"),
      harmless: /\$[{(]|^\$\w+$|^#?\{.*\}$|^\[.*\]$|^%(?:[sv]|\(\w+\)s|\w+%)$|^[*.x]+$/,
    },
    {
      name: "authorization",
      pattern: RegExp(`authorization${ASSIGNED}(?:bearer|basic|token) (${atLeast(8, raw`[\w.~+/-]`)}=*)`, "gi"),
      harmless: /^(?=.{0,40}$)(?:(?:[A-Z]?[a-z]{2,15}(?![a-z])|[A-Z]{2,15}(?![A-Za-z]))[_.-]*)+$/,
    },
  ];
}

/** Text without any of these holds no credential, and nearly all text has none. */
const SUSPECT = RegExp(
  raw`(?:${TOKENS.map(([, prefix]) => prefix).join("|")})[\w.-]{10}|PRIVATE KEY|hooks\.slack|://[^/ ]*@|` +
    "[Aa]ccess_?[Kk]ey|ACCESS_?KEY|uthorization|UTHORIZATION",
);
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour escape starts with one
const COLOUR = /\x1b\[[\d;]*[mK]/g;

const maskFor = (name: string) => `[redacted ${name}]`;

/** Masks every credential of a known form, in one line or many. The number of lines stays. */
export function redact(text: string): string {
  const secrets = findSecrets(text);
  return secrets.length === 0 ? text : masked(text, secrets, 0, text.length);
}

/** One line alone cannot tell a key from its log prefix, so a line inside a key keeps only its indent. */
export function redactLine(text: string, inKeyBlock: boolean): string {
  return inKeyBlock ? text.replace(/\S.*/s, maskFor(PRIVATE_KEY)) : redact(text);
}

/** In order, and without overlap. */
function findSecrets(text: string): Secret[] {
  if (!SUSPECT.test(text)) return [];
  const plain = blankColours(text);
  const found: Secret[] = findKeyLines(plain).map(({ start, end }) => ({ start, end, name: PRIVATE_KEY }));
  forms ??= buildForms();
  for (const { name, pattern, harmless } of forms) {
    for (let match = pattern.exec(plain); match; match = pattern.exec(plain)) {
      const secret = match[1] ?? "";
      if (!harmless?.test(secret))
        found.push({ name, start: pattern.lastIndex - secret.length, end: pattern.lastIndex });
    }
  }
  const merged: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push(secret);
  }
  return merged;
}

/** Keeps every position, while the `m` of an escape no longer joins the word after it. */
function blankColours(text: string): string {
  return text.replace(COLOUR, (colour) => "\0".repeat(colour.length));
}

function masked(text: string, secrets: readonly Secret[], from: number, to: number): string {
  let result = "";
  let position = from;
  for (const { name, start, end } of secrets) {
    result += text.slice(position, start) + maskFor(name);
    position = end;
  }
  return result + text.slice(position, to);
}

/** A key is followed this far, and no further. */
const KEY_BYTES = 64 * 1024;
/** Lines that may interrupt a key: its headers, or another thread's log. */
const KEY_GAP = 4;
const BEGIN_LINE = RegExp(raw`${BEGIN}(?![^\n]*-----END )`, "y");
/** Base64, or a PGP checksum. The `n` of `\n` starts neither. */
const RUNS = /(?<!\\)[A-Za-z0-9+/]+=*|=[A-Za-z0-9+/]{4}(?![A-Za-z0-9+/])/g;
const STARTS_KEY = RegExp(`^[+]?${KEY_MAGIC}.{8}`);
const HEADER_LINE = RegExp(KEY_HEADER);

/** Base64 on a line, with what stands before and after it there. */
interface Run extends Range {
  readonly value: string;
  readonly before: string;
  readonly after: string;
}

/** The base64 on each line of every key that spans lines. */
function findKeyLines(text: string): Range[] {
  const found: Range[] = [];
  for (let marker = text.indexOf("-----BEGIN "); marker >= 0; ) {
    const lineEnd = text.indexOf("\n", marker);
    if (lineEnd < 0) break;
    marker = text.lastIndexOf("-----BEGIN ", lineEnd);
    BEGIN_LINE.lastIndex = marker;
    if (BEGIN_LINE.test(text)) {
      const decoration = marker - text.lastIndexOf("\n", marker) + lineEnd - BEGIN_LINE.lastIndex;
      found.push(...keyBody(text, lineEnd + 1, decoration));
    }
    marker = text.indexOf("-----BEGIN ", lineEnd);
  }
  return found;
}

/** Reads on from a BEGIN line while lines look like a key. One no wider than `decoration` counts as blank. */
function keyBody(text: string, from: number, decoration: number): Run[] {
  const body: Run[] = [];
  let gap: Run[][] = [];
  let interrupted = false;
  for (const { line, start } of linesFrom(text, from)) {
    const last = body.at(-1);
    if (line.includes("-----END ")) {
      // The short last line, and in PGP a checksum after it.
      return last ? [...body, ...gap.slice(-2).flatMap((runs) => alignedRun(runs, last) ?? [])] : [];
    }
    if (line.includes("-----BEGIN ") || line.includes(maskFor(PRIVATE_KEY)) || gap.length > KEY_GAP) break;
    const runs = runsOf(line, start);
    const run = runs.findLast(({ value }) => isKeyLine(value, body[0], interrupted));
    if (run) {
      body.push(run);
      gap = [];
      interrupted = false;
    } else {
      gap.push(runs);
      interrupted ||= last !== undefined || (line.length > decoration + 2 && !HEADER_LINE.test(line));
    }
  }
  return cutOffBody(body, gap[0] ?? []);
}

function isKeyLine(value: string, first: Run | undefined, interrupted: boolean): boolean {
  if (!first) return STARTS_KEY.test(value) || (!interrupted && value.length >= 60 && /[A-Z]/.test(value));
  return interrupted ? value.length === first.value.length : value.length >= 40 && /[A-Z]/.test(value);
}

/** Without an END line, code that names the marker and then holds some base64 must be told from a key. */
function cutOffBody(body: Run[], nextLine: readonly Run[]): Run[] {
  const [first, second] = body;
  const last = body.at(-1);
  if (!first || !last) return [];
  const wording = ({ before }: Run) => before.replace(/[^a-z]/gi, "");
  if (!STARTS_KEY.test(first.value) && !(second && wording(first) === wording(second))) return [];
  const tail = alignedRun(nextLine, last);
  const isTail = tail?.after === last.after && wording(tail) === wording(last) && /.[A-Z+/=]/.test(tail.value);
  return isTail && /[a-z]/.test(tail.value) ? [...body, tail] : body;
}

function alignedRun(runs: readonly Run[], full: Run): Run | undefined {
  return (
    runs.find(({ after }) => after.length === full.after.length) ??
    runs.find(({ before }) => before.length === full.before.length)
  );
}

function runsOf(line: string, offset: number): Run[] {
  return Array.from(line.matchAll(RUNS), ({ 0: value, index }) => {
    const end = index + value.length;
    return { value, start: offset + index, end: offset + end, before: line.slice(0, index), after: line.slice(end) };
  });
}

function* linesFrom(text: string, from: number): Generator<{ line: string; start: number }> {
  const reach = text.slice(from, from + KEY_BYTES);
  for (let start = 0; start < reach.length; ) {
    const newline = reach.indexOf("\n", start);
    const end = newline < 0 ? reach.length : newline;
    yield { line: reach.slice(start, end), start: from + start };
    start = end + 1;
  }
}

const STEP_BYTES = 256 * 1024;

/** Finds the bodies of the private keys that span lines. */
export function findKeyBlocks(source: ByteSource): KeyBlock[] {
  const blocks: Range[] = [];
  const buffer = Buffer.allocUnsafe(Math.min(source.size, STEP_BYTES + 64));
  for (let position = 0; position < source.size; position += STEP_BYTES) {
    if (!buffer.subarray(0, source.read(buffer, position)).includes("PRIVATE KEY")) continue;
    const { text, offset } = textAround(source, position);
    for (const { start, end } of findKeyLines(blankColours(text))) {
      const last = blocks.at(-1);
      if (last && offset + end <= last.end) continue;
      const onNextLine =
        last && last.end > offset && text.indexOf("\n", last.end - offset) === text.lastIndexOf("\n", start);
      if (last && (onNextLine || offset + start < last.end)) last.end = offset + end;
      else blocks.push({ start: offset + start, end: offset + end });
    }
  }
  return blocks;
}

/** The whole source with its credentials masked, and every other byte exact. */
export function* redactedChunks(source: ByteSource): Generator<{ bytes: Buffer; masks: number }> {
  for (let position = 0; position < source.size; ) {
    const { text, offset } = textAround(source, position);
    const from = position - offset;
    if (from >= text.length) return;
    const secrets = findSecrets(text).filter(({ start, end }) => end > from && start < from + STEP_BYTES);
    const to = Math.max(from + STEP_BYTES, secrets.at(-1)?.end ?? 0);
    yield { bytes: Buffer.from(masked(text, secrets, from, to), "latin1"), masks: secrets.length };
    position = offset + to;
  }
}

/** One step of a source, with room for a whole key on both sides. In Latin-1 every byte is one character. */
function textAround(source: ByteSource, position: number): { text: string; offset: number } {
  const offset = Math.max(0, position - KEY_BYTES);
  return { text: readBytes(source, offset, position + STEP_BYTES + KEY_BYTES).toString("latin1"), offset };
}
