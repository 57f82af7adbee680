import { LandfallError } from "../errors.ts";
import { findFile, readLocalFile } from "./file.ts";
import type { Source, SourceContext } from "./source.ts";
import { looksLikePath, readSentence, TEXT } from "./typed.ts";

export type { Source, SourceContext };

/** In the order given. Two spellings of one source give it once. */
export async function readSources(addresses: readonly string[], context: SourceContext): Promise<Source[]> {
  const sources = new Map<string, Source>();
  for (const address of addresses) {
    context.signal.throwIfAborted();
    const source = await readSource(address.trim(), context);
    sources.set(source.address, source);
  }
  return [...sources.values()];
}

async function readSource(address: string, context: SourceContext): Promise<Source> {
  if (address === "" || address.startsWith(TEXT)) return readSentence(address.slice(TEXT.length));
  const file = await findFile(address, context);
  if (file) return readLocalFile(file, context);
  if (looksLikePath(address) || context.known.some((source) => source.address === address)) {
    const hint = `Check the path. If it is a sentence, start it with "${TEXT}".`;
    throw new LandfallError("input", `There is no file ${address}.`, hint);
  }
  return readSentence(address);
}
