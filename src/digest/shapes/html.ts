import type { Shape } from "../shape";

export const htmlShape: Shape = { name: "html", claim: () => undefined };
