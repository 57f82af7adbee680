import { isatty } from "node:tty";
import { quoteForShell } from "../lib/index.ts";
import type { Environment } from "../platform/os/index.ts";
import { detectHostAgent } from "./host-agent.ts";

/** These commands start agents, and print their events on standard output. Other commands use standard error. */
const LONG_COMMANDS = ["run", "do", "change", "watch", "sync", "followup", "spec", "contract", "worker"];
const STREAMING_COMMANDS = ["run", "do", "change", "watch", "sync"];
const TEXT_COMMANDS = ["do", "change", "tell", "answer", "followup", "backlog"];

export type Invocation = ReturnType<typeof describeInvocation>;

/** Says how this process was started, and for whom. This is needed even when the arguments cannot be parsed. */
export function describeInvocation(typed: readonly string[], env: Environment, cwd: string) {
  const argv = protectSentence(typed);
  const [command = "", ...args] = argv.slice(2);
  const printsJson = listFlags(args).includes("--json");
  const hostAgent = detectHostAgent(env, isatty(0));
  const isLong = LONG_COMMANDS.includes(command);
  return {
    argv,
    command,
    args,
    cwd,
    env: isLong && hostAgent ? hostAgent.userEnv : env,
    hostAgent,
    isLong,
    printsJson,
    printsJsonLines: printsJson && STREAMING_COMMANDS.includes(command),
    /** Some agents give their commands a terminal, with nobody behind it. */
    canAsk: isatty(0) && !hostAgent,
    isWatched: isatty(1) && env.TERM !== "dumb" && ["", "0", "false"].includes(env.CI ?? "") && !hostAgent,
  };
}

/** Only a list of criteria puts a space in an option, so a text such as "-1 is refused" is moved out of the options. */
function protectSentence(argv: readonly string[]): readonly string[] {
  if (!TEXT_COMMANDS.includes(argv[2] ?? "") || argv.includes("--")) return argv;
  const texts = argv.filter((arg) => /^-.*\s/s.test(arg) && !arg.startsWith("--criteria="));
  return texts.length > 0 ? [...argv.filter((arg) => !texts.includes(arg)), "--", ...texts] : argv;
}

const listFlags = (args: string[]) => (args.includes("--") ? args.slice(0, args.indexOf("--")) : args);

/** Formats the typed command with some more flags, for the user to copy. */
export function formatInvocation({ command, args }: Invocation, ...added: string[]): string {
  const flags = listFlags(args);
  const all = [...flags.filter((flag) => !added.includes(flag)), ...added, ...args.slice(flags.length)];
  return ["landfall", command, ...all].map(quoteForShell).join(" ");
}
