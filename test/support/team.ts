import { join } from "node:path";
import { commitAnswer } from "../../src/commands/answer.ts";
import { routeFollowup } from "../../src/commands/followup.ts";
import { publishPlan } from "../../src/commands/publish.ts";
import { syncParent } from "../../src/commands/sync/sync.ts";

/** Gives a world a bare remote that has its main. */
export function addRemote(w) {
  w.git("clone", "-q", "--bare", ".", "../remote.git");
  w.git("remote", "add", "origin", join(w.folder, "remote.git"));
  return w;
}

/** The same world, as another machine sees it. The two share their scripted agents. */
export function cloneOf(w) {
  w.git("clone", "-q", "../remote.git", "../clone");
  const env = { ...w.env, LANDFALL_HOME: join(w.folder, "other-home") };
  const other = Object.assign(Object.create(w), { root: join(w.folder, "clone"), env });
  other.configure({});
  return other;
}

export const answers = (w, id, text) => commitAnswer(w.system(), { plan: w.plan }, id, text);

export const publishes = (w) => publishPlan(w.system(), { plan: w.plan });

export function syncs(w, ref) {
  w.git("fetch", "-q", "--all", "--prune");
  return syncParent(w.system(), { plan: w.plan }, ref);
}

const AGREES = { show() {}, agree: async () => {}, confirm: async () => false };

export const reports = (w, text, as, criteria) =>
  routeFollowup(w.system(), { plan: w.plan, text, as, criteria }, AGREES);

/** A system in which the rival gets to git first, after the command has read the state and checked its decision. */
export function overtakenBy(w, rival) {
  let rivalry: unknown;
  const waitForRival = async (call) => {
    if (call.args.includes("update-ref")) rivalry ??= rival();
    await rivalry;
    return w.system().execGit(call);
  };
  return w.system({ execGit: waitForRival });
}
