import { expect, test } from "vitest";
import { listSpellings, replaceSecrets } from "../../../src/execution/secrets/replace.ts";
import { findKeys } from "../../../src/execution/secrets/shapes.ts";
import {
  findSecretsInCode,
  findSecretsInCommand,
  findSecretsInFile,
  findSecretsInSetting,
  findSecretsInVariable,
} from "../../../src/execution/secrets/values.ts";

const values = (secrets) => [...new Set(secrets.map(({ value }) => value))];

test.each([
  ["API_TOKEN=abcdef\r", "abcdef"],
  ["\uFEFFAPI_TOKEN=abcdef", "abcdef"],
  ['export DB_PASSWORD="two words" # ours', "two words"],
  ["HOOK=x9y8z7w6 # ours", "x9y8z7w6"],
  ['  "private_key": "a1b2c3d4",', "a1b2c3d4"],
  ["DB=postgres://me:hunter2@db/app", "hunter2"],
  ["JWT_SECRET=super-secret-token-value", "super-secret-token-value"],
  ["  password: hunter2", "hunter2"],
  ["MYSQL_PWD=hunter2", "hunter2"],
  ["DB_PASSWORD_PROD=hunter2", "hunter2"],
  ["DB_PASSWORD='(hunter2'", "(hunter2"],
  ["<password>hunter2</password>", "hunter2"],
  ["//registry.example.com/:_authToken=hunter2", "hunter2"],
  ["# API_KEY=x9y8z7w6v5", "x9y8z7w6v5"],
  ["HOOK=https://hooks.example.com/services/x9y8z7w6v5u4t3s2r1", "x9y8z7w6v5u4t3s2r1"],
])("the secret in %j is found", (text, value) => {
  expect(values(findSecretsInFile(text, true))).toEqual([value]);
});

test.each([
  "DB_HOST=localhost\nDEBUG=true\nNODE_ENV=development\nPORT=3000",
  "API_URL=https://api.example.com/v2/orders\nREGION=eu-central-1\nIMAGE=postgres:16.2-alpine",
  "POSTGRES_PASSWORD=postgres\nSECRET_KEY=changethis\nAPI_KEY=your-key-here",
  '"jsonwebtoken": "^9.0.15",\nAUTH=keycloak\ntoken: [alpha]',
  "TOKEN=$OTHER_TOKEN\nPRIVATE_KEY=./keys/dev.pem",
  "MAIL_FROM=shop@example.com\nLOCALE=en_US.UTF-8\nCACHE_KEY=products",
])("%j holds no secret", (text) => {
  expect(findSecretsInFile(text, true)).toEqual([]);
});

test("in the environment, only a variable's name makes it a secret", () => {
  expect(findSecretsInSetting("GIT_SHA", "x9y8z7w6v5", false)).toEqual([]);
  expect(values(findSecretsInSetting("MODEL_API_KEY", "x9y8z7w6v5", false))).toEqual(["x9y8z7w6v5"]);
});

test.each(["Server=db;Password=hunter2;", '{"client_secret": "hunter2"}', "-Xmx1g -Ddb.password=hunter2"])(
  "the secret inside a variable that holds %j is found",
  (value) => {
    expect(findSecretsInVariable("OPTIONS", value)).toEqual([{ name: "OPTIONS", value: "hunter2" }]);
  },
);

test("a URL's password counts decoded too", () => {
  expect(values(findSecretsInSetting("DB", "postgres://me:hunter%402@db/app", false))).toEqual([
    "hunter%402",
    "hunter@2",
  ]);
});

test("in code, a variable's name is no secret", () => {
  expect(values(findSecretsInCode('login({ password: dbPassword, token: "hunter2" })'))).toEqual(["hunter2"]);
});

test.each([
  "API_TOKEN=hunter2 npm run lint",
  "scan --token hunter2 .",
  "curl -u me:hunter2 localhost",
  "curl -H 'X-Api-Key: hunter2' localhost",
])("the secret in the command %j is found", (command) => {
  expect(values(findSecretsInCommand(command))).toEqual(["hunter2"]);
});

test("a value is masked as JSON, a URL and base64 spell it", () => {
  const value = 'p@ss"word/1234';
  const spelt = [value, JSON.stringify(value), encodeURIComponent(value), btoa(value)].join(" ");
  const secrets = listSpellings(value).map((text) => ({ name: "KEY", value: text }));
  expect(replaceSecrets(spelt, secrets, () => "*")).toMatch(/^\* "\*" \* \*.?=$/);
});

test.each(["a", "me", "you"])("a password is found in the Basic header of the user %j", (user) => {
  expect(listSpellings("hunter2-2024").some((text) => btoa(`${user}:hunter2-2024`).includes(text))).toBe(true);
});

test("each line of a long key counts by itself", () => {
  const lines = ["x9Y8z7W6v5U4t3S2r1Q0p9O8n7", "M6l5K4j3I2x9Y8z7W6v5U4t3S2"];
  expect(listSpellings(lines.join("\\n"))).toEqual(expect.arrayContaining(lines));
});

test("a password that is a word is masked only where it stands alone", () => {
  expect(replaceSecrets("dragon dragonfly", [{ name: "", value: "dragon" }], () => "*")).toBe("* dragonfly");
});

// Put together here, so that no scanner takes this file for a leak.
const RANDOM = "x9Y8z7W6v5U4t3S2r1Q0p9O8n7M6l5K4j3I2";

test.each([`ghp_${RANDOM}`, `sk_live_${RANDOM}`, `npm_${RANDOM}`, `AIza${RANDOM.slice(1)}`])(
  "a key is found by its shape (%#)",
  (key) => {
    expect(values(findKeys(`const client = connect("${key}");`))).toEqual([key]);
  },
);

test.each([
  "postgres://shop:s3cr3tpw@localhost:5432/shop",
  "mongodb://shop:s3cr3tpw@mongo/shop",
  "https://user:password@api.shop.com",
  `ghp_${"x".repeat(36)}`,
  '"integrity": "sha512-x9Y8z7W6v5U4t3S2r1Q0p9O8n7M6l5K4j3I2=="',
])("%j is no key", (text) => {
  expect(findKeys(text)).toEqual([]);
});
