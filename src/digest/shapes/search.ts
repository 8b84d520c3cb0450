import type { Shape } from "../shape";

export const searchShape: Shape = { name: "search", claim: () => undefined };
