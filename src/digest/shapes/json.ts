import type { Shape } from "../shape";

export const jsonShape: Shape = { name: "json", claim: () => undefined };
