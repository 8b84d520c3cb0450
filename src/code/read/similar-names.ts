// Guesses which symbol a wrong name meant, by how far each name, owner and file is from what was typed.

import { distance } from "fastest-levenshtein";
import { distinctBy } from "../../text/lists";
import { type CodeSymbol, qualifiedName } from "../parse/symbol";
import { nameParts } from "../target";

export interface FileSymbol {
  readonly file: string;
  readonly symbol: CodeSymbol;
}

export interface SimilarSymbol extends FileSymbol {
  readonly fault: number;
}

/** What each kind of mistake adds to a distance, where one mistyped letter is 1. */
const PENALTY = { case: 0.3, swap: 1, part: 2.5, owner: 1.2, file: 0.9, folder: 0.1, omittedOwner: 0.02 };

const plain = (name: string) => name.toLowerCase().replace(/[\s_#-]/g, "");
const sorted = (name: string) => [...name].sort().join("");

/**
 * How far a name is from the one that was typed, or `Infinity` if too far to be meant. From `getUser`, `get_user` is
 * 0.3 away, `getUsre` about 1, and `getUserByEmail` about 3.
 */
export function nameDistance(typed: string, name: string): number {
  if (typed === name) return 0;
  const [wrong, right] = [plain(typed), plain(name)];
  const edits = distance(wrong, right);
  const caseFault = PENALTY.case * (1 - edits / Math.max(1, distance(typed, name)));
  if (edits === 2 && sorted(wrong) === sorted(right)) return PENALTY.swap + caseFault;
  if (edits <= Math.max(2, wrong.length / 3) && edits < Math.max(2, wrong.length)) return edits + caseFault;
  const isPart = Math.min(wrong.length, right.length) >= 4 && (right.includes(wrong) || wrong.includes(right));
  return isPart ? PENALTY.part + edits / 10 : Infinity;
}

/** The symbols that a wrong name most likely meant, best first and each name of a file once. */
export function findSimilarSymbols(typed: string, file: string | undefined, candidates: readonly FileSymbol[]) {
  const scored = candidates
    .map((candidate) => ({
      ...candidate,
      fault: symbolDistance(typed, candidate.symbol) + fileDistance(file, candidate.file),
    }))
    .filter(({ fault }) => fault < Infinity)
    .sort((a, b) => a.fault - b.fault);
  return distinctBy(scored, ({ file, symbol }) => `${file}#${qualifiedName(symbol)}`);
}

function symbolDistance(typed: string, symbol: CodeSymbol): number {
  const [name = typed, owner] = nameParts(typed).reverse();
  const asWhole = nameDistance(typed, symbol.name) + PENALTY.omittedOwner * symbol.owners.length;
  if (owner === undefined)
    return Math.min(asWhole, nameDistance(name, symbol.name) + PENALTY.omittedOwner * symbol.owners.length);
  const ownerFault = Math.min(
    PENALTY.owner + (symbol.owners.length > 0 ? 0 : PENALTY.folder),
    ...symbol.owners.map((each) => nameDistance(owner, each) / 2),
  );
  return Math.min(asWhole, nameDistance(name, symbol.name) + ownerFault);
}

/** What it adds that a symbol is in another file than was named. The right one is most often a neighbour. */
function fileDistance(typed: string | undefined, file: string): number {
  if (typed === undefined || typed === file) return 0;
  const getFolder = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);
  const unlikeness = distance(typed, file) / Math.max(typed.length, file.length);
  return PENALTY.file + PENALTY.folder * (unlikeness + Number(getFolder(typed) !== getFolder(file)));
}
