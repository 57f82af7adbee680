import { extname } from "node:path";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { isPlaceholder, type Secret } from "./values.ts";

/**
 * Two rules are left out. The rule for Google's key files reads from disk, and the rule for private keys finds the same
 * secrets. Comments that turn the scan off are handled by the caller, since they count only in tests.
 */
const SCANNERS = rules.filter(({ meta }) => !/-(gcp|filter-comments)$/.test(meta.id)).map(createScanner);

/** Common keys that secretlint has no rule for. */
const MORE_SHAPES = {
  Stripe: /\b(?:[sr]k_live|whsec)_[A-Za-z\d]{24,}/g,
  Google: /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28})(?![\w-])/g,
};

const LOGIN = /:\/\/[^:/]*:([^@]+)@([^/:?\s"'`]*)/;
/** Matches a host on this machine or in a compose network, an example host, and a placeholder. */
const HARMLESS_HOST =
  /^([^.]*|127\..*|0\.0\.0\.0|(.*\.)?(example(\.\w+)?|test|invalid|localhost|internal|local))$|[${<]/;

/** Finds keys by their shape. Some rules also use the file's name. */
export function findKeys(content: string, path = "text"): Secret[] {
  const more = Object.entries(MORE_SHAPES).flatMap(([name, shape]) =>
    (content.match(shape) ?? []).map((value) => ({ name, value })),
  );
  return [...scan(content, path), ...more].flatMap(({ name, value }) => {
    const [, password, host = ""] = LOGIN.exec(value) ?? [];
    if (password === undefined) return isExample(value) ? [] : [{ name, value }];
    return HARMLESS_HOST.test(host) || isPlaceholder(password) ? [] : [{ name, value: password }];
  });
}

const isExample = (value: string) => value.endsWith("EXAMPLE") || /^x\w+-\D*$|x{16}|X{16}/.test(value);

/** The rules are called directly, because secretlint's runner keeps a profile of every call until the process ends. */
function createScanner(rule: (typeof rules)[number]): (source: SecretLintSourceCode) => Secret[] {
  const name = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
  const reports: Parameters<SecretLintRuleContext["report"]>[0][] = [];
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: "", messageId: String(messageId), data }),
    ignore() {},
    report: (report) => reports.push(report),
  };
  const handlers = rule.create(context, { enableIDScanRule: true });
  return (source) => {
    void handlers.file?.(source);
    return reports.splice(0).flatMap(({ message, range }) => {
      // A rule's range can start at the setting's name, and its data is the key itself.
      const [value = source.content.slice(...range)] = Object.values(message.data ?? {}).map(String);
      return message.messageId === "AWSAccountID" ? [] : { name, value };
    });
  };
}

function scan(content: string, filePath: string): Secret[] {
  const source = { content, filePath, ext: extname(filePath) } as SecretLintSourceCode;
  return SCANNERS.flatMap((scanner) => scanner(source));
}
