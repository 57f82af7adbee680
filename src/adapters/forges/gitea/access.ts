import * as z from "zod";
import { LandfallError } from "../../../lib/index.ts";
import { type HttpClient, ignoreHttp404, ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { ForgeUser } from "../forge.ts";

const WRITERS = ["write", "admin", "owner"];
/** Gitea answers so for the teams of a repository that a person owns. */
const NO_TEAMS_STATUS = 405;

const permissionSchema = z.object({ permission: z.string() });
const assigneesSchema = z.array(z.object({ id: z.number() }));
const teamsSchema = z.array(
  z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() }),
);

/**
 * Only an administrator of the repository may ask for another person's permission. Anyone may list who can be
 * assigned an issue, which is the writers and the members of every team that can see pull requests.
 */
export async function hasGiteaWriteAccess(http: HttpClient, root: string, { id, login }: ForgeUser): Promise<boolean> {
  const path = `${root}/collaborators/${encodeURIComponent(login)}/permission`;
  const asked = ignoreHttp404(http.json(permissionSchema, path)).then((answer) => answer?.permission ?? "none");
  const permission = await ignoreHttpStatuses([403], asked);
  if (permission) return WRITERS.includes(permission);

  if (!(await http.json(assigneesSchema, `${root}/assignees`)).some((user) => user.id === id)) return false;
  const teams = (await ignoreHttpStatuses([NO_TEAMS_STATUS], http.json(teamsSchema, `${root}/teams`))) ?? [];
  if (teams.every((team) => WRITERS.includes(team.units_map?.["repo.code"] ?? team.permission))) return true;
  const cause = `Gitea does not tell this token whether ${login} may write, and one of the repository's teams may not.`;
  throw new LandfallError(
    "environment",
    cause,
    "Set GITEA_TOKEN to a token of one of the repository's administrators.",
  );
}
