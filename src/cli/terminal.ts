import { createInterface } from "node:readline/promises";
import { styleText } from "node:util";
import { stripControls } from "../lib/index.ts";
import type { Invocation } from "./invocation.ts";
import type { StyledLine } from "./views/live.ts";
import { wrapText } from "./views/width.ts";

const ERASE_DOWN = "\r\x1b[J";
const [WRAP_OFF, WRAP_ON] = ["\x1b[?7l", "\x1b[?7h"];
const moveUp = (rows: number) => `\x1b[${rows}A\r`;

/** JSON does not escape these characters, and a terminal or a reader of lines may act on them. */
const CONTROL = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;

const escapeControls = (json: string) =>
  json.replace(CONTROL, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Everything that is printed passes through here, so no plan or agent can send the terminal a command. */
export class Terminal {
  readonly #invocation: Invocation;
  #pinned: { drawing: string; onUnpin(): void } | undefined;
  /** What is to be printed once the open question has its answer. */
  #postponed: (() => void)[] | undefined;

  constructor(invocation: Invocation) {
    this.#invocation = invocation;
    process.once("exit", () => this.unpin());
  }

  /** Prints a path, a document or a log, without wrapping. */
  print(text: string): void {
    this.#write(process.stdout, text);
  }

  /** Prints prose and tables, wrapped to the terminal. A line that ends in one of `verbatim` is left whole. */
  say(text: string, verbatim: readonly string[] = []): void {
    this.#write(process.stdout, wrapText(text, this.measureColumns(), verbatim));
  }

  warn(text: string): void {
    this.#write(process.stderr, wrapText(text, this.measureColumns(process.stderr)));
  }

  printJson(value: unknown): void {
    process.stdout.write(`${escapeControls(JSON.stringify(value, null, 2))}\n`);
  }

  printJsonLine(value: unknown): void {
    process.stdout.write(`${escapeControls(JSON.stringify(value))}\n`);
  }

  /** Asks a yes-or-no question, and prints nothing over it. The answer is no when there is nobody to ask. */
  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    if (!this.#invocation.canAsk) return false;
    const output = this.#invocation.printsJsonLines || !process.stdout.isTTY ? process.stderr : process.stdout;
    const lines = createInterface({ input: process.stdin, output, terminal: false });
    const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
    const postponed: (() => void)[] = [];
    this.unpin();
    this.#postponed = postponed;
    const answered = lines.question(`${question} [y/N] `, { signal });
    try {
      return /^y(es)?$/i.test((await Promise.race([answered, closed])).trim());
    } finally {
      lines.close();
      this.#postponed = undefined;
      for (const print of postponed) print();
    }
  }

  /** A pipe has no width, unless COLUMNS gives it one. */
  measureColumns(stream: NodeJS.WriteStream = process.stdout): number {
    return stream.columns || Number(this.#invocation.env.COLUMNS) || Number.POSITIVE_INFINITY;
  }

  /**
   * Keeps lines at the foot of the output until anything else is printed, and then calls `onUnpin`. The cursor rests
   * above the lines, so they can be erased however a resize has rewrapped them, and no mode is left to restore.
   */
  pin(lines: readonly StyledLine[], onUnpin: () => void): void {
    const rows = lines.map((line) => `\n${this.#paint(line)}`).join("");
    const drawing = rows && !this.#postponed ? WRAP_OFF + rows + WRAP_ON + moveUp(lines.length) : "";
    if (drawing !== this.#pinned?.drawing) this.#send(process.stdout, ERASE_DOWN + drawing);
    this.#pinned = { drawing, onUnpin };
  }

  printAbovePinned({ text, tone }: StyledLine): void {
    const line = this.#paint({ text: wrapText(text, this.measureColumns()), tone });
    this.#send(process.stdout, `${ERASE_DOWN}${line}\n${this.#pinned?.drawing ?? ""}`);
  }

  unpin(): void {
    if (!this.#pinned) return;
    this.#send(process.stdout, ERASE_DOWN);
    this.#pinned.onUnpin();
    this.#pinned = undefined;
  }

  #write(stream: NodeJS.WriteStream, text: string): void {
    this.unpin();
    this.#send(stream, `${stripControls(text).trimEnd()}\n`);
  }

  #send(stream: NodeJS.WriteStream, text: string): void {
    if (this.#postponed) this.#postponed.push(() => stream.write(text));
    else stream.write(text);
  }

  #paint({ text, tone }: StyledLine): string {
    const hasColour = tone && !this.#invocation.env.NO_COLOR && process.stdout.hasColors();
    return hasColour ? styleText(tone, stripControls(text), { validateStream: false }) : stripControls(text);
  }
}
