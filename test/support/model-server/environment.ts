import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram } from "../programs.ts";
import { writeFiles } from "../script.ts";

const OWN_PROGRAMS = fileURLToPath(new URL("../../../node_modules/.bin", import.meta.url));
const AGENTS = ["claude", "codex", "gemini"];
const TOOLS =
  `git sh bash npm env cat ls cp mv rm mkdir rmdir touch chmod ln grep sed awk find xargs head tail sort cut tr wc
  tee sleep id uname dirname basename readlink mktemp date ps pgrep`.split(/\s+/);

/** Codex and Gemini CLI take these from files only. */
const settingsFiles = (url: string) => ({
  ".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
  ".gemini/settings.json": JSON.stringify({
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
    model: { name: "gemini-2.5-pro" },
    privacy: { usageStatisticsEnabled: false },
    security: { auth: { selectedType: "gemini-api-key" } },
    tools: { useRipgrep: false },
  }),
  ".npmrc": "update-notifier=false\n",
  ".gitconfig": "[user]\nname = Test\nemail = test@example.invalid\n",
});

/**
 * An environment built from nothing in `folder`, in which agents talk to the scripted server at `url`.
 * Its PATH is one folder of links, so the only agents on it are the project's own, and there is no
 * sandbox for Claude Code on Linux unless `moreTools` names bwrap and socat.
 */
export function agentEnvironment(folder: string, url: string, moreTools: string[] = []): Record<string, string> {
  const [home, bin, temporary] = ["home", "bin", "tmp"].map((name) => join(folder, name));
  for (const made of [home, bin, temporary]) mkdirSync(made, { recursive: true });

  symlinkSync(process.execPath, join(bin, "node"));
  for (const agent of AGENTS) symlinkSync(join(OWN_PROGRAMS, agent), join(bin, agent));
  for (const tool of [...TOOLS, ...moreTools]) {
    const found = findProgram(tool);
    if (found) symlinkSync(found, join(bin, tool));
    else if (moreTools.includes(tool)) throw new Error(`These tests need ${tool} on PATH.`);
  }
  writeFiles(home, settingsFiles(url));

  return {
    HOME: home,
    PATH: bin,
    TMPDIR: temporary,
    SHELL: join(bin, "bash"),
    GIT_CONFIG_NOSYSTEM: "1",
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy-anthropic-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
    SCRIPTED_API_KEY: "dummy-openai-key",
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: "dummy-gemini-key",
  };
}
