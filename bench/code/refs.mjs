import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { scratchEnv } from "../scratch.mjs";
import { loadSource } from "../source.mjs";
import { packages } from "./packages.mjs";
import { loadTypeScript } from "./typescript.mjs";

const SAMPLE = Number(process.env.SAMPLE ?? 200);
const names = process.argv.slice(2).filter((word) => word !== "--misses");

const ts = loadTypeScript();
// The functions behind the command, so that one index serves every question.
const { openIndex, findReferences } = await loadSource(["code/index/index", "code/graph/references/references"]);
const env = scratchEnv();

function serviceFor(files) {
  const options = { target: "esnext", module: "esnext", moduleResolution: "bundler", strict: true, types: [] };
  return ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    getScriptFileNames: () => files,
    getScriptVersion: () => "1",
    getScriptSnapshot: (file) => ts.ScriptSnapshot.fromString(readFileSync(file, "utf8")),
    getCompilationSettings: () => ts.convertCompilerOptionsFromJson(options).options,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
  });
}

/** The compiler chooses the definitions, so one that pith does not know counts against it. */
function declaredIn(source) {
  const kinds = /^(?:(?:Function|Class|Interface|TypeAlias|Enum|Method)Declaration|MethodSignature|[GS]etAccessor)$/;
  const found = [];
  const visit = (node) => {
    const isConstant = ts.isVariableDeclaration(node) && node.parent.flags & ts.NodeFlags.Const;
    const counts = kinds.test(ts.SyntaxKind[node.kind]) || (isConstant && node.parent.parent.parent === source);
    if (counts && node.name && ts.isIdentifier(node.name)) found.push(node.name);
    ts.forEachChild(node, visit);
  };
  visit(source);
  return found;
}

async function measure({ name, folder }) {
  const index = await openIndex({ cwd: folder, env, warn() {} });
  const files = ts.sys.readDirectory(folder, [".ts", ".tsx"]).sort();
  const service = serviceFor(files);
  const program = service.getProgram();
  const lineOf = (file, offset) => program.getSourceFile(file).getLineAndCharacterOfPosition(offset).line + 1;
  const placeOf = ({ fileName, textSpan }) => `${relative(folder, fileName)}:${lineOf(fileName, textSpan.start)}`;
  const isInComment = ({ fileName, textSpan }) => ts.isInComment(program.getSourceFile(fileName), textSpan.start);
  const all = files.flatMap((file) => declaredIn(program.getSourceFile(file)));
  const step = Math.max(1, all.length / SAMPLE);
  const sample = Array.from({ length: Math.min(SAMPLE, all.length) }, (_, at) => all[Math.floor(at * step)]);
  const sums = { wanted: 0, comments: 0, given: 0, right: 0, sure: 0, sureRight: 0 };
  for (const node of sample) {
    const { fileName } = node.getSourceFile();
    const [file, line] = [relative(folder, fileName), lineOf(fileName, node.getStart())];
    const references = (service.findReferences(fileName, node.getStart()) ?? [])
      .flatMap((each) => each.references)
      .filter((each) => !each.isDefinition && files.includes(each.fileName));
    const wanted = new Set(references.filter((each) => !isInComment(each)).map(placeOf));
    const isIt = ({ file: path, symbol }) => path === file && symbol.firstLine <= line && line <= symbol.lastLine;
    const definition = index.definitions(node.text).findLast(isIt);
    const given = definition ? await findReferences(index, definition) : [];
    const places = new Map(given.map((each) => [`${each.file}:${each.line}`, each.isByNameAlone]));
    sums.wanted += wanted.size;
    sums.comments += new Set(references.map(placeOf)).size - wanted.size;
    for (const [place, isByNameAlone] of places) {
      sums.given += 1;
      sums.right += wanted.has(place);
      sums.sure += !isByNameAlone;
      sums.sureRight += !isByNameAlone && wanted.has(place);
    }
    if (!process.argv.includes("--misses")) continue;
    const missed = [...wanted].filter((place) => !places.has(place));
    const wrong = [...places.keys()].filter((place) => !wanted.has(place) && !places.get(place));
    for (const [label, list] of Object.entries({ missed, wrong })) {
      if (list.length > 0) console.log(`${label} ${list.length}: ${node.text} ${file}:${line} <- ${list.slice(0, 3)}`);
    }
  }
  const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
  return {
    package: name,
    definitions: sample.length,
    references: sums.wanted,
    recall: percent(sums.right, sums.wanted),
    "with doc links": percent(sums.right, sums.wanted + sums.comments),
    precision: percent(sums.right, sums.given),
    "unmarked: recall": percent(sums.sureRight, sums.wanted),
    "unmarked: precision": percent(sums.sureRight, sums.sure),
  };
}

const rows = [];
for (const each of packages(...(names.length > 0 ? names : ["typescript"]))) rows.push(await measure(each));
console.table(rows);
