import { inert } from "../text.ts";

/** Everything that is printed passes through here, so no plan or agent can send the terminal a command. */
export function print(text: string): void {
  process.stdout.write(`${inert(text).trimEnd()}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${inert(text).trimEnd()}\n`);
}

export function printJson(value: unknown): void {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  process.stdout.write(`${JSON.stringify(value, null, 2).replace(/[\u007f-\u009f]/g, escaped)}\n`);
}
