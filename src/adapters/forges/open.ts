import type { Config } from "../../config/index.ts";
import type { Environment } from "../../platform/os/index.ts";
import { createForge } from "./create.ts";
import type { Forge } from "./forge.ts";
import { openGiteaApi } from "./gitea/api.ts";
import { openGitHubApi } from "./github/api.ts";
import { openGitLabApi } from "./gitlab/api.ts";
import { locateRepository } from "./locate.ts";

const OPENERS = { github: openGitHubApi, gitlab: openGitLabApi, gitea: openGiteaApi };

/** Returns undefined if the remote is on no known forge, and throws if its token is missing. It makes no request. */
export function openForge(config: Config, env: Environment, signal: AbortSignal, remoteUrl: string): Forge | undefined {
  const address = locateRepository(config, env, remoteUrl);
  return address && createForge(OPENERS[address.kind](address, env, signal));
}
