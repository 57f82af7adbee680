import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { Socket } from "node:net";
import type { Readable } from "node:stream";
import { quoteForShell } from "../../lib/index.ts";

// To start a program, Node copies the page tables of its whole heap, and stands still meanwhile. That costs more than
// most git commands do, and a task needs about thirty. A waiting shell starts them for a fraction of it.

export interface ProgramOptions {
  env: Record<string, string>;
  input?: string | undefined;
  /** A child that outlives the program could write into the next program's output, so the shell is not used again. */
  mayLeaveChildren?: boolean | undefined;
}

export interface ProgramResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** A run looks at its refs every few seconds, and should find the shell still there. */
const IDLE_MS = 5000;
/** An exit code is printed with this many digits, at the end of the program's output. */
const CODE_DIGITS = 3;
const SHELL_ENDED: ProgramResult = { code: 128, stdout: "", stderr: "The shell that started it has ended." };

/** Runs programs one at a time. It has its own process group, so a program finishes even if this process is killed. */
class Shell {
  readonly environment: string;
  readonly #child;
  /** No program can know this text, so it marks where a program's output ends. */
  readonly #mark = randomUUID();
  #onEnd = () => {};
  #timer: NodeJS.Timeout | undefined;

  constructor(env: Record<string, string>) {
    this.environment = JSON.stringify(env);
    this.#child = spawn("/bin/sh", [], { cwd: "/", env, detached: true });
    const end = () => {
      idleShells.delete(this);
      this.#onEnd();
    };
    this.#child.on("error", end).on("close", end).stdin.on("error", end);
    // Where `sh` is bash, an exported SHELLOPTS could end it at the first failure, or add a trace to the output.
    this.#child.stdin.write("{ set +exv; } 2>/dev/null\n");
  }

  run(argv: readonly string[], { input, mayLeaveChildren }: ProgramOptions): Promise<ProgramResult> {
    const { stdin, stdout, stderr } = this.#child;
    const command = argv.map(quoteForShell).join(" ");
    const fed = input ? `printf -- ${quoteForShell(toPrintfFormat(input))} | ${command}` : `${command} </dev/null`;
    idleShells.delete(this);
    clearTimeout(this.#timer);
    this.#keepProcessAlive("ref");
    // The braces keep the shell from running half a command, if this process dies while it writes.
    stdin.write(`{ ${fed}; printf %0${CODE_DIGITS}d%s $? ${this.#mark}; printf %s ${this.#mark} >&2; }\n`);
    return new Promise((resolve) => {
      this.#onEnd = () => resolve(SHELL_ENDED);
      Promise.all([readUntil(stdout, this.#mark), readUntil(stderr, this.#mark)]).then(([output, errors]) => {
        this.#keepProcessAlive("unref");
        if (mayLeaveChildren) stdin.end();
        else this.#rest();
        resolve({ code: Number(output.slice(-CODE_DIGITS)), stdout: output.slice(0, -CODE_DIGITS), stderr: errors });
      });
    });
  }

  #rest(): void {
    idleShells.add(this);
    this.#timer = setTimeout(() => idleShells.delete(this) && this.#child.stdin.end(), IDLE_MS).unref();
  }

  #keepProcessAlive(how: "ref" | "unref"): void {
    this.#child[how]();
    for (const pipe of this.#child.stdio) if (pipe instanceof Socket) pipe[how]();
  }
}

const idleShells = new Set<Shell>();

/** Runs a program to its end. Its arguments and its input reach it as they are. */
export async function runThroughShell(argv: readonly string[], options: ProgramOptions) {
  // A shell would drop the NUL, and so name another file.
  if (argv.some((word) => word.includes("\0"))) throw new TypeError(`An argument of ${argv[0]} holds a NUL.`);
  const environment = JSON.stringify(options.env);
  const shell = [...idleShells].findLast((idle) => idle.environment === environment) ?? new Shell(options.env);
  return shell.run(argv, options);
}

/** A shell's words cannot hold a NUL, but printf can print one. */
const toPrintfFormat = (text: string) => text.replace(/[%\\]/g, "$&$&").replaceAll("\0", "\\000");

function readUntil(stream: Readable, mark: string): Promise<string> {
  const pieces: string[] = [];
  let tail = "";
  return new Promise((resolve) => {
    stream.setEncoding("utf8").on("data", function receive(piece: string) {
      pieces.push(piece);
      tail = tail.slice(-mark.length) + piece;
      if (!tail.includes(mark)) return;
      stream.off("data", receive);
      const text = pieces.join("");
      resolve(text.slice(0, text.lastIndexOf(mark)));
    });
  });
}
