import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

export const exactTokens = (text) => countTokens(text, { disallowedSpecial: new Set() });
