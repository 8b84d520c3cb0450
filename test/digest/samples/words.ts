import { commitId } from "../../../src/digest/shapes/git/samples";

/** A word without digits, so that lines are not of one form. */
export const word = (n) =>
  commitId(n)
    .slice(0, 6)
    .replace(/\d/g, (digit) => "ghiklmnopr"[digit]);
