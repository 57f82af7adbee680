import type { Workplace } from "../agent.ts";
import { writableFolders } from "../bounds.ts";
import { hookCommand } from "../hooking.ts";

type Value = string | number | boolean | Value[] | { [key: string]: Value };

/** JSON's strings, numbers and booleans are also TOML's. */
function toml(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${toml(inner)}`);
  return `{${entries.join(",")}}`;
}

/** Flags that lay settings over the user's config.toml. */
export function overrides(settings: Record<string, Value>): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${toml(value)}`]);
}

/** For every start: nothing that acts outside the sandbox or outlasts the turn, and the guard's hook. */
export function baseOptions(): string[] {
  const hook = (matcher: string) => [{ matcher, hooks: [{ type: "command", command: hookCommand() }] }];
  return overrides({
    "features.apps": false,
    "features.memories": false,
    "features.plugins": false,
    "features.unbounded_connection_retries": false,
    "features.hooks": true,
    "analytics.enabled": false,
    notify: [],
    "hooks.PreToolUse": hook("Bash|apply_patch"),
    // Codex has no event for a command that its sandbox stopped.
    "hooks.PostToolUse": hook("Bash"),
  });
}

export function writingOptions(workplace: Workplace): string[] {
  return overrides({
    sandbox_mode: "workspace-write",
    // With the network off, a test can neither listen on loopback nor have Node start a child.
    "sandbox_workspace_write.network_access": true,
    "sandbox_workspace_write.writable_roots": writableFolders(workplace),
  });
}
