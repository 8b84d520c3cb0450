import { groupBy } from "../../../text/lists";
import { memoize } from "../../../text/memoize";
import type { CodeIndex } from "../../index/index";
import type { Import } from "../../parse/symbol";
import { go } from "./go";
import { javascript } from "./javascript";
import { namespaces } from "./namespaces";
import { paths, swift, terraform } from "./paths";
import { projectOf, type Resolution, type Resolver } from "./project";
import { python } from "./python";
import { rust } from "./rust";

export interface ResolvedImport extends Required<Resolution> {
  readonly import: Import;
}

export interface ImportGraph {
  importsOf(file: string): readonly ResolvedImport[];
  importersOf(file: string): readonly string[];
}

const RESOLVERS: Readonly<Record<string, Resolver>> = {
  typescript: javascript,
  tsx: javascript,
  javascript,
  python,
  go,
  rust,
  java: namespaces,
  kotlin: namespaces,
  csharp: namespaces,
  php: namespaces,
  swift,
  hcl: terraform,
};

const graphs = new WeakMap<CodeIndex, ImportGraph>();

/** Which files import which. Each is resolved when it is first asked for. */
export function importGraph(index: CodeIndex): ImportGraph {
  const graph = graphs.get(index) ?? graphOf(index);
  graphs.set(index, graph);
  return graph;
}

function graphOf(index: CodeIndex): ImportGraph {
  const project = projectOf(index);
  const resolverOf = memoize((language) => (RESOLVERS[language] ?? paths)(project));
  const importsOf = memoize((file): ResolvedImport[] => {
    const { imports, language } = index.parsed(file);
    return imports.flatMap((imported) => {
      const { files, isByNameAlone = false, isPackage = false } = resolverOf(language)(imported, file);
      const others = [...new Set(files)].filter((each) => each !== file);
      const isOnlyItself = files.length > 0 && others.length === 0;
      return isOnlyItself
        ? []
        : { import: imported, files: others, isPackage, isByNameAlone: isByNameAlone && others.length > 0 };
    });
  });
  const edgesFrom = (from: string) =>
    [...new Set(importsOf(from).flatMap(({ files }) => files))].map((to) => ({ from, to }));
  let edgesTo: Map<string, { from: string }[]> | undefined;
  return {
    importsOf,
    importersOf(file) {
      edgesTo ??= groupBy(index.files.flatMap(edgesFrom), ({ to }) => to);
      return edgesTo.get(file)?.map(({ from }) => from) ?? [];
    },
  };
}
