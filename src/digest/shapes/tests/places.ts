import { isInTest } from "../../recognise/location";

/** A position in source code, and how the tool spelled it. */
export interface SourcePosition {
  readonly path: string;
  readonly line: number;
  readonly text: string;
}

const PLACE =
  /(?<![^\s"'([<])"?((?:[A-Z]:|file:)?[^\s"'()[\]<>:]{1,240}\.[A-Za-z]\w{0,5})(?::|"?,? line |\((?=\d+[,)]))(\d+)(?::\d+|(?:,\d+)?(?<=\([\d,]+)\))?/;
const FRAME =
  /^\s*(?:#\s+)?(?:(?:at|from|❯|›|\d+[.:]) |File "|location: |\S+:\d+(?::\d+)?(?::? in .*|:in .*|: \w*| \+0x\w+)?$|(?:async |new )?\S+ \((?:\S+:\d+|<anonymous>|index \d+)\)$)/;
const LIBRARY =
  /node_modules|\bnode:|\((?:<anonymous>|native|index \d+)\)|(?:site|dist)-packages|\/lib\/(?:python|ruby)|<frozen |\/rustc\/|\.cargo\/registry|\/go[\w.-]*\/(?:src\/(?:testing|runtime|reflect)|pkg\/mod)\/|\/usr\/(?:lib|share|include)\/|\/gems\/|\bvendor\/|at (?:\S*\/)?(?:java|jdk|sun|kotlin|scala|junit|System|org\.(?:junit|testng|opentest4j|assertj|hamcrest|mockito|gradle|apache\.maven|springframework))\./;

export function placeIn(text: string): SourcePosition | undefined {
  const [spelled, path, line] = PLACE.exec(text) ?? [];
  return spelled && path ? { path: path.replace(/^file:\/\//, ""), line: Number(line), text: spelled } : undefined;
}

export const isLibrary = (text: string) => LIBRARY.test(text) && !isInTest(text);

/** Whether a line says where, and nothing else. */
export const isFrame = (text: string) => FRAME.test(text) && (isLibrary(text) || PLACE.test(text));
