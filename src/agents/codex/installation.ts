import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import * as z from "zod";
import type { Run } from "../../process/command.ts";
import type { Ending, Readiness } from "../agent.ts";
import { converse } from "../converse.ts";
import { cutShort, explained, type Program, type Unavailable } from "../endings.ts";
import { parseAs } from "../json.ts";
import { PROBE_TIMEOUT_MS, probe, withFolderIn } from "../probe.ts";
import { lastWords, newTranscript } from "../transcript.ts";
import { baseOptions, overrides } from "./options.ts";

export const CODEX: Program = {
  name: "Codex",
  install: "Install or update it with `npm install -g @openai/codex`, or set `agent` in landfall.yaml.",
};

const LESSER_EFFORTS = ["none", "minimal", "low", "medium"];

const answersShape = z.object({
  "account/read": z.object({ account: z.object({ type: z.string() }).nullable(), requiresOpenaiAuth: z.boolean() }),
  "hooks/list": z.object({
    data: z.array(
      z.object({
        hooks: z.array(
          z.object({ key: z.string(), source: z.string(), enabled: z.boolean(), currentHash: z.string() }),
        ),
      }),
    ),
  }),
  "config/read": z.object({
    config: z.object({
      model_provider: z.string().nullish(),
      model_reasoning_effort: z.string().nullish(),
      model_providers: z.record(z.string(), z.object({ env_key: z.string().nullish() })).catch({}),
      mcp_servers: z.record(z.string(), z.unknown()).catch({}),
      shell_environment_policy: z.object({ exclude: z.array(z.string()) }).catch({ exclude: [] }),
    }),
  }),
});
type Answers = z.infer<typeof answersShape>;
const responseShape = z.object({ id: z.string(), result: z.unknown().optional() });

export interface Installation {
  kind: "ready";
  payer: Readiness["payer"];
  isSandboxed: boolean;
  /** The flags that fit this user's configuration to a turn. */
  options: string[];
  /** The flags that ask for its best work. */
  strongOptions: string[];
}

export function notLoggedIn(said: string): Unavailable {
  const hint = "Run `codex login`, or set a valid key in CODEX_API_KEY or in your provider's variable.";
  return { kind: "unavailable", reason: explained("Codex is not logged in", said), hint };
}

/** Asks Codex about its login and configuration. No model is involved. */
export function inspect(run: Run): Promise<Installation | Ending> {
  return withFolderIn(tmpdir(), async (cwd) => {
    const transcript = await newTranscript(join(cwd, "server"));
    const argv = ["codex", "app-server", ...baseOptions()];
    const asked = await converse(run, { argv, cwd, ...transcript, timeoutMs: PROBE_TIMEOUT_MS }, ask);
    if ("answer" in asked) {
      return describe(asked.answer, (await probe(run, ["codex", "sandbox", "--", "sh", "-c", ":"])).passed);
    }
    const reason = explained("Codex did not report its configuration", await lastWords(transcript.stderr));
    return (asked.exit && cutShort(CODEX, asked.exit)) ?? { kind: "unavailable", reason, hint: CODEX.install };
  });
}

async function ask(input: Writable, output: Readable): Promise<Answers> {
  const methods = Object.keys(answersShape.shape);
  const send = (message: object) => input.write(`${JSON.stringify(message)}\n`);
  send({ id: "initialize", method: "initialize", params: { clientInfo: { name: "landfall", version: "1" } } });
  send({ method: "initialized" });
  for (const method of methods) send({ id: method, method, params: {} });

  const results: Record<string, unknown> = {};
  for await (const line of createInterface({ input: output })) {
    const response = parseAs(responseShape, line);
    if (response) results[response.id] = response.result;
    if (methods.every((method) => method in results)) break;
  }
  return answersShape.parse(results);
}

function describe(answers: Answers, isSandboxed: boolean): Installation | Unavailable {
  const { config } = answers["config/read"];
  const { account, requiresOpenaiAuth } = answers["account/read"];
  const providerKey = config.model_providers[config.model_provider ?? ""]?.env_key;
  const hasKey = Boolean(process.env[providerKey ?? "CODEX_API_KEY"]);
  if (providerKey && !hasKey) return notLoggedIn(`${providerKey} is not set`);
  if (requiresOpenaiAuth && !account && !hasKey) return notLoggedIn("");

  // Codex runs only hooks that are trusted by their hash. Trusting just ours leaves every other hook as it was.
  const ours = answers["hooks/list"].data
    .flatMap(({ hooks }) => hooks)
    .filter(({ source, enabled }) => source === "sessionFlags" && enabled);
  if (ours.length === 0) {
    const hint = "Ask whoever manages Codex on this machine to allow hooks, or set another `agent` in landfall.yaml.";
    return { kind: "unavailable", reason: "Codex does not accept the command guard's hook", hint };
  }
  const keys = ["CODEX_API_KEY", "OPENAI_API_KEY", ...(providerKey ? [providerKey] : [])];
  const options = overrides({
    "hooks.state": Object.fromEntries(ours.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }])),
    mcp_servers: Object.fromEntries(Object.keys(config.mcp_servers).map((name) => [name, { enabled: false }])),
    "shell_environment_policy.exclude": [...config.shell_environment_policy.exclude, ...keys],
  });
  const payer =
    hasKey || account?.type === "apiKey" ? "api key" : account?.type === "chatgpt" ? "subscription" : "unknown";
  const canThinkHarder = LESSER_EFFORTS.includes(config.model_reasoning_effort ?? "medium");
  const strongOptions = canThinkHarder ? overrides({ model_reasoning_effort: "high" }) : [];
  return { kind: "ready", payer, isSandboxed, options: [...baseOptions(), ...options], strongOptions };
}
