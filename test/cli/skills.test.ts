import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { installSkills } from "../../src/commands/skills.ts";
import { shortHash } from "../../src/lib/text.ts";
import { inOrder } from "../support/model-server/server.ts";
import { PLAN, until, World } from "../support/world.ts";
import { ROOT, withAgents } from "./agents.ts";

const gemini = (skill) => `.gemini/commands/landfall/${skill}.toml`;

test("the plugin's run skill starts a run that outlives Claude Code, once the person agrees", async () => {
  let steps = [{ shell: `landfall run '${PLAN}' --dry-run` }, { text: "Start?" }];
  const { w, agent, last, sent } = await withAgents((request) => inOrder(...steps)(request));
  for (const path of [ROOT, `${ROOT}plugin`]) await agent(["claude", "plugin", "validate", "--strict", path]);
  await agent(["claude", "plugin", "marketplace", "add", ROOT]);
  await agent(["claude", "plugin", "install", "landfall@landfall"]);
  const claude = ["claude", "-p", "--allowedTools=Bash(landfall *),Bash(touch *)"];

  await agent(claude, `/landfall:run ${PLAN} !\`touch expanded\` $(touch expanded)`);
  expect(sent()).toContain("Asking for this skill is not a yes");
  expect(sent()).toContain("$(touch expanded)");
  expect(sent()).not.toContain("Route a problem found later");
  expect(last().results[0]).toContain("Parent: landfall/shop-1");
  expect([existsSync(join(w.root, "expanded")), w.git("branch", "--list", "landfall/*")]).toEqual([false, ""]);

  let hasLeft = false;
  w.script.on("implementer", (turn) => until(() => hasLeft).then(turn.build));
  onTestFinished(async () => void (await w.cli("stop")));
  steps = [{ shell: `landfall run '${PLAN}' --yes` }, { text: "Started." }];
  await agent([...claude, "--continue"], "Yes, start.");
  expect(last().results[0]).toContain("Running in the background");
  hasLeft = true;

  await w.cli("log", PLAN, "--follow");
  expect((await w.status()).done).toBe(true);
  const inherited = Object.keys(w.script.turns[0].env).filter((name) => /^CLAUDE|AI_AGENT/.test(name));
  expect(inherited.sort()).toEqual(["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_MAX_RETRIES"]);
});

test("only the skills that the user has not edited or written are brought up to date", async () => {
  const w = new World();
  const install = async () => {
    const [{ files }] = await installSkills(w.system({ cwd: join(w.root, "docs") }), ["gemini"], "project");
    return Object.fromEntries(files.map(({ path, state }) => [path.replace(/.*\/|\.toml/g, ""), state]));
  };
  await install();
  const [stamp] = w.read(gemini("run")).split("\n");
  const older = 'prompt = "older"\n';
  w.edit(gemini("status"), "Tell the person", "In Korean, tell the person");
  w.edit(gemini("contract"), /\n/g, "\r\n");
  w.write({
    [gemini("run")]: `${stamp.replace(/\(\w+\)/, `(${shortHash(older)})`)}\n${older}`,
    [gemini("spec")]: 'prompt = "mine"\n',
  });
  expect(await install()).toEqual({
    run: "written",
    status: "edited",
    spec: "edited",
    contract: "current",
    followup: "current",
    do: "current",
    tell: "current",
    watch: "current",
  });
  expect(w.read(gemini("status"))).toContain("In Korean");
  expect(w.read(gemini("run"))).toContain("--dry-run");
});

test("the commands in the do and tell skills take any text as it is", async () => {
  const w = await new World().relay();
  const text = "--yes";
  const type = (skill, words) => {
    const [, command] = /`landfall (\w+ [^`]*<text>)`/.exec(
      readFileSync(join(ROOT, `plugin/skills/${skill}/SKILL.md`), "utf8"),
    );
    return w.cli(...command.split(" ").map((word) => words[word] ?? word));
  };
  expect(await type("do", { "<text>": text })).toMatchObject({ code: 0, output: expect.stringContaining(text) });
  expect(w.script.turns).toEqual([]);
  await type("tell", { "<plan>": PLAN, "<task>": "T1", "<text>": text });
  expect(w.ledger).toContain(`advice for T1: ${text}`);
});

test("the plugin has the package's version", () => {
  const versionIn = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8")).version;
  expect(versionIn("plugin/.claude-plugin/plugin.json")).toBe(versionIn("package.json"));
});
