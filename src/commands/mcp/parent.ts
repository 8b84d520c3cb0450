const CHECK_MS = 2000;

/** Another process may hold the pipe open after the client has died. */
export function onParentGone(react: () => void): void {
  const parent = process.ppid;
  const watch = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(watch);
    react();
  }, CHECK_MS).unref();
}
