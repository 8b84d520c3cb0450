import { posix } from "node:path";
import { foldersUpFrom } from "../../../system/paths";
import type { Resolver } from "./project";

const { basename, dirname, join } = posix;
const OWNS_ITS_FOLDER = /(?:^|\/)(?:(?:mod|lib|main|build)|(?:bin|tests|examples|benches)\/[^/]+)\.rs$/;

export const rust: Resolver = (project) => {
  const crates = new Map(
    project.manifests("Cargo.toml").flatMap(({ folder, content }) => {
      const names = content.matchAll(/^\[(?:package|lib)\][^[]*?^name\s*=\s*["']([^"']+)/gm);
      return Array.from(names, ([, name = ""]) => [name.replaceAll("-", "_"), join(folder, "src")] as const);
    }),
  );
  const rootIn = (folder: string) => project.first([join(folder, "lib.rs"), join(folder, "main.rs")]);
  const moduleAt = (path: string) => project.first([`${path}.rs`, join(path, "mod.rs"), ...rootIn(path)]);

  /** Follows the path while it names files. What is left names things inside the last of them. */
  function follow([first = "", ...rest]: string[], from: string): string[] {
    const own = OWNS_ITS_FOLDER.test(from) ? dirname(from) : join(dirname(from), basename(from, ".rs"));
    const child = [join(own, first), join(dirname(from), first)].find(
      (path, index) => (index === 0 || rest.length === 0) && moduleAt(path).length > 0,
    );
    const starts = new Map([
      ["crate", foldersUpFrom(dirname(from)).find((folder) => rootIn(folder).length > 0) ?? dirname(from)],
      ["self", own],
      ["super", dirname(own)],
    ]);
    let path = starts.get(first) ?? child ?? crates.get(first);
    if (path === undefined) return [];
    for (const segment of rest) {
      const next: string = join(path, segment === "super" ? ".." : segment);
      if (moduleAt(next).length === 0) break;
      path = next;
    }
    const files = moduleAt(path);
    return files.length === 0 && starts.has(first) ? [from] : files;
  }

  return ({ specifier, names }, from) => {
    const paths = names.length > 0 ? names.map((name) => `${specifier}::${name}`) : [specifier];
    return { files: paths.flatMap(unbraced).flatMap((path) => follow(path.match(/\w+/g) ?? [], from)) };
  };
};

/** `a::{b, c::{d as e}}` is `a::b` and `a::c::d`. */
function unbraced(tree: string): string[] {
  const paths: string[] = [];
  const prefixes = [""];
  for (const [, path = "", mark] of `${tree},`.matchAll(/([^{},]*)([{},])/g)) {
    const whole = prefixes.at(-1) + path.replace(/\sas\s.*/s, "");
    if (mark === "{") prefixes.push(whole);
    else if (path.trim()) paths.push(whole);
    if (mark === "}") prefixes.pop();
  }
  return paths;
}
