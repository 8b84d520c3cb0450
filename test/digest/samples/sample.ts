/** Output that one shape claims. A shape lists some in its folder's `samples.ts`, and the contract suite finds them. */
export interface Sample {
  readonly shape: string;
  readonly name: string;
  readonly hints?: { readonly failed?: boolean; readonly printsFiles?: boolean };
  /** Far past the default budget. `rare` goes where a view shows it, and `common` on many lines. */
  text(rare: string, common: string): string;
}

export const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
