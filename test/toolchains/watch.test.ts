import { afterAll } from "vitest";
import { testWatching } from "../features/pull-requests/watching.ts";
import { GITEA_USERS, GiteaRepository } from "../support/forges/gitea-repository.ts";
import { startGitea } from "../support/gitea.ts";

const gitea = await startGitea(GITEA_USERS);
afterAll(gitea.stop);

testWatching(() => new GiteaRepository(gitea).start());
