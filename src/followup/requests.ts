import { authoringPath, readAuthoring } from "../authoring/record.ts";
import type { Session } from "../engine/session.ts";
import type { Snapshot } from "../engine/snapshot.ts";
import type { Plan } from "../plan/model.ts";
import { slugOf } from "../register/feature.ts";
import { TEXT } from "../sources/typed.ts";
import { digest } from "../text.ts";
import type { Report } from "./lines.ts";
import type { Route } from "./route.ts";

const NOT_ASCII = /[^ -~]/g;
const ABOUT = / \(This is about ([^()]*)\.\)$/;

/** The same report always gets the same id, so typing it again continues that spec. Test names carry it, so it is short. */
export function technicalId({ path }: Plan, text: string): string {
  const words = slugOf(`tech ${text.replace(NOT_ASCII, " ")}`).split("-");
  return [...words.slice(0, 3), `t${digest([path, text]).slice(0, 4)}`].join("-");
}

/** A report as a source of the spec. */
export const requestOf = ({ text, criteria }: Report): string =>
  criteria.length > 0 ? `${text} (This is about ${criteria.join(", ")}.)` : text;

/** How this report was sorted, if `spec` has begun on it. That changed the tree, so no remembered answer would fit. */
export async function begunRequest(
  session: Session,
  snapshot: Snapshot,
  { text }: Report,
): Promise<{ route: Route; criteria: string[] } | undefined> {
  const technical = await session.repo.objects.file(snapshot.tip, authoringPath(technicalId(snapshot.plan, text)));
  if (technical !== undefined) return { route: "technical", criteria: [] };
  const { due, sources } = await readAuthoring(session, snapshot);
  const source = due && sources.find(({ address }) => address.replace(ABOUT, "") === TEXT + text);
  return source && { route: "spec", criteria: ABOUT.exec(source.address)?.[1]?.split(", ") ?? [] };
}
