import type { Shape } from "../shape";

export const yamlShape: Shape = { name: "yaml", claim: () => undefined };
