/** Output that one shape claims. A new shape adds a file of them to this folder, and the contract suite does the rest. */
export interface Sample {
  readonly shape: string;
  readonly name: string;
  readonly hints?: { readonly failed?: boolean; readonly printsFiles?: boolean };
  /** Far past the default budget. `rare` goes where a view shows it, and `common` on many lines. */
  text(rare: string, common: string): string;
}

export const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");
