import { toWords, tryOrUndefined, unique } from "../../lib/index.ts";

/** A value that has to stay on this machine. */
export interface Secret {
  value: string;
  /** The variable or setting that holds the value, or the kind of key that the value looks like. */
  name: string;
}

/** A shorter value would turn up in ordinary text by chance. */
const SHORTEST = 6;

/** A name that ends like this holds a secret, however plain its value looks. */
const SECRET_NAME =
  /(pass(word|wd|phrase)|secret|token|(api|access|private|secret|signing|master|encryption).?key|(^|_)(pass|pw|auth)|_pwd)(_?\d+|_(prod|production|live|staging|dev|test))?$/;
/** A name like this often holds something else, such as `CACHE_KEY` or `TOKEN_URL`. */
const SUSPECT_NAME = /passw|secret|token|credential|cookie|key(_?\d+)?$|(^|_)(pat|pwd|jwt|salt|authorization|bearer)$/;

/** A value that is made of these words alone is a default or a placeholder. */
const ORDINARY_WORDS = new Set(
  toWords(`a access admin api app auth bar basic bearer change changeit changeme changethis client cognito database db default demo dev development
  disabled dummy enabled example fake false foo guest here in insert is it jwt kerberos key keycloak local localhost long mariadb me minio
  minioadmin mongo my mysql mysecretpassword mypassword none not null oauth openid optional pass passwd password placeholder
  please postgres postgresql production random redis replace required root sample secret secretpassword secure some string super
  supersecret test testing the this to todo token true undefined unsafe user username value with your`),
);

const REFERENCE = /^(\$[{(]|\$\w+$|\{\{|<[^>]*>$|%\w+%$|[[{(].*[\]})],?$|op:\/\/|(os\.|process\.)env|\w+\(.*\)$)/;
const PATH = /^(~|\.{0,2})\/[\w./-]*$/;
const VERSION = /^[\^~>=<v]*\d+\.\d+\.\d+(-[\w.]+)?$/;
const URL = /^[a-z][\w+.:-]*:\/\/([^/?#\s]*)(\S*)$/i;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Whether letters and digits, or upper and lower case, alternate more often than they do in any name or version. */
export function looksRandom(value: string): boolean {
  const countMatches = (run: string, pattern: RegExp) => run.match(pattern)?.length ?? 0;
  return (value.match(/[a-z\d]{8,}/gi) ?? []).some(
    (run) =>
      countMatches(run, /\d(?=[a-z])|[a-z](?=\d)/gi) >= 4 ||
      (run.length >= 20 && countMatches(run, /[a-z](?=[A-Z])/g) >= run.length / 5.5),
  );
}

export function isPlaceholder(value: string): boolean {
  const words = value.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];
  const isFiller = (word: string) =>
    ORDINARY_WORDS.has(word) || /^(.)\1{2,}$/.test(word) || "01234567890".includes(word);
  return words.every(isFiller) || /^your[\W_]/i.test(value);
}

/** A long phrase of ordinary words can be a real secret, unless the phrase says that it is a placeholder. */
const isDefault = (value: string) =>
  isPlaceholder(value) && (value.length <= 16 || /your|change|example|placeholder|here|todo|xxx/i.test(value));

/** With `anyName`, a value that looks random is a secret whatever the setting is called. */
export function findSecretsInSetting(name: string, value: string, anyName: boolean): Secret[] {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, "_").toLowerCase();
  const isNamed = SECRET_NAME.test(words);
  const isSuspect = isNamed || SUSPECT_NAME.test(words);
  const url = URL.exec(value);
  const bare = value.replace(/^(Bearer|Basic|token) +/i, "");
  const isSecret =
    !REFERENCE.test(bare) &&
    !VERSION.test(bare) &&
    !(PATH.test(bare) && !(isNamed && looksRandom(bare))) &&
    (isNamed || ((isSuspect || anyName) && (looksRandom(bare) || UUID.test(bare))));
  const values = url ? findUrlSecrets(url, isSuspect || anyName || /webhook|dsn/.test(words)) : isSecret ? [bare] : [];
  return values.filter((text) => text.length >= SHORTEST && !isDefault(text)).map((text) => ({ name, value: text }));
}

/** A URL is not secret as a whole, but its password is, and so is a token in a webhook's path. */
function findUrlSecrets([, authority = "", rest = ""]: RegExpExecArray, mayHoldToken: boolean): string[] {
  const [user = "", ...password] = authority.slice(0, Math.max(0, authority.lastIndexOf("@"))).split(":");
  const tokens = [user, ...(mayHoldToken ? rest.split(/[/?&=#;]/) : [])];
  const encoded = password.join(":");
  const passwords = unique([encoded, tryOrUndefined(() => decodeURIComponent(encoded)) ?? encoded]);
  return [...passwords, ...tokens.filter((part) => part.length >= 16 && looksRandom(part))].filter(
    (part) => !REFERENCE.test(part),
  );
}

const QUOTED = String.raw`"(?<double>(?:[^"\\]|\\.)*)"|'(?<single>[^']*)'`;
const WORD = String.raw`(?:${QUOTED}|(?<bare>[^\s"',;&]+))`;
const NAME = String.raw`(?<![\w.-])(?<name>[\w.-]{1,100})`;

/** Matches a setting in .env, YAML, TOML, INI or Java properties, where a value runs to the end of its line. */
const SETTING = new RegExp(
  String.raw`^[ \t-]*(?:export )?${NAME}[ \t]*[=:](?!//)[ \t]*(?:${QUOTED}|(?<bare>\S.*?)(?=[ \t]+#|[ \t]*$))`,
  "gm",
);

/** These match a setting in a command line, JSON, XML, .npmrc, .netrc or a connection string. */
const INLINE = [
  String.raw`${NAME}["']?[ \t]*(?:=>?|:(?!//))[ \t]*(?:(?:Bearer|Basic) )?${WORD}`,
  String.raw`(?<![\w-])--(?<name>[\w-]{1,100}) +${WORD}`,
  String.raw`(?<![\w-])(?:-u|--user) +["']?[^\s:]{1,100}:(?<bare>[^\s"']+)`,
  String.raw`(?:^|\blogin \S+)[ \t]*password[ \t]+(?<bare>[^\s=:]\S*)$`,
  String.raw`<(?<name>\w{1,100})>(?<bare>[^<\s]+)</`,
].map((pattern) => new RegExp(pattern, "gm"));

const ANY_URL = /\b[a-z][\w+]{1,20}:\/\/[^\s"'<>]+/gi;

function findAssignedSecrets(text: string, patterns: RegExp[], anyName: boolean): Secret[] {
  const assigned = patterns.flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ groups: { name = "password", double, single, bare } = {} }) =>
      findSecretsInSetting(name.replace(/^-+/, ""), double ?? single ?? bare ?? "", anyName),
    ),
  );
  const inUrls = (text.match(ANY_URL) ?? []).flatMap((url) => findSecretsInSetting("a URL's password", url, false));
  return [...assigned, ...inUrls];
}

export const findSecretsInCommand = (command: string): Secret[] => findAssignedSecrets(command, INLINE, false);

/** A variable may hold settings of its own, as a connection string, JSON and `JAVA_OPTS` do. */
export function findSecretsInVariable(name: string, value: string): Secret[] {
  const inner = name.endsWith("PATH") ? [] : findSecretsInCommand(value);
  return [...findSecretsInSetting(name, value, false), ...inner.map((secret) => ({ ...secret, name }))];
}

/** In code, only a quoted value or a part of a URL can be a secret. A bare word is a variable. */
export function findSecretsInCode(code: string, anyName = false): Secret[] {
  const urls = code.match(ANY_URL) ?? [];
  const isLiteral = (value: string) =>
    code.includes(`"${value}"`) || code.includes(`'${value}'`) || urls.some((url) => url.includes(value));
  return findAssignedSecrets(code, INLINE, anyName).filter(({ value }) => isLiteral(value));
}

/** With `anyName`, a random word on a line of its own counts too, as the lines of a key file do. */
export function findSecretsInFile(text: string, anyName: boolean): Secret[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const isComment = (line: string) => /^\s*[#;]/.test(line);
  const settings = lines.filter((line) => !isComment(line)).join("\n");
  const comments = lines.filter(isComment).join("\n");
  const alone = anyName ? lines.map((line) => line.trim()).filter((line) => /^[\w+/-]{16,}=*$/.test(line)) : [];
  return [
    ...findAssignedSecrets(settings, [SETTING, ...INLINE], anyName),
    // A key that was commented out may still work. Only random values count, so that a comment's prose does not.
    ...findAssignedSecrets(comments, INLINE, false).filter(({ value }) => looksRandom(value)),
    ...alone.filter(looksRandom).map((value) => ({ name: "a key", value })),
  ];
}
