import { createContext, Script } from "node:vm";
import type { QuickJSHandle } from "quickjs-emscripten-core";
import { errorCode, errorMessage } from "../../text/errors";
import { ARGUMENTS_MB, CAUSES, MAX_CALLS, MB, OUTPUT_MB } from "./caps";
import { startEngine } from "./engine";
import { failureOf, SCRIPT_NAME } from "./failure";
import { PRELUDE } from "./prelude";

export interface ScriptCall {
  readonly name: string;
  readonly args: readonly unknown[];
}

export interface Lent {
  /** The script's functions. */
  readonly names: readonly string[];
  /** The JSON of `{ result }` or of `{ message, kind }`. It never throws. */
  answer(call: ScriptCall): Promise<string>;
  /** The time that a call takes counts towards the cap. */
  isTimed(call: ScriptCall): boolean;
}

/** QuickJS's flag for a plain script with top-level `await`. */
const EVAL_ASYNC = 1 << 7;

/** Runs a script to its end or to a cap. Its calls are made one at a time, in order, and none is cut short. */
export async function runSandboxed(code: string, seconds: number, { names, answer, isTimed }: Lent) {
  const printed: Buffer[] = [];
  const calls: ScriptCall[] = [];
  const room = { output: OUTPUT_MB * MB, arguments: ARGUMENTS_MB * MB };
  let hasEnded = false;
  let error: string | undefined;
  const stop = (cause: string) => {
    error ??= cause;
  };
  const vm = await startEngine(() => stop(CAUSES.memory));
  vm.runtime.setInterruptHandler(() => error !== undefined);

  let deadline = performance.now() + seconds * 1000;
  const [watchdog, scope] = [new Script("work()"), createContext()];
  /** Only V8 can interrupt QuickJS in the middle of a built-in, such as a sort. */
  function step(enter: () => void): void {
    const timeout = Math.ceil(deadline - performance.now());
    if (timeout <= 0) stop(CAUSES.time(seconds));
    if (error !== undefined) return;
    scope.work = () => {
      enter();
      vm.runtime.executePendingJobs().unwrap();
    };
    try {
      watchdog.runInContext(scope, { timeout });
    } catch (fault) {
      if (errorCode(fault) === "ERR_SCRIPT_EXECUTION_TIMEOUT") stop(CAUSES.time(seconds));
      else stop(fault instanceof RangeError ? CAUSES.stack : errorMessage(fault));
    }
  }

  const lend = (take: (json: string) => void) =>
    vm.newFunction("", (json) => {
      if (error === undefined) take(vm.getString(json));
      return error === undefined ? vm.false : vm.true;
    });
  const print = lend((json) => {
    const bytes = Buffer.from(String(JSON.parse(json)));
    printed.push(bytes.subarray(0, room.output));
    room.output -= bytes.length;
    if (room.output < 0) stop(CAUSES.output);
  });
  const request = lend((json) => {
    room.arguments -= json.length;
    if (room.arguments < 0) stop(CAUSES.arguments);
    else if (calls.push(JSON.parse(json)) > MAX_CALLS) stop(CAUSES.calls);
  });
  const end = lend((json) => {
    const { thrown, stack = "" }: { thrown?: string; stack?: string } = JSON.parse(json);
    hasEnded = true;
    if (thrown !== undefined) stop(failureOf(thrown, stack, code, names));
  });
  const prelude = vm.evalCode(PRELUDE, "pith").unwrap();
  const guest = vm
    .callFunction(prelude, vm.undefined, vm.newString(JSON.stringify(names)), print, request, end)
    .unwrap();
  const tell = (what: "answer" | "watch", value: QuickJSHandle) =>
    value.consume(() => vm.callMethod(guest, what, [value]).unwrap().dispose());

  step(() => {
    const started = vm.evalCode(code, SCRIPT_NAME, EVAL_ASYNC);
    if (!started.error) return tell("watch", started.value);
    const { name, message, stack } = vm.dump(started.error);
    stop(failureOf(`${name}: ${message}`, `${stack}`, code, names));
  });
  // Each step may add to the list.
  for (const call of calls) {
    if (error !== undefined) break;
    const before = performance.now();
    const json = await answer(call);
    if (!isTimed(call)) deadline += performance.now() - before;
    step(() => tell("answer", vm.newString(json)));
  }
  if (!hasEnded) stop(CAUSES.stuck);
  return { output: Buffer.concat(printed), error };
}
