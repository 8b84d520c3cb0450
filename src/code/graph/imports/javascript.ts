import { posix } from "node:path";
import * as v from "valibot";
import { foldersUpFrom } from "../../../system/paths";
import { memoize } from "../../../text/memoize";
import { stringsIn } from "../../../text/values";
import type { ImportProject, ImportResolver } from "./project";

const { dirname, join } = posix;
const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", ".json"];
const COMPILED = /(?:\.d)?\.[cm]?[jt]sx?$/;
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|build|lib|out)\/(?:(?:esm|cjs|types)\/)?/;

const lenient = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.optional(schema), undefined);
const text = lenient(v.string());
const Patterns = v.record(v.string(), v.unknown());
const Manifest = lenient(v.looseObject({ name: text, imports: lenient(Patterns) }));
const Config = lenient(
  v.object({
    extends: v.optional(v.unknown()),
    references: v.optional(v.unknown()),
    compilerOptions: lenient(v.object({ baseUrl: text, paths: lenient(Patterns) })),
  }),
);

interface Aliases {
  readonly baseUrl?: string;
  readonly paths?: Record<string, unknown>;
  readonly pathsFolder?: string;
}

export const javascriptResolver: ImportResolver = (project) => {
  const manifestIn = memoize((folder) => v.parse(Manifest, project.json(join(folder, "package.json"))));
  const packages = new Map(project.folders.map((folder) => [manifestIn(folder)?.name, folder]));
  const aliasesIn = memoize((folder): Aliases => {
    const config = foldersUpFrom(folder)
      .flatMap((each) => [join(each, "tsconfig.json"), join(each, "jsconfig.json")])
      .find((file) => project.text(file) !== undefined);
    return config ? aliasesOf(project, config, packages) : {};
  });

  /** A manifest names built files, which are seldom in the project; their sources are. */
  const targetsIn = (folder: string, targets: readonly string[]) =>
    targets.flatMap((target) => [join(folder, target.replace(BUILD_FOLDER, "src/")), join(folder, target)]);

  const entriesOf = (folder: string) => {
    const { source, module, main, types } = manifestIn(folder) ?? {};
    return targetsIn(folder, stringsIn([source, module, main, types]));
  };

  function placesOf(specifier: string, folder: string): string[] {
    if (/^\.\.?(?:\/|$)/.test(specifier)) return [join(folder, specifier), ...entriesOf(join(folder, specifier))];
    const { baseUrl, paths, pathsFolder = "." } = aliasesIn(folder);
    const own = foldersUpFrom(folder).find(manifestIn) ?? ".";
    return [
      ...matching(paths, specifier).map((target) => join(baseUrl ?? pathsFolder, target)),
      ...(baseUrl === undefined ? [] : [join(baseUrl, specifier)]),
      ...targetsIn(own, matching(manifestIn(own)?.imports, specifier)),
      ...inWorkspace(specifier),
    ];
  }

  function inWorkspace(specifier: string): string[] {
    const [, name = "", rest = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
    const folder = packages.get(name);
    if (folder === undefined) return [];
    const exports = manifestIn(folder)?.exports;
    const hasSubpaths = v.is(Patterns, exports) && Object.keys(exports)[0]?.startsWith(".");
    const exported = targetsIn(folder, matching(hasSubpaths ? exports : { ".": exports }, `.${rest}`));
    return [...exported, ...(rest ? [] : entriesOf(folder)), join(folder, rest), join(folder, "src", rest)];
  }

  return ({ specifier }, from) => {
    const places = placesOf(specifier.replace(/\?.*/, ""), dirname(from));
    const isFolder = /(?:^|\/)\.{0,2}$/.test(specifier);
    return {
      files: project.first(places.flatMap((path, at) => (isFolder && at === 0 ? indexesIn(path) : spellingsOf(path)))),
    };
  };
};

function spellingsOf(path: string): string[] {
  const stem = path.replace(COMPILED, "");
  const asFile = [path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"), path, ...EXTENSIONS.map((ending) => stem + ending)];
  return [...asFile, ...indexesIn(path)];
}

const indexesIn = (folder: string) => EXTENSIONS.map((ending) => join(folder, `index${ending}`));

function aliasesOf(
  project: ImportProject,
  file: string,
  packages: Map<unknown, string>,
  seen = new Set<string>(),
): Aliases {
  if (seen.has(file)) return {};
  seen.add(file);
  const config = v.parse(Config, project.json(file));
  const folder = dirname(file);
  // A config that only lists others, as Vite's does, takes its aliases from them.
  const inherited = stringsIn([config?.references, config?.extends])
    .map((name) => {
      const path = name.startsWith(".")
        ? join(folder, name)
        : name.replace(/^(?:@[^/]+\/)?[^/]+/, (it) => packages.get(it) ?? it);
      return path.endsWith(".json") ? path : `${path}.json`;
    })
    .map((base) => aliasesOf(project, base, packages, seen));
  const { baseUrl, paths } = config?.compilerOptions ?? {};
  const own = [baseUrl !== undefined && { baseUrl: join(folder, baseUrl) }, paths && { paths, pathsFolder: folder }];
  return Object.assign({}, ...inherited, ...own);
}

/** What the most exact key maps a specifier to. A key may hold one `*`. */
function matching(patterns: Record<string, unknown> | undefined, specifier: string): string[] {
  if (patterns && Object.hasOwn(patterns, specifier)) return stringsIn(patterns[specifier]);
  const keys = Object.keys(patterns ?? {}).sort((a, b) => b.indexOf("*") - a.indexOf("*"));
  for (const key of keys) {
    const [start = "", end] = key.split("*");
    if (end === undefined || !specifier.startsWith(start) || !specifier.endsWith(end)) continue;
    const middle = specifier.slice(start.length, specifier.length - end.length);
    return stringsIn(patterns?.[key]).map((target) => target.split("*").join(middle));
  }
  return [];
}
