// Node's own "pipes" are sockets, on which `>/dev/stdout` fails and which cannot be handed on. These are real ones.

import { spawn, spawnSync } from "node:child_process";
import { closeSync, constants, existsSync, openSync, readSync, unlinkSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { attempt, codeOf } from "../text/errors";

const READ_BYTES = 64 * 1024;
/** No pipe holds more, so anything further was written after the command ended. */
const PIPE_CAPACITY = 1024 * 1024;

export class Pipe {
  readonly writeEnd: number;
  readonly #readEnd: number;
  readonly #buffer = Buffer.allocUnsafe(READ_BYTES);
  #socket: Socket | undefined;
  #consume: (chunk: Buffer) => void = () => {};
  #hasEnded = false;

  private constructor(path: string) {
    this.#readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writeEnd = openSync(path, constants.O_WRONLY);
  }

  /** One pipe for each unused path. `undefined` where named pipes cannot be made. */
  static open(paths: readonly string[]): Pipe[] | undefined {
    const program = ["/usr/bin/mkfifo", "/bin/mkfifo"].find((path) => existsSync(path)) ?? "mkfifo";
    const pipes = attempt(() => {
      const { status } = spawnSync(program, ["-m", "600", "--", ...paths], {
        stdio: "ignore",
        env: { PATH: process.env.PATH },
      });
      return status === 0 ? paths.map((path) => new Pipe(path)) : undefined;
    });
    for (const path of paths) attempt(() => unlinkSync(path));
    return pipes;
  }

  /** Call once the child has its copy of the write end. Each chunk is valid only until the next. */
  read(consume: (chunk: Buffer) => void): void {
    closeSync(this.writeEnd);
    this.#consume = consume;
    const callback = (length: number) => consume(this.#buffer.subarray(0, length));
    const options = { fd: this.#readEnd, writable: false, onread: { buffer: this.#buffer, callback } };
    const end = () => {
      this.#hasEnded = true;
    };
    this.#socket = new Socket(options as SocketConstructorOpts).on("end", end).on("error", end);
  }

  /** Reads what is waiting, and says whether every writer has gone. */
  drain(): boolean {
    for (let total = 0; !this.#hasEnded && total <= PIPE_CAPACITY; ) {
      let length = 0;
      try {
        length = readSync(this.#readEnd, this.#buffer);
      } catch (error) {
        if (codeOf(error) === "EAGAIN") break;
      }
      if (length === 0) this.#hasEnded = true;
      else this.#consume(this.#buffer.subarray(0, length));
      total += length;
    }
    return this.#hasEnded;
  }

  /**
   * Leaves a reader behind for a background job, which would otherwise die at its next write.
   * It appends to `path` until the cap or a full disk stops it, and then only keeps the pipe open.
   */
  handOver(path: string, cap: number): void {
    const script = `trap '' XFSZ; ulimit -f ${Math.ceil(cap / 512)}; cat >>"$1"; exec cat >/dev/null`;
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
    spawn("/bin/sh", ["-c", script, "pith", path], {
      stdio: [this.#readEnd, "ignore", "ignore"],
      detached: true,
      cwd: "/",
      env,
    })
      .on("error", () => {})
      .unref();
  }

  close(): void {
    this.#hasEnded = true;
    this.#socket?.destroy();
  }
}
