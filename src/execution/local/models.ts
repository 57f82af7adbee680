import type { AgentModels, TurnContext } from "../../adapters/agents/index.ts";
import type { Tier } from "../../core/records/index.ts";
import { ignoreExpectedFailure } from "../../lib/index.ts";
import type { RoleAgent } from "../executor.ts";

type Checkout = Pick<TurnContext, "cwd" | "signal">;

/** Names a role's models on this machine. Broken settings name none, and the turn itself reports them. */
export async function findRoleModels(
  { agent, model, economyModel }: RoleAgent,
  checkout: Checkout,
): Promise<AgentModels> {
  const found = agent.findModels && (await ignoreExpectedFailure(agent.findModels(model, checkout)));
  return { usual: model ?? found?.usual, middle: economyModel ?? found?.middle };
}

/** Gives the tier that a turn really gets, which is the usual one where there is no middle model. */
export async function chooseModel(role: RoleAgent, tier: Tier | undefined, checkout: Checkout) {
  if (tier === "strong") return { tier, model: role.strongModel };
  const middle = tier && (role.economyModel ?? (await findRoleModels(role, checkout)).middle);
  return middle && middle !== role.model ? { tier, model: middle } : { tier: undefined, model: role.model };
}
