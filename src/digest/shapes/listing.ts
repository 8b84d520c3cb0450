import type { Shape } from "../shape";

export const listingShape: Shape = { name: "listing", claim: () => undefined };
