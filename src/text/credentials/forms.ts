// The forms of credential that pith knows, one row each.
//
// Nothing is judged by entropy alone. A credential that is encoded again, as in a Kubernetes Secret or by HTML
// entities, is not recognised.

import { BEGIN, KEY_HEADER, KEY_MAGIC } from "./key-lines";
import { PRIVATE_KEY } from "./mask";

/** A credential that fits on one line. Its pattern captures the secret, and the match ends where the secret does. */
export interface CredentialForm {
  readonly name: string;
  readonly pattern: RegExp;
  /** Tells a placeholder or a name from a real value. */
  readonly harmless?: RegExp;
}

const { raw } = String;
const ALNUM = "[A-Za-z0-9]";
const URL_SAFE = raw`[\w-]`;
const BASE64 = "[A-Za-z0-9+/=]";

/** A pattern for `n` or more characters. `{n,}` would fill the engine's backtracking stack on an endless run. */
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
const WORD_START = raw`(?:(?<!${ALNUM})|(?<=\\[nrt]|\\u[\da-fA-F]{4}|(?:%|\\x)[\da-fA-F]{2}|\\[0-3][0-7]{2}))`;
const ASSIGNED = raw`[\\"'\] \t\0]{0,16}(?:=>|[:=,]| )[\\"'[ \t\0]{0,16}`;
const NOT_IN_URL = raw`\0- "'\x60/<>\\`;

/** JSON may spell a slash `\/`, and each further quoting doubles the backslash. */
const SLASH = raw`\\{0,7}/`;
const AUTH_VALUE = raw`(?:[\w.~+-]|${SLASH}){8}[\w.~+/-]*(?:\\{1,7}/[\w.~+/-]*){0,64}=*`;
const URL_PASSWORD = raw`[^${NOT_IN_URL}]+(?:\\{1,4}u00\w\w[^${NOT_IN_URL}]*){0,8}`;

const INLINE_BREAK = raw`(?:\\{1,4}[rnt]|<br ?/?>|[ \t"',])`;
const INLINE_KEY =
  raw`${BEGIN}${INLINE_BREAK}{0,40}(?:${KEY_HEADER}.{0,160}?${INLINE_BREAK})?((?:${KEY_MAGIC}|${BASE64}{40})` +
  raw`(?:${BASE64}|\\/|\\u00[23][bBdD]|(?:\\{1,4}[rn]){1,2}(?=${BASE64})|` +
  `${INLINE_BREAK}{1,40}(?=${BASE64}{40}|${BASE64}+(?: =.{4})?${INLINE_BREAK}{0,40}-----END)){8,32768})`;

/** Where two forms find the same text, the first names it. */
export function buildForms(): CredentialForm[] {
  return [
    // The prefix comes before the look back, so that the engine can skip ahead to it.
    ...TOKENS.map(([name, prefix, body, harmless]) => ({
      name,
      harmless,
      pattern: RegExp(`((?:${prefix})(?<=${WORD_START}(?:${prefix}))${body})`, "g"),
    })),
    { name: PRIVATE_KEY, pattern: RegExp(INLINE_KEY, "g") },
    {
      name: "slack-webhook",
      pattern: RegExp(raw`hooks\.slack\.com${SLASH}services${SLASH}T\w{8,12}${SLASH}B\w{8,12}${SLASH}(\w{20}\w*)`, "g"),
    },
    {
      name: "aws-secret-key",
      pattern: RegExp(`secret_?access_?key${ASSIGNED}((?:[a-z0-9+]|${SLASH}){40}[a-z0-9+/]*)`, "gi"),
    },
    {
      // Right after its id, as in the console's CSV file. A commit's hash has the same length.
      name: "aws-secret-key",
      pattern: RegExp(raw`A[KS]IA[A-Z0-9]{16}["',:| \t]{1,8}([A-Za-z0-9+/]{40})(?![\w+/])`, "g"),
      harmless: /^[\da-f]+$/,
    },
    {
      name: "url-password",
      pattern: RegExp(
        raw`:${SLASH}${SLASH}[^${NOT_IN_URL}:?#[]*:(?!\d+[?#,;|)])(${URL_PASSWORD})(?=@(?!sha256:)[\w[$%{<])`,
        "g",
      ),
      harmless: /\$[{(]|^\$\w+$|^#?\{.*\}$|^\[.*\]$|^%(?:[sv]|\(\w+\)s|\w+%)$|^[*.x]+$/,
    },
    {
      name: "authorization",
      pattern: RegExp(`authorization${ASSIGNED}(?:bearer|basic|token) (${AUTH_VALUE})`, "gi"),
      harmless: /^(?=.{0,40}$)(?:(?:[A-Z]?[a-z]{2,15}(?![a-z])|[A-Z]{2,15}(?![A-Za-z]))[_.-]*)+$/,
    },
  ];
}

/** A quick first test. Text that does not match holds no credential, and nearly all text does not. */
export const SUSPECT = RegExp(
  raw`(?:${TOKENS.map(([, prefix]) => prefix).join("|")})[\w.-]{10}|PRIVATE KEY|hooks\.slack|:(?://|\\{1,7}/\\{1,7}/)[^/ ]*@|` +
    "[Aa]ccess_?[Kk]ey|ACCESS_?KEY|uthorization|UTHORIZATION",
);
