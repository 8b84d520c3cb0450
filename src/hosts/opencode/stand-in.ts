// opencode stops reading when a command exits, and so loses the end of a fast one's output.
// Its `shell` setting therefore names a stand-in, which runs the real shell through pith-shell.

import { dirname, join } from "node:path";

/** opencode goes by a shell's name, so each has a stand-in. pith-shell can supervise no others. */
export const STAND_IN_SHELLS = ["bash", "zsh"];

export const standInFile = (launcher: string, name: string) => join(dirname(launcher), "../libexec/opencode", name);

/** Terminals, `!` commands and templates come this way too, and get the real shell at once. */
export const standInScript = (name: string, quotedPithShell: string) => `#!/bin/sh
# Written by pith setup opencode. The plugin sets these variables.
pith_real=\${PITH_OPENCODE_SHELL:-${name}} pith_capture=\${PITH_OPENCODE_CAPTURE-}
unset PITH_OPENCODE_CAPTURE
if [ -n "$pith_capture" ] && [ $# = 2 ] && [ "$1" = -c ] && [ -x ${quotedPithShell} ]; then
  # Reading it, unlike starting it, lets it recover the variables that dash has dropped.
  pith_file=${quotedPithShell}
  set -- opencode "$pith_real" "$2"
  exec 2>&1
  . "$pith_file"
fi
exec "$pith_real" "$@"
`;
