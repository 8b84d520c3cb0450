// Gathers the samples that each shape keeps in its folder.

import type { Sample } from "./sample";

const files = import.meta.glob("../../../src/digest/shapes/*/samples.ts", { eager: true });

export const SAMPLES: readonly Sample[] = Object.values(files).flatMap(({ samples }) => samples);
