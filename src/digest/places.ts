import type { Fact } from "./fact";

const LIBRARY_FOLDER =
  /(?:^|[\\/ (])(?:node_modules|(?:site|dist)-packages|vendor|gems|\.cargo|\.rustup|rustc|pkg[\\/]mod|[Ll]ib(?:64)?[\\/](?:python[\d.]*|ruby|gcc)|go[\d.-]*[\\/]src[\\/](?![\w-]+\.\w+[\\/])\w+|include[\\/]c\+\+)[\\/]|\/usr\/(?:local\/)?(?:include|lib|share)\/|\.sdk\/|\bnode:|<frozen /;
const PATH_AND_LINE = /^(.+?)(?::(?:\[|line )?|\(|",? line | line )(\d+)/;

/** Whether a place is in a dependency or a toolchain, and so not the user's to change. */
export function isInLibrary(place: string): boolean {
  return LIBRARY_FOLDER.test(place);
}

/** Takes apart `a.c:4:2`, `a.ts(4,2)`, `A.java:[4,2]` and `a.sh line 4`. */
export function pointOf(place: string | undefined): Fact["pointsAt"] {
  const [, path, line] = PATH_AND_LINE.exec(place ?? "") ?? [];
  return path ? { path, line: Number(line) } : undefined;
}
