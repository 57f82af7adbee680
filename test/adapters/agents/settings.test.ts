import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { prepareOpencode } from "../../../src/adapters/agents/acp/opencode.ts";
import { chooseStrongModel } from "../../../src/adapters/agents/claude/billing.ts";
import { requireSettingsHold } from "../../../src/adapters/agents/claude/settings/compose.ts";
import { anchorRule } from "../../../src/adapters/agents/claude/settings/rules.ts";
import { readClaudeUserSettings } from "../../../src/adapters/agents/claude/settings/user.ts";
import { buildTurnProfile, flattenProfile } from "../../../src/adapters/agents/codex/profile.ts";
import { interpretCodexReport } from "../../../src/adapters/agents/codex/report.ts";
import { findPartsInCheckout } from "../../../src/adapters/agents/settings/paths.ts";
import { scratch } from "../../platform/process/kit.ts";
import { writeFiles } from "../../support/script.ts";

const ROOTS = { home: "/u", checkout: "/u/work/shop", worktree: "/pool/[1]" };

function createRoots(files: Record<string, unknown>) {
  const folder = scratch();
  writeFiles(folder, files);
  return { home: join(folder, "home"), checkout: join(folder, "shop"), worktree: join(folder, "pool") };
}

test.for([
  ["/u/work/shop/vault", ["vault"]],
  ["/u/work/*/.env", [".env"]],
  ["/u/**/*.pem", ["**/*.pem"]],
  ["/u/work/shop-old/vault", []],
  ["/u/work/shop/**", []],
  ["/u", []],
])("%s names %j in the checkout", ([pattern, parts]) => {
  expect(findPartsInCheckout(pattern, ROOTS.checkout)).toEqual(parts);
});

describe("Claude Code", () => {
  test.for([
    ["Bash(curl *)", ROOTS.checkout, ["Bash(curl *)"]],
    ["Read(/plans)", "/u/.claude", ["Read(//u/.claude/plans)"]],
    ["Edit(/db/**)", ROOTS.checkout, ["Edit(//u/work/shop/db/**)", "Edit(//pool/\\[1\\]/db/**)"]],
    ["Read(~/work/shop/.env)", "/u/.claude", ["Read(~/work/shop/.env)", "Read(//pool/\\[1\\]/.env)"]],
    ["Read(.env)", "/u/.claude", ["Read(.env)", "Read(//u/work/shop/**/.env)", "Read(//pool/\\[1\\]/**/.env)"]],
  ])("%s from %s holds for the checkout and the worktree", ([rule, base, rules]) => {
    expect(anchorRule(rule, base, ROOTS)).toEqual(rules);
  });

  test("a checkout that is a linked worktree has the main checkout's local settings", () => {
    const roots = createRoots({
      "shop/.git": "gitdir: ../main/.git/worktrees/shop\n",
      "main/.git/worktrees/shop/commondir": "../..\n",
      "main/.claude/settings.local.json": { model: "haiku", permissions: { deny: ["Read(/vault)"] } },
    });
    expect(readClaudeUserSettings(roots, {})).toMatchObject({
      provider: { model: "haiku" },
      permissions: { deny: [`Read(/${roots.checkout}/vault)`, `Read(/${roots.worktree}/vault)`] },
    });
  });

  test("local settings override the project's, and those the user's, while denials add up", () => {
    const layer = (name: string, model?: string) => ({
      model,
      env: { WHO: name },
      permissions: { deny: [`Bash(${name})`] },
    });
    const roots = createRoots({
      "home/.claude/settings.json": layer("user", "opus"),
      "shop/.claude/settings.json": layer("project", "haiku"),
      "shop/.claude/settings.local.json": layer("local"),
      "pool/.claude/settings.local.json": layer("worktree", "best"),
    });
    expect(readClaudeUserSettings(roots, {})).toMatchObject({
      provider: { model: "haiku" },
      env: { WHO: "local" },
      permissions: { deny: ["Bash(user)", "Bash(project)", "Bash(local)"] },
    });
  });

  test("the sandbox's lists add up, while of its single values the last counts", () => {
    const roots = createRoots({
      "home/.claude/settings.json": { sandbox: { network: { allowedDomains: ["a.test"], httpProxyPort: 1 } } },
      "shop/.claude/settings.json": { sandbox: { network: { allowedDomains: ["b.test"], httpProxyPort: 2 } } },
      "shop/.claude/settings.local.json": { sandbox: { network: { allowLocalBinding: false } } },
    });
    expect(readClaudeUserSettings(roots, {}).sandbox.network).toMatchObject({
      allowedDomains: ["a.test", "b.test"],
      httpProxyPort: 2,
      allowLocalBinding: false,
    });
  });

  test("no permission to write reaches the checkout", () => {
    const roots = createRoots({
      "shop/.claude/settings.json": { sandbox: { filesystem: { allowWrite: [".", "./out", "..", "~/.kube"] } } },
    });
    expect(readClaudeUserSettings(roots, {}).sandbox.allowWrite).toEqual([join(roots.home, ".kube")]);
  });

  test.for([
    [{}, false, "opus"],
    [{ model: "sonnet" }, true, "best"],
    [{ model: "team-model" }, true, undefined],
    [{ env: { ANTHROPIC_MODEL: "us.anthropic.claude-sonnet" } }, true, undefined],
    [{ availableModels: ["haiku"] }, true, undefined],
  ])("with %j, and billing allowed: %s, the strong model is %s", ([settings, mayBill, model]) => {
    const user = readClaudeUserSettings(createRoots({ "shop/.claude/settings.json": settings }), {});
    expect(chooseStrongModel(user, {}, mayBill)).toBe(model);
  });

  test.for([
    [{ allowManagedHooksOnly: true, sandbox: { enabled: true } }, "forbid the command guard's hook"],
    [{ sandbox: { enabled: false } }, "turn its sandbox off"],
  ])("managed settings of %j stop a turn", ([effective, cause]) => {
    const setup = { user: readClaudeUserSettings(createRoots({}), {}), isSandboxed: true };
    expect(() => requireSettingsHold({ errors: [], effective, sources: [] }, setup)).toThrow(cause);
  });
});

describe("Codex", () => {
  const filesystem = { ":workspace_roots": { ".": "read", src: "write" }, "~/work": "write", "~/.kube": "write" };
  const user = flattenProfile({
    default_permissions: "mine",
    permissions: { mine: { extends: ":read-only", filesystem } },
  });
  const build = (readOnly: boolean) =>
    buildTurnProfile(user, { ...ROOTS, readOnly, writable: [], hidden: ["/u/.ssh"] });

  test("an implementer keeps the user's limit on writes, and may not write the checkout", () => {
    expect(build(false)).toEqual({
      extends: ":read-only",
      filesystem: {
        ":workspace_roots": { ".": "read", src: "write" },
        "/u/work": "read",
        "/u/.kube": "write",
        "/u/.ssh": "deny",
      },
      network: { enabled: true },
    });
  });

  test("a reviewer may write nothing", () => {
    expect(JSON.stringify(build(true))).not.toContain("write");
  });

  test.for([
    ["Error while reading the server response: connection reset", "limited"],
    ["You’ve hit your usage limit. Visit the settings to purchase more credits or try again later.", "limited"],
    ["Your workspace is out of credits. Add credits to continue.", "unavailable"],
  ])("%s is %s", ([failure, kind]) => {
    expect(interpretCodexReport({ thread: "1", failure }, "", new Date()).kind).toBe(kind);
  });
});

test("opencode gets the denials and the provider of the checkout, and none of its servers", async () => {
  const roots = createRoots({
    "home/.config/opencode/opencode.json": {
      permission: { "*": "allow", bash: { "rm *": "deny", "rm -i *": "allow" } },
    },
    "shop/opencode.jsonc": `{ // ours
      "model": "team/large", "provider": { "team": { "options": { "apiKey": "{file:./key}" } } },
      "permission": { "edit": { "db/*": "ask" } }, "mcp": { "local": {} } }`,
  });

  const { env } = await prepareOpencode(roots, { HOME: roots.home }, []);

  const permission = {
    bash: { "rm *": "deny", "rm -i *": "ask" },
    edit: { "db/*": "deny" },
    task: { "*": "deny" },
    webfetch: { "*": "deny" },
    skill: { "*": "deny" },
  };
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT)).toEqual({
    model: "team/large",
    provider: { team: { options: { apiKey: `{file:${roots.checkout}/key}` } } },
    agent: { build: { permission } },
  });
});
