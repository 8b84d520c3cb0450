import type { Shape } from "../shape";
import { diagnosticsShape } from "./diagnostics";
import { diffShape } from "./diff";
import { gitShape } from "./git";
import { htmlShape } from "./html";
import { jsonShape } from "./json";
import { listingShape } from "./listing";
import { pageShape } from "./page/index";
import { progressShape } from "./progress";
import { searchShape } from "./search";
import { tableShape } from "./table";
import { testsShape } from "./tests";
import { traceShape } from "./trace";
import { yamlShape } from "./yaml";

/** In the order in which they are asked: a format comes before those that it may quote. The log shape takes the rest. */
export const SHAPES: readonly Shape[] = [
  diffShape,
  gitShape,
  searchShape,
  testsShape,
  jsonShape,
  htmlShape,
  traceShape,
  diagnosticsShape,
  progressShape,
  listingShape,
  tableShape,
  yamlShape,
  pageShape,
];
