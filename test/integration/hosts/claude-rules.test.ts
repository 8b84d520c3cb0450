// pith reads Claude Code's rules for itself, so its verdicts are compared with the real host's.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostSandbox } from "./harness";

const DENIED = {
  "../.claude/settings.json": ["Bash(make deploy:*)", "Read(~/vault/**)", "Read(/user-only)", "Read(*.pem)"],
  ".claude/settings.json": [
    ...["Bash(git * main)", "Bash(seq 3)", "Bash(uname *)", "Bash(printf*)", "Bash(expr * + *)", "Bash(id -u)"],
    ...["Read(./.env)", "Read(secrets/**)", "Read(/top)", "Read(a/b/*.txt)", "Read(key[0-9])", "Read(logs/)"],
    ...[
      "Read(*.cfg)",
      "Read(!open.cfg)",
      "Read(!secrets/open)",
      "Read(!open.pem)",
      "Read(flat/*)",
      "Edit(locked)",
      "Write(ignored)",
    ],
  ],
  ".claude/settings.local.json": ["Bash(sleep 0)"],
};
const FILES = `a.pem sub/a.pem ../outside.pem ../vault/x user-only ../.claude/user-only .env sub/.env .ENV .env.local
  secrets/x sub/secrets/x top sub/top a/b/c.txt a/b/d/c.txt sub/a/b/c.txt key1 keyx logs/x sub/logs/x sub/other/logs
  shut.cfg open.cfg secrets/open open.pem flat/x sub/flat/x locked plain`.split(/\s+/);
const COMMANDS = `make deploy|make deploy now|make deployment|make  "deploy"|true && make deploy|echo $(make deploy)
  A=1 make deploy|timeout 5 make deploy|echo make deploy|git push origin main|git status|seq 3|seq 3 4|uname|uname -a
  printf x|expr 1 + 2|expr 1 +|id -u 2>&1|id -u > /dev/null|sleep 0|cat .env|head -n 1 secrets/x|grep x top|cat plain
  cat link|wc -l < .env|echo x > locked|cat locked|echo x > ignored|cd sub && cat ../top|ls secrets
  cp .env copy|cp plain locked|rm locked|mv locked moved|sed -i s/a/b/ locked|touch locked|cat .en*|stat .env
  git diff .env|git grep x .env|git grep .env plain|grep -f .env plain|grep --file=.env plain|paste .env|md5sum .env
  cp -t locked plain`.split(/\s*[|\n]\s*/);

test("pith refuses just what the host denies", async () => {
  const box = await hostSandbox("claude");
  for (const file of FILES) box.write(file, "x\n");
  symlinkSync(".env", join(box.cwd, "link"));
  for (const [file, deny] of Object.entries(DENIED)) box.write(file, JSON.stringify({ permissions: { deny } }));
  const reads = FILES.map((file) => ({ tool: "Read", input: { file_path: join(box.cwd, file) } }));
  const lines = COMMANDS.flatMap((line) => (line.startsWith("cd") ? [line, `cd ${box.cwd}`] : [line]));
  const { results } = await box.session([...reads, ...lines], { args: ["--allowedTools", "Bash,Read,Edit"] });

  const names = [...FILES, ...lines];
  const byHost = names.filter((_, n) => results[n].isError && /denied|deny rule/i.test(results[n].text));
  const calls = [...FILES.map((file) => ["digest", file]), ...lines.map((line) => ["run", "-c", line])];
  const byPith = names.filter((_, n) => /Code's rule/.test(box.pith(calls[n], { env: { CLAUDECODE: "1" } }).stderr));
  expect(byHost.length).toBeGreaterThan(30);
  expect(byPith).toEqual(byHost);
});

test("in a worktree, the main checkout's local rules hold", async () => {
  const box = await hostSandbox("claude");
  box.sh(
    "git -c user.name=a -c user.email=a@example.com commit -qm first --allow-empty && git worktree add -q ../tree",
  );
  box.write(".claude/settings.local.json", JSON.stringify({ permissions: { deny: ["Bash(make deploy)"] } }));
  const cwd = join(box.home, "tree");
  const wrap = (words) => ["sh", "-c", 'cd "$0" && exec "$@"', cwd, ...words];
  const { results } = await box.session(["make deploy"], { args: ["--allowedTools", "Bash"], wrap });
  expect(results[0].text).toMatch(/denied/);
  expect(box.pith(["run", "make", "deploy"], { cwd, env: { CLAUDECODE: "1" } }).stderr).toContain("Bash(make deploy)");
});
