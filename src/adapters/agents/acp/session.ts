import { Readable, Writable } from "node:stream";
import type * as acp from "@agentclientprotocol/sdk";
import * as z from "zod";
import { LandfallError } from "../../../lib/index.ts";
import type { TurnUsage } from "../agent.ts";
import type { GuardPolicy } from "../guard/policy.ts";
import type { McpServer } from "../tools/mcp.ts";
import { UNKNOWN_USAGE } from "../turn/usage.ts";
import { findAcpDenial } from "./permissions.ts";

/** Token counts are not yet part of the stable protocol. */
const tokensSchema = z.object({ usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }) });

/** Sends a prompt, and returns the agent's last message and what it was refused on the way. */
export type SendPrompt = (text: string) => Promise<{ stopReason: acp.StopReason; message: string; denials: string[] }>;

/** The client's end of one session. Its usage and denials stay readable after the session has failed. */
export class AcpSession {
  hasOpened = false;
  readonly usage: TurnUsage = { ...UNKNOWN_USAGE };
  readonly denials: string[] = [];
  private readonly openCalls = new Map<string, acp.ToolCallUpdate[]>();
  /** What the agent has said since it last called a tool. */
  private message = "";

  constructor(
    private readonly policy: GuardPolicy,
    private readonly model: string | undefined,
    private readonly servers: readonly McpServer[],
  ) {}

  /** Opens the session, and keeps it open until `work` is done. */
  async open<T>(input: Writable, output: Readable, work: (send: SendPrompt) => Promise<T>): Promise<T> {
    // The SDK is slow to load, and most commands never need it.
    const { client, ndJsonStream, PROTOCOL_VERSION } = await import("@agentclientprotocol/sdk");
    return client({ name: "landfall" })
      .onRequest("session/request_permission", ({ params }) => this.decidePermission(params))
      .onNotification("session/update", ({ params }) => this.recordUpdate(params.update))
      .connectWith(ndJsonStream(Writable.toWeb(input), Readable.toWeb(output)), async (agent) => {
        await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
        const sessionId = await this.startSession(agent);
        this.hasOpened = true;
        return work((text) => this.sendPrompt(agent, sessionId, text));
      });
  }

  private async startSession(agent: acp.ClientContext): Promise<string> {
    const { policy, model } = this;
    const { sessionId, configOptions } = await agent.request("session/new", {
      cwd: policy.worktree,
      mcpServers: this.servers.map(toAcpServer),
    });
    if (model === undefined) return sessionId;

    const refuseModel = () => {
      const hint = "Correct or remove `model` in landfall.yaml.";
      throw new LandfallError("input", `The agent does not offer the model ${model}`, hint);
    };
    const configId = configOptions?.find(({ category }) => category === "model")?.id ?? refuseModel();
    await agent.request("session/set_config_option", { sessionId, configId, value: model }).catch(refuseModel);
    return sessionId;
  }

  private async sendPrompt(agent: acp.ClientContext, sessionId: string, text: string): ReturnType<SendPrompt> {
    const deniedBefore = this.denials.length;
    this.message = "";
    const response = await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    const usage = tokensSchema.safeParse(response).data?.usage;
    if (usage) {
      this.usage.inputTokens = (this.usage.inputTokens ?? 0) + usage.inputTokens;
      this.usage.outputTokens = (this.usage.outputTokens ?? 0) + usage.outputTokens;
    }
    return { stopReason: response.stopReason, message: this.message, denials: this.denials.slice(deniedBefore) };
  }

  private recordUpdate(update: acp.SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        if (update.content.type === "text") this.message += update.content.text;
        break;
      case "tool_call":
      case "tool_call_update":
        if (update.sessionUpdate === "tool_call") this.message = "";
        if (update.status === "completed" || update.status === "failed") this.openCalls.delete(update.toolCallId);
        else this.openCalls.set(update.toolCallId, this.appendToHistory(update));
        break;
      case "usage_update":
        if (update.cost?.currency === "USD") this.usage.usd = update.cost.amount;
    }
  }

  private appendToHistory(call: acp.ToolCallUpdate): acp.ToolCallUpdate[] {
    return [...(this.openCalls.get(call.toolCallId) ?? []), call];
  }

  /** The answer is never "always", because the next call has to come to the guard too. */
  private decidePermission({ toolCall, options }: acp.RequestPermissionRequest): acp.RequestPermissionResponse {
    const denial = findAcpDenial(this.appendToHistory(toolCall), this.policy, this.servers);
    if (denial) this.denials.push(denial);
    const option = options.find(({ kind }) => kind === (denial ? "reject_once" : "allow_once"));
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }
}

const toPairs = (table: Record<string, string>) => Object.entries(table).map(([name, value]) => ({ name, value }));

function toAcpServer({ name, connection }: McpServer): acp.McpServer {
  if (connection.type !== "stdio") return { name, ...connection, headers: toPairs(connection.headers) };
  return { name, command: connection.command, args: connection.args, env: toPairs(connection.env) };
}
