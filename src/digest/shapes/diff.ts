import type { Shape } from "../shape";

export const diffShape: Shape = { name: "diff", claim: () => undefined };
