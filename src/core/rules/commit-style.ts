import { groupBy, toOneLine, truncate } from "../../lib/index.ts";

// These functions learn how a repository words its commits from its latest ones, and word a new subject alike.

export type CommitType = "feat" | "fix" | "refactor" | "test" | "docs" | "chore";

export interface CommitStyle {
  /** What stands before the words: `feat(cart): `, `cart: `, an emoji, its `:code:`, or nothing. */
  prefix: "type" | "area" | "emoji" | "code" | "none";
  /** The scopes or areas in use, the commonest first. The list is empty unless most subjects name one. */
  scopes: string[];
  /** Where a ticket's key goes, and how it is written there, such as `[{id}] `. */
  key: { place: "start" | "scope" | "middle" | "end"; form: string };
  isLowerCase: boolean;
  isSignedOff: boolean;
}

export interface PastCommit {
  subject: string;
  isSignedOff: boolean;
}

export interface SubjectParts {
  type: CommitType;
  words: string;
  key: string | undefined;
  /** The changed files, from which the scope is chosen. */
  paths: readonly string[];
}

const TYPES = /^(?:feat|fix|docs|chore|refactor|test|build|ci|perf|style|revert)$/;
const KEY = /\b[A-Z][A-Z\d]+-\d+\b/;
const LEADING_KEY = String.raw`[[(]?\{id\}[\])]?(?::| -| \|)? `;
const SUBJECT = new RegExp(
  String.raw`^(?<start>${LEADING_KEY})?(?:(?<emoji>\p{Extended_Pictographic}\ufe0f? ?)|(?<code>:\w+: ?))?` +
    String.raw`(?:(?<label>[\w./-]+)(?:\((?<scope>[^)]+)\))?!?: )?(?<middle>${LEADING_KEY})?` +
    String.raw`(?<words>.*?)(?<end> [[(]?\{id\}[\])]?)?$`,
  "u",
);
/** Bots, git and a merged parent's bookkeeping say nothing about how people here write. */
const NOT_BY_PEOPLE = /^(?:Bump |Merge |Revert |Record |Initial commit|v?\d+\.\d+\.\d+)/;

const MARKS = {
  emoji: { feat: "✨", fix: "🐛", refactor: "♻️", test: "✅", docs: "📝", chore: "🔧" },
  code: {
    feat: ":sparkles:",
    fix: ":bug:",
    refactor: ":recycle:",
    test: ":white_check_mark:",
    docs: ":memo:",
    chore: ":wrench:",
  },
};

const rankByCount = (values: string[]) =>
  [...groupBy(values, (value) => value)].sort(([, a], [, b]) => b.length - a.length).map(([value]) => value);

/** With `hasLinter`, a linter's config asks for conventional commits, whatever the history shows. */
export function detectCommitStyle(commits: readonly PastCommit[], hasLinter: boolean): CommitStyle {
  const own = commits.filter(({ subject }) => !NOT_BY_PEOPLE.test(subject));
  const parsed = own.map(
    ({ subject }) => SUBJECT.exec(subject.replace(/ \([#!]\d+\)$/, "").replace(KEY, "{id}"))?.groups ?? {},
  );
  const isUsual = (count: number) => count > 0 && count * 2 >= own.length;
  const typed = parsed.filter(({ label = "" }) => TYPES.test(label));
  const counts = {
    type: hasLinter ? own.length + 1 : typed.length,
    area: parsed.filter(({ label }) => label).length,
    emoji: parsed.filter(({ emoji }) => emoji).length,
    code: parsed.filter(({ code }) => code).length,
  };
  const prefix = (["type", "area", "emoji", "code"] as const).find((kind) => isUsual(counts[kind])) ?? "none";
  const models = prefix === "type" ? typed : parsed;

  const scopes = models
    .flatMap(({ label, scope }) => (prefix === "area" ? label : scope) ?? [])
    .filter((name) => name !== "{id}");
  const keys = models.flatMap((groups): CommitStyle["key"][] => {
    if (groups.scope === "{id}") return [{ place: "scope", form: "{id}" }];
    const place = (["start", "middle", "end"] as const).find((name) => groups[name]);
    return place ? [{ place, form: groups[place] ?? "" }] : [];
  });
  const [commonest] = rankByCount(keys.map(({ place, form }) => place + form));
  const countCase = (pattern: RegExp) => models.filter(({ words = "" }) => pattern.test(words)).length;
  const lead = countCase(/^\p{Ll}/u) - countCase(/^\p{Lu}/u);
  return {
    prefix,
    scopes: isUsual(scopes.length) ? rankByCount(scopes) : [],
    key: keys.find(({ place, form }) => place + form === commonest) ?? AT_END,
    isLowerCase: lead > 0 || (lead === 0 && prefix === "type"),
    isSignedOff: isUsual(own.filter(({ isSignedOff }) => isSignedOff).length),
  };
}

const AT_END = { place: "end", form: " ({id})" } as const;

/** Chooses the scope in use that names most of the changed files, by a folder or by the file's own name. */
function chooseScope(scopes: readonly string[], paths: readonly string[]): string | undefined {
  const stems = paths.map((path) => `/${path.replace(/\.[^/]*$/, "")}/`.toLowerCase());
  const countNamed = (scope: string) => stems.filter((stem) => stem.includes(`/${scope.toLowerCase()}/`)).length;
  return scopes.filter(countNamed).sort((a, b) => countNamed(b) - countNamed(a))[0];
}

/** A name such as "API" or "iOS" keeps its letters. */
function setCase(words: string, isLowerCase: boolean): string {
  return words.replace(/^\p{L}\p{Ll}*(?=\s|$)/u, (word) =>
    isLowerCase ? word.toLowerCase() : word.charAt(0).toUpperCase() + word.slice(1),
  );
}

const SHORTEST_WORDS = 20;

/** The words are cut to fit the length. The prefix and the key never are. */
export function formatSubject(style: CommitStyle, { type, words, key, paths }: SubjectParts, length: number): string {
  // Git takes a line that starts with an issue's number for a comment.
  const { place, form } = key?.startsWith("#") && style.key.place === "start" ? AT_END : style.key;
  const isKeyDue = key !== undefined && !words.includes(key);
  const keyAt = (wanted: typeof place) => (isKeyDue && place === wanted ? form.replace("{id}", () => key) : "");
  const scope = keyAt("scope") || chooseScope(style.scopes, paths);
  const prefixes = {
    type: `${type}${scope ? `(${scope})` : ""}: `,
    area: `${scope ?? paths[0]?.split("/")[0]?.replace(/^\./, "") ?? "all"}: `,
    emoji: `${MARKS.emoji[type]} `,
    code: `${MARKS.code[type]} `,
    none: "",
  };
  const [head, tail] = [keyAt("start") + prefixes[style.prefix] + keyAt("middle"), keyAt("end")];
  const whole = setCase(toOneLine(words).replace(/\.$/, ""), style.isLowerCase);
  const cut = truncate(whole, Math.max(length - head.length - tail.length, SHORTEST_WORDS));
  return head + (cut === whole ? whole : cut.replace(/[,;:]? \S*…$/, "…")) + tail;
}
