import { posix } from "node:path";
import { bestFirst } from "../../../text/lists";
import type { Resolver } from "./project";

export const go: Resolver = (project) => {
  const declared = project.manifests("go.mod").flatMap(({ folder, content }) => {
    const name = /^module\s+"?([^\s"]+)/m.exec(content)?.[1];
    return name ? [{ folder, name }] : [];
  });
  const modules = bestFirst(declared, ({ name }) => name.length);
  return ({ specifier }) => {
    const module = modules.find(({ name }) => `${specifier}/`.startsWith(`${name}/`));
    const files = module ? project.inFolder(posix.join(module.folder, specifier.slice(module.name.length))) : [];
    return { files: files.filter((file) => file.endsWith(".go") && !file.endsWith("_test.go")), isPackage: true };
  };
};
