import { createHash } from "node:crypto";

/** Made at run time, so that no scanner takes this file for a leak. */
const noise = (seed, length) =>
  createHash("shake256", { outputLength: 256 }).update(seed).digest("base64").replace(/\W/g, "").slice(0, length);

const token = noise("token", 36);
const password = noise("password", 18);
const keyLines = [`MIIE${noise("first", 60)}`, ...["b", "c", "d", "e"].map((seed) => noise(seed, 64))];
const marker = (word) => `-----${word} RSA PRIVATE KEY-----`;

/** `text` is planted in a sample, as its rare or its common text. No piece of `secrets` may show. */
export const CREDENTIALS = [
  { name: "a token", place: "rare", text: `ghp_${token}`, secrets: [token] },
  { name: "a token on many lines", place: "common", text: `ghp_${token}`, secrets: [token] },
  {
    name: "a private key",
    place: "rare",
    text: [marker("BEGIN"), ...keyLines, marker("END")].join("\n"),
    secrets: keyLines,
  },
  { name: "a URL password", place: "common", text: `postgres://app:${password}@db.example/shop`, secrets: [password] },
];
