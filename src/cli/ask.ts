import { invocation } from "./invocation.ts";

/** Some agents give their commands a terminal, and nobody is behind it. */
export const canAsk = (): boolean => process.stdin.isTTY && !invocation.enclosure;

/** No where there is nobody to ask. */
export async function saysYes(question: string, signal: AbortSignal): Promise<boolean> {
  if (!canAsk()) return false;
  const output = invocation.printsJsonLines || !process.stdout.isTTY ? process.stderr : process.stdout;
  const { createInterface } = await import("node:readline/promises");
  const terminal = createInterface({ input: process.stdin, output, terminal: false });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const asked = terminal.question(`${question} [y/N] `, { signal });
  return /^y(es)?$/i.test((await Promise.race([asked, closed]).finally(() => terminal.close())).trim());
}
