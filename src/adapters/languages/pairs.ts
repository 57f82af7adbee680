import { groupBy } from "../../lib/index.ts";
import type { Language } from "./language.ts";
import type { Node } from "./nodes.ts";

/** A declaration at the base and after the task. It is absent from one of them if it was added or removed. */
interface DeclarationPair {
  before?: Node | undefined;
  after?: Node | undefined;
}

/** Keeps the base's order, and puts each new declaration below all that precede it after the task. */
export function pairDeclarations(language: Language, base?: Node, changed?: Node): DeclarationPair[] {
  const olds = base ? language.listDeclarations(base) : [];
  const news = changed ? language.listDeclarations(changed) : [];
  const pairs = olds.map((before, index): DeclarationPair & { index: number } => ({ before, index }));
  const places = new Map<Node, number>();

  for (const identify of [language.identify, language.identifyLoosely ?? (() => undefined)]) {
    const free = groupBy(
      pairs.filter(({ after }) => !after),
      ({ before }) => before && identify(before),
    );
    free.delete(undefined);
    for (const after of news.filter((node) => !places.has(node))) {
      const pair = free.get(identify(after))?.shift();
      if (!pair) continue;
      pair.after = after;
      places.set(after, pair.index);
    }
  }

  let next = 0;
  for (const after of news) {
    next = Math.max(next, (places.get(after) ?? -1) + 1);
    if (!places.has(after)) pairs.push({ after, index: next - 0.5 });
  }
  return pairs.sort((a, b) => a.index - b.index);
}

/** Lists the pairs of a scope and of all the scopes in it. */
export function pairDeeply(language: Language, base?: Node, changed?: Node): DeclarationPair[] {
  return pairDeclarations(language, base, changed).flatMap((pair) => {
    const [before, after] = [pair.before, pair.after].map((node) => node && language.findMembers(node));
    return [pair, ...pairDeeply(language, before, after)];
  });
}
