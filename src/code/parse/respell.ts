// Valid code that derails a grammar is respelled before it is parsed. Every offset is kept.

type Respelling = readonly [pattern: RegExp, replace: (found: string) => string];

const filledWith = (filler: string) => (found: string) => filler.repeat(found.length);
const blanked = (found: string) => found.replace(/./g, " ");

const ARGUMENTS = /(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\)){0,2000}\))?/.source;
/** Text that ends in a macro on lines of its own, with no semicolon. */
export const LAST_MACRO = new RegExp(`(?<!\\\\\\r?\\n)^[ \\t]*([A-Z][A-Z\\d_]{3,}${ARGUMENTS})\\s*(?![^])`, "m");
/** Macros that say nothing about the declaration below them. */
export const STANDALONE_MACRO =
  /^(?:Q_(?:OBJECT|GADGET|PROPERTY|ENUM|FLAG)|\w*(?:BODY|DECLARE|DEFINE|IMPLEMENT|REGISTER|DISALLOW|DISABLE|BEGIN|END|PUSH|POP))/;
/** Macros that do: those of Unreal and Qt, and the usual names of attributes. */
const ANNOTATING_MACRO = new RegExp(
  String.raw`(?=[A-Z])(?<=^[ \t]{0,16})(?:(?:U(?:FUNCTION|PROPERTY|CLASS|STRUCT|ENUM|INTERFACE|DELEGATE)|Q_(?:INVOKABLE|SLOT|SIGNAL|REVISION))\b${ARGUMENTS}|(?!\w*(?:BEGIN|END|PUSH|POP|DISABLE))(?:[A-Z\d]+_)*(?:DEPRECATED|NODISCARD|NORETURN|(?:NO|FORCE)?INLINE|EXPORT|API|ATTRIBUTE)(?:_[A-Z\d]+)*${ARGUMENTS}(?=[ \t]*\r?\n[ \t]*[\w~]))`,
  "gm",
);

/** Macros that stand where the grammars allow no name. A lookahead comes first, since a lookbehind is slow to fail. */
const MACROS: readonly Respelling[] = [
  // UFUNCTION(Server). As a comment, it goes with the declaration below it.
  [ANNOTATING_MACRO, (found) => `/*${blanked(found.slice(2, -2))}*/`],
  // GENERATED_BODY(), Q_PROPERTY(int size READ size)
  [
    new RegExp(
      String.raw`(?=[GQ])(?<=^[ \t]{0,16})(?:GENERATED_\w*BODY|Q_(?:OBJECT|GADGET|PROPERTY|ENUMS?|FLAGS?))\b${ARGUMENTS}`,
      "gm",
    ),
    blanked,
  ],
  // Qt's private slots: and signals:
  [/(?=[sQ])(?<=\b(?:public|protected|private) )(?:slots|Q_SLOTS)(?= ?:)/g, blanked],
  [/(?=[sQ])(?<=^[ \t]{0,16})(?:signals|Q_SIGNALS)(?=:\s)/gm, (found) => "public".padEnd(found.length)],
  // EXPORT int open(. A keyword in the macro's place keeps it within the signature.
  [
    /^(?:static |extern )?[A-Z][A-Z\d_]{4,}(?= (?:[\w:]+[ *&]+){1,4}[\w:(]+\)? ?\()/gm,
    (found) => found.replace(/\w+$/, (macro) => "const".padEnd(macro.length)),
  ],
  // class EXPORT Shelf {
  [/(?=[A-Z])(?<=\b(?:class|struct) )[A-Z][A-Z\d_]+(?:\([^()\n]*\))?(?= (?!final\b)\w+(?: final)?\s*[{:])/g, blanked],
  // void add() const LOCKS(mutex) {
  [/(?=[A-Z])(?<=\w\([^\n]{0,200}\)(?: const)? )[A-Z][A-Z\d]*_[A-Z\d_]+(?:\([^()\n]*\))?(?=\s*\{)/g, blanked],
  // void add() LOCKS(mutex);
  [
    /(?=[A-Z])(?<=\w[ *&]{1,3}\w{1,80}\([^()\n]{0,200}\)(?: const)?\s{1,40})[A-Z][A-Z\d]*_[A-Z\d_]+(?:\([^()\n]*\))?(?=;)/g,
    blanked,
  ],
  // DECLARE_TYPE, which would pass for the start of the declaration below it.
  [
    /(?=[A-Z])(?<=^[ \t]{0,16})[A-Z][A-Z\d]*_[A-Z\d_]+(?=\r?\n[ \t]*\w+[ *&]+\w)/gm,
    (found) => (STANDALONE_MACRO.test(found) ? blanked(found) : found),
  ],
  // BEGIN_DECLS, Q_OBJECT
  [/(?=[A-Z])(?<=^[ \t]{0,8})[A-Z][A-Z\d]*_[A-Z\d_]+(?=\r?\n[ \t]*(?:\r?\n|public|private|protected))/gm, blanked],
  [/^#ifdef __cplusplus\s+(?:extern "C"\s*\{|\})[^\n]*\s+#endif/gm, blanked],
];

const TYPES: readonly Respelling[] = [
  // interface Box<in out T>
  [/\b(?=in|out)(?<=[<,]\s{0,40})(?:in out|in|out)(?= [A-Z_]\w*\s*(?:[,>=]|extends ))/g, filledWith(" ")],
  // A template literal type knows no escapes, so these would end it or open a placeholder.
  [/\\(?:[\\`]|\$\{)/g, (found) => (found === "\\\\" ? found : blanked(found))],
];

const RESPELLINGS: Readonly<Record<string, readonly Respelling[]>> = {
  bash: [
    // [[ $1 =~ ^(\$\{)[^]]*$ ]]
    [/(?<= =~ )(?:\\.|[^\s\\])+(?= \]\])/g, filledWith("_")],
    // --@(list|!(-*)t)
    [/[@!?+*]\((?:[^\s()'"]|\([^\s()'"]*\))+\)/g, filledWith("_")],
    [/\bfor \w+ do\b/g, (found) => found.replace(/ do$/, ";do")],
  ],
  c: MACROS,
  cpp: MACROS,
  // The grammar takes a // that starts a text block's line for a comment, which may hide the closing quotes.
  java: [
    [/(?=""")(?<=(?:[=(,+>]|return)\s{0,80})"""[ \t]*\r?\n[\s\S]*?(?<!\\)"""/g, (found) => found.replaceAll("/", "_")],
  ],
  kotlin: [[/\bfun interface\b/g, (found) => "interface".padEnd(found.length)]],
  tsx: TYPES,
  typescript: [
    ...TYPES,
    // An overload `<T>(x: T): T` below a member without a semicolon, perhaps with comments between.
    [
      /^[ \t](?=[ \t]*<(?:[A-Z]|const |\r?\n))(?<=^[ \t]*[^\s/*][^\n/]*(?<!=>|\bextends)(?<=[\w>\])}"])\r?\n(?:[ \t]*(?:(?:\/[/*]|\*).*)?\r?\n)*.)/gm,
      filledWith(";"),
    ],
  ],
  // Each branch is whole by itself, but the grammar allows them in few places.
  swift: [[/^[ \t]*#(?:if|else|elseif|endif)\b.*/gm, filledWith(" ")]],
};

export function respell(text: string, language: string, { keepsMacros = false } = {}): string {
  const respellings = RESPELLINGS[language] ?? [];
  if (keepsMacros && respellings === MACROS) return text;
  return respellings.reduce((rest, [pattern, replace]) => rest.replace(pattern, replace), text);
}
