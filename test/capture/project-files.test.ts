// Which files a view may quote.

import { expect, test } from "vitest";
import { projectFiles } from "../../src/output/project-files";
import { sandbox } from "../support/sandbox";

test.each([
  [
    "in a repository",
    "git init -q; echo mine.py > .git/info/exclude; git add -f local/kept.py",
    ["app.py", "local/kept.py"],
  ],
  ["in a copy without one", "true", ["app.py", "mine.py"]],
])("ignored files are not quoted %s, even through a link", (_, prepare, quoted) => {
  const box = sandbox();
  const files = ["app.py", "mine.py", "local/kept.py", "local/db.py", "conf/keys.py"];
  for (const file of files) box.write(file, "connect('hunter2')\n");
  box.write(".gitignore", "local/\n");
  box.write("conf/.gitignore", "keys.py\r\n");
  box.sh(`${prepare}; ln -s local/db.py link.py`);
  const open = projectFiles(box);
  expect([...files, "link.py", "keys.py"].filter((file) => open(file))).toEqual(quoted);
});

test.each(["git init -q", "true"])("a checkout that the project ignores is not quoted, after %s", (prepare) => {
  const box = sandbox();
  const files = ["private/db.py", "private/inner/db.py", "module/db.py"];
  for (const file of files) box.write(file, "connect('hunter2')\n");
  box.write(".gitignore", "private/\n");
  box.sh(`${prepare}; for folder in private private/inner module; do git init -q $folder; done`);
  expect(files.filter((file) => projectFiles(box)(file))).toEqual(["module/db.py"]);
});
