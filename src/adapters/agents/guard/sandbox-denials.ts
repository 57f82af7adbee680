import { resolve } from "node:path";
import { formatDenial, type GuardPolicy, type GuardRefusal, refuseHost } from "./policy.ts";
import { checkPathChange } from "./rules/files.ts";

const BLOCKED_HOST = /^deny network-outbound (\S{1,255}):\d+/;
const READ_ONLY_FAULT = /read-only file system|EROFS|operation not permitted/i;
const ABSOLUTE_PATH = /(?<=['"‘`])\/[^'"’`]+|(?<=^|\s)\/[^\s:'"]+(?=:[^:]*$)/;
const SOCKET_FAULT = /\b(listen|connect) EPERM|connect to the Docker (daemon|API)/i;
const MAX_LINE_LENGTH = 1000;

/** Guesses from a command's output what a sandbox refused. The result is only advice, so a wrong guess does no harm. */
export function findSandboxDenials(command: string, output: string, policy: GuardPolicy): string[] {
  return output.split("\n").flatMap((line) => {
    const refusal = findRefusalInLine(line.slice(0, MAX_LINE_LENGTH), policy);
    return refusal ? formatDenial(command, refusal) : [];
  });
}

function findRefusalInLine(line: string, policy: GuardPolicy): GuardRefusal | undefined {
  const host = BLOCKED_HOST.exec(line)?.[1];
  if (host) return refuseHost(host);
  if (SOCKET_FAULT.test(line)) {
    const advice = "Open it in the agent's own sandbox settings, or set `sandbox: false` in landfall.yaml.";
    return { why: "the sandbox keeps it from a socket", advice };
  }
  const path = READ_ONLY_FAULT.test(line) && ABSOLUTE_PATH.exec(line)?.[0];
  if (!path) return undefined;
  // The guard lets the temporary folder be written, but a sandbox may not.
  const refusal = checkPathChange(resolve(path), { ...policy, writable: [] });
  return { ...refusal, why: `the sandbox does not let it write ${path}` };
}
