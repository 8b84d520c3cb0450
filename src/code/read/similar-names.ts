import { distance } from "fastest-levenshtein";
import { type CodeSymbol, qualifiedName } from "../parse/symbol";
import { nameParts } from "../target";

export interface FileSymbol {
  readonly file: string;
  readonly symbol: CodeSymbol;
}

export interface SimilarSymbol extends FileSymbol {
  readonly fault: number;
}

/** Faults are counted in mistyped letters. */
const PENALTY = { case: 0.3, swap: 1, part: 2.5, owner: 1.2, file: 0.9, folder: 0.1, omittedOwner: 0.02 };

const plain = (name: string) => name.toLowerCase().replace(/[\s_#-]/g, "");
const sorted = (name: string) => [...name].sort().join("");

/** How far a name is from the one that was typed; `Infinity` if too far to be meant. */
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
  const seen = new Set<string>();
  return scored.filter(({ file, symbol }) => seen.size < seen.add(`${file}#${qualifiedName(symbol)}`).size);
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

/** A file that was named wrongly is most often a neighbour of the right one. */
function fileDistance(typed: string | undefined, file: string): number {
  if (typed === undefined || typed === file) return 0;
  const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);
  const unlikeness = distance(typed, file) / Math.max(typed.length, file.length);
  return PENALTY.file + PENALTY.folder * (unlikeness + Number(folderOf(typed) !== folderOf(file)));
}
