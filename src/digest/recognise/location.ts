import type { Fact } from "../fact";

const LIBRARY_FOLDER =
  /(?:^|[\\/ (])(?:node_modules|(?:site|dist)-packages|vendor|gems|\.cargo|\.rustup|rustc|pkg[\\/]mod|[Ll]ib(?:64)?[\\/](?:python[\d.]*|ruby|gcc)|go[\d.-]*[\\/]src[\\/](?![\w-]+\.\w+[\\/])\w+|include[\\/]c\+\+)[\\/]|\/usr\/(?:local\/)?(?:include|lib|share)\/|\.sdk\/|\bnode:|<frozen /;
const TEST_FILE = /[\\/](?:test_\w+\.py|\w+_test\.(?:py|go|rb)|[\w-]+\.(?:test|spec)\.[cm]?[jt]sx?)\b/;
const PATH_AND_LINE = /^(.+?)(?::(?:\[|line )?|\(|",? line | line )(\d+)/;

/** Whether a place is in a dependency or a toolchain, and so not the user's to change. */
export function isInLibrary(place: string): boolean {
  return LIBRARY_FOLDER.test(place);
}

/** Tests may be installed with their package, and are still where a reader looks first. */
export function isInTest(place: string): boolean {
  return TEST_FILE.test(place);
}

/** Takes apart `a.c:4:2`, `a.ts(4,2)`, `A.java:[4,2]` and `a.sh line 4`. */
export function pointOf(place: string | undefined): Fact["pointsAt"] {
  const [, path, line] = PATH_AND_LINE.exec(place ?? "") ?? [];
  return path ? { path, line: Number(line) } : undefined;
}
