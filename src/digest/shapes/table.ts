import type { Shape } from "../shape";

export const tableShape: Shape = { name: "table", claim: () => undefined };
