import { dirname, join } from "node:path";
import { HOSTS } from "../../../src/hosts/all";
import { fromCondaForge, fromNpm } from "../tools";

const PACKAGES = {
  claude: "@anthropic-ai/claude-code",
  codex: "@openai/codex",
  pi: "@earendil-works/pi-coding-agent",
  gemini: "@google/gemini-cli",
  opencode: "opencode-ai",
  copilot: "@github/copilot",
};

/** Installs each tested host at the version in its row. pi needs a newer Node than pith does. */
export function installHosts() {
  const isNewEnough = Number.parseInt(process.versions.node, 10) >= 24;
  const nodeFolder = isNewEnough ? dirname(process.execPath) : fromCondaForge("node", "nodejs=24");
  const tested = HOSTS.filter(({ testedWith }) => testedWith);
  const versions = Object.fromEntries(tested.map(({ name, testedWith }) => [PACKAGES[name], testedWith]));
  const folder = fromNpm("hosts", versions, { nodeFolder, scripts: [PACKAGES.claude, PACKAGES.opencode] });
  return { programs: join(folder, "node_modules/.bin"), node: join(nodeFolder, "node") };
}

/** The folder of a host's own package. */
export const installedPackage = (name) => join(installHosts().programs, "..", PACKAGES[name]);

/** Vitest calls this once, before any test file, so that no two install at the same time. */
export function setup() {
  installHosts();
}
