import { dirname } from "node:path";
import type { HollowContext, Language } from "./language.ts";
import { isComment, mentionsAny, type Node } from "./nodes.ts";
import { pairDeclarations, pairDeeply } from "./pairs.ts";
import { type Parse, withParser } from "./parser.ts";

/** A file's text at the task's base and after the task. A new file has no `before`, and a deleted one no `after`. */
interface ChangedSource {
  path: string;
  before?: string | undefined;
  after?: string | undefined;
}

interface Hollow {
  path: string;
  text: string;
  /** False if nothing stands in for the task's code, as when it only changed bodies or added types. */
  isHollowed: boolean;
}

interface Versions {
  path: string;
  language: Language;
  before: Node;
  after: Node;
}

/**
 * Returns each file's base, plus what the task adds to it hollowed out. A file that cannot be parsed is left out.
 * A task's files go in together, because a signature that changes in one has callers in others.
 */
export function hollowFiles(files: ChangedSource[]): Promise<Hollow[]> {
  return withParser(async (parse) => {
    const sources: Versions[] = [];
    for (const { path, ...texts } of files) {
      const before = await parse(path, normalize(texts.before));
      const after = await parse(path, normalize(texts.after));
      if (before && after) sources.push({ path, language: after.language, before: before.root, after: after.root });
    }
    const task = surveyTask(sources);
    const hollows = [];
    for (const source of sources) hollows.push(await hollowFile(source, task, parse));
    return hollows.filter((hollow) => hollow !== undefined);
  });
}

const normalize = (text = "") => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

const locate = ({ path, language }: Versions, declaration: Node) =>
  `${dirname(path)}/${language.identify(declaration)}`;

function surveyTask(sources: Versions[]) {
  const task = { added: new Set<string>(), broken: new Set<string>(), arrivals: new Set<string>() };
  for (const source of sources) {
    const { language } = source;
    for (const { before, after } of pairDeeply(language, source.before, source.after)) {
      if (before) {
        for (const name of language.listBroken?.(before, after) ?? []) task.broken.add(name);
      } else if (after && !after.type.includes("import")) {
        for (const name of language.listNames(after)) task.added.add(name);
        task.arrivals.add(locate(source, after));
      }
    }
  }
  return task;
}

async function hollowFile(source: Versions, task: ReturnType<typeof surveyTask>, parse: Parse) {
  const { path, language } = source;
  let isHollowed = false;

  function writeScope(base: Node | undefined, changed: Node | undefined) {
    const pairs = pairDeclarations(language, base, changed);
    const context: HollowContext = {
      ...task,
      taken: new Set(pairs.flatMap(({ before }) => (before ? language.listNames(before) : []))),
      hasMoved: (before) => task.arrivals.has(locate(source, before)),
      writeScope,
      standIn(text) {
        isHollowed = true;
        return text;
      },
    };
    const lines = pairs.map(({ before, after }) => {
      const node = before ?? after;
      const text = writeDeclaration(language, before, after, context);
      return node && text
        ? `${readPreamble(node, before ? new Set() : task.added)}${language.format(text, node)}\n`
        : "";
    });
    return lines.join("");
  }

  const written = writeScope(source.before, source.after);
  const text = language.skipTypeCheck?.(written) ?? written;
  const root = (await parse(path, text))?.root;
  return root && { path, text: language.finish?.(root, [source.before, source.after]) ?? text, isHollowed };
}

function writeDeclaration(
  language: Language,
  before: Node | undefined,
  after: Node | undefined,
  context: HollowContext,
) {
  if (!before) return after && language.hollow(after, context);
  if (!after) return language.retain?.(before, context) ?? before.text;
  return language.restore(before, after, context);
}

/** Reads the comments and decorators above a declaration. Some comments are directives, such as `//go:embed`. */
function readPreamble(declaration: Node, hollowNames: ReadonlySet<string>) {
  let preamble = "";
  let below = declaration;
  // Go's comments stand above the keyword, which is not part of the declaration.
  if (below.type.endsWith("_spec") && below.previousSibling?.type === below.type.split("_")[0])
    below = below.parent ?? below;
  for (let node = below.previousSibling; node; below = node, node = node.previousSibling) {
    if (!isComment(node) && node.type !== "decorator") break;
    if (node.type === "decorator" && mentionsAny(node, hollowNames)) continue;
    preamble = `${node.text}${"\n".repeat(Math.max(1, below.startPosition.row - node.endPosition.row))}${preamble}`;
  }
  return preamble;
}
