import type { Sample } from "./sample";

const files = import.meta.glob(["./*.ts", "!./credentials.ts", "!./index.ts", "!./sample.ts"], { eager: true });

export const SAMPLES: readonly Sample[] = Object.values(files).flatMap(({ samples }) => samples);
