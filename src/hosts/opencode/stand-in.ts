// The scripts that opencode's `shell` setting names, which run the real shell through `pith-shell`. They are needed
// because opencode stops reading when a command exits, and so loses the end of a fast one's output.

import { dirname, join } from "node:path";

/** The shells that `pith-shell` can supervise. Each has its own stand-in, since opencode goes by a shell's name. */
export const STAND_IN_SHELLS = ["bash", "zsh"];

export const standInFile = (launcher: string, name: string) => join(dirname(launcher), "../libexec/opencode", name);

/**
 * A stand-in's text. It captures only the model's commands: terminals, `!` commands and templates get the real shell.
 */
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
