import * as z from "zod";
import { LandfallError } from "../../../lib/index.ts";
import { type HttpClient, ignoreHttp404, ignoreHttpStatuses } from "../../../platform/http/index.ts";
import type { ForgeUser } from "../forge.ts";

const WRITERS = ["write", "admin", "owner"];
/** Gitea answers so for the teams of a repository that a person owns. */
const NO_TEAMS_STATUS = 405;

const permissionSchema = z.object({ permission: z.string() });
const assigneesSchema = z.array(z.object({ id: z.number() }));
const teamSchema = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});

/**
 * Only an administrator of the repository may ask for another person's permission, and the answer leaves out what a
 * team may do with the code alone. Anyone may list who can be assigned an issue, which is the writers and the members
 * of every team that can see pull requests.
 */
export async function hasGiteaWriteAccess(http: HttpClient, root: string, { id, login }: ForgeUser): Promise<boolean> {
  const name = encodeURIComponent(login);
  const asked = ignoreHttp404(http.json(permissionSchema, `${root}/collaborators/${name}/permission`));
  const permission = await ignoreHttpStatuses(
    [403],
    asked.then((answer) => answer?.permission ?? "none"),
  );
  if (permission && WRITERS.includes(permission)) return true;

  if (!(await http.json(assigneesSchema, `${root}/assignees`)).some((user) => user.id === id)) return false;
  const teams = (await ignoreHttpStatuses([NO_TEAMS_STATUS], http.json(z.array(teamSchema), `${root}/teams`))) ?? [];
  const writing = teams.filter((team) => WRITERS.includes(team.units_map?.["repo.code"] ?? team.permission));
  if (writing.length === teams.length) return true;

  const uncounted = permission ? writing.filter((team) => !WRITERS.includes(team.permission)) : writing;
  const memberships = await Promise.all(uncounted.map((team) => isTeamMember(http, team.id, name)));
  if (memberships.includes(true)) return true;
  if (permission && !memberships.includes(undefined)) return false;
  const cause = `Gitea does not tell this token whether ${login} may write, and one of the repository's teams may not.`;
  const hint = "Set GITEA_TOKEN to a token of one of the organisation's owners, which may also read organisations.";
  throw new LandfallError("environment", cause, hint);
}

/** Resolves to undefined if the token may not know. */
function isTeamMember(http: HttpClient, team: number, name: string): Promise<boolean | undefined> {
  return ignoreHttpStatuses([403], ignoreHttp404(http.send(`/teams/${team}/members/${name}`)).then(Boolean));
}
