// What the `images` policy saves, by each model's formula. Text is counted with o200k_base.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { root } from "../scripts/root.mjs";
import { benchmarkCases } from "./case-folders.mjs";
import { loadSource } from "./source.mjs";

const MODELS = ["claude-sonnet-4-5", "gpt-5.5", "gpt-5.1", "gemini-3-pro"];
const SETS = {
  "source files": [[join(root, "src")], /\.ts$/],
  "command output": [benchmarkCases(), /std(?:out|err)$/],
};

const parts = ["picture", "tariffs", "index"].map((name) => `proxy/policies/images/${name}`);
const { drawPicture, findImageTariff, FEWEST_CHARACTERS } = await loadSource(parts);

function pictureTokens(text, model) {
  const picture = drawPicture(text, { model, mostImages: 50, store: () => "8d8335db68" });
  if (picture.declined) return undefined;
  const headers = picture.pngs.map((png) => Buffer.from(png, "base64"));
  const images = headers.map((png) => findImageTariff(model).tokens(png.readUInt32BE(16), png.readUInt32BE(20)));
  return images.reduce((sum, tokens) => sum + tokens, countTokens(picture.text));
}

const rows = Object.entries(SETS).flatMap(([set, [folders, pattern]]) => {
  const texts = folders
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => pattern.test(path))
    .map((path) => readFileSync(path, "utf8"))
    .filter((text) => text.length >= FEWEST_CHARACTERS)
    .map((text) => ({ text, tokens: countTokens(text) }));
  return MODELS.map((model) => {
    const sent = texts.map(({ text, tokens }) => pictureTokens(text, model) ?? tokens);
    const shares = sent.map((tokens, index) => tokens / texts[index].tokens);
    const drawn = shares.filter((share) => share !== 1);
    const saved = 1 - shares.reduce((sum, share) => sum + share) / shares.length;
    return {
      set,
      model,
      drawn: `${drawn.length} of ${texts.length}`,
      "mean saved, %": Math.round(100 * saved),
      "cost more": drawn.filter((share) => share > 1).length,
    };
  });
});
console.table(rows);
