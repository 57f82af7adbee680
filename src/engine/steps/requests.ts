import { posix } from "node:path";
import { apiFolder } from "../../api/paths.ts";
import { type Facts, requestsProblems } from "../../api/request-problems.ts";
import { fileName, httpFile, type Requests, requestsReply, WRITTEN_BY } from "../../api/requests.ts";
import type { Edits } from "../../git/trees.ts";
import { quoted, section } from "../../markdown.ts";
import type { PlanRecord } from "../../records/plan-record.ts";
import { textsAt } from "../../register/index.ts";
import { count, digest, unique } from "../../text.ts";
import { criteriaWithTests, lastFailure, prompt, thePlan } from "../briefs/sections.ts";
import type { Controller } from "../controller.ts";
import { logged, ruled, TRIES } from "../rules/casework.ts";
import { finishing } from "../rules/finish.ts";
import { timestamp } from "../session.ts";
import type { Ready } from "../snapshot.ts";
import { afterTurn, takeTurn } from "../turns.ts";
import { editParent } from "../write/parent.ts";

const DUTY = "requests";

/** Writes a `.http` file for each controller. They are a convenience, so a failure to write them holds nothing. */
export async function requests(controller: Controller, snapshot: Ready): Promise<void> {
  const before = finishing(snapshot);
  const { key } = before.finish;
  const brief = {
    role: "author",
    duty: DUTY,
    key: digest([DUTY, snapshot.code, key, before.turns.length]),
    commit: snapshot.tip,
    task: null,
    prompt: await requestsPrompt(controller, snapshot, before),
    reply: requestsReply,
  } as const;

  await takeTurn(controller, { ...brief, findings: [] }, async (turn) => {
    const offered = requestsReply.safeParse(turn.ending.kind === "answered" && turn.ending.reply).data;
    await editParent(controller, async (now) => {
      const existing = await existingFiles(controller, now);
      const facts = await factsFor(controller, now, offered, existing.handWritten);
      const current = finishing(now);
      let files: Edits | undefined;
      const record = afterTurn<Requests, PlanRecord>(current, turn, {
        reply: requestsReply,
        problem: (reply) => requestsProblems(reply, facts).join("\n") || undefined,
        apply(charged, reply) {
          const written = filesOf(controller, reply);
          files = new Map([...[...existing.ours.keys()].map((path) => [path, undefined] as const), ...written]);
          return logged({ ...charged, requests: key, failures: [] }, `Wrote ${count(written.size, ".http file")}.`);
        },
      });
      const isHopeless = record.failures.length >= TRIES;
      return {
        message: { type: "chore", subject: files ? "Write example HTTP requests" : "Record a try at example requests" },
        record: isHopeless ? givenUp(controller, { ...record, held: current.held, requests: key }) : record,
        files,
      };
    });
  });
}

async function requestsPrompt(controller: Controller, snapshot: Ready, record: PlanRecord): Promise<string> {
  const { ours } = await existingFiles(controller, snapshot);
  return prompt(
    controller,
    DUTY,
    `Example requests for ${snapshot.plan.path}`,
    criteriaWithTests(snapshot),
    await thePlan(controller, snapshot, undefined),
    section("The files that yours replace", ...[...ours].map(([path, text]) => `${path}\n\n${quoted(text, "http")}`)),
    lastFailure(record),
  );
}

async function existingFiles({ repo, location }: Controller, { tip }: Ready) {
  const all = await textsAt(repo, tip, `${apiFolder(location.name)}/*.http`);
  const ours = new Map([...all].filter(([, text]) => text.startsWith(WRITTEN_BY)));
  return { ours, handWritten: [...all.keys()].filter((path) => !ours.has(path)).map((path) => posix.basename(path)) };
}

async function factsFor(
  { repo }: Controller,
  { plan, tip }: Ready,
  reply: Requests | undefined,
  handWritten: string[],
): Promise<Facts> {
  const named = reply?.controllers.flatMap(({ requests }) => requests.flatMap(({ tests }) => tests));
  const texts = unique(named ?? []).map(async (path) => [path, await repo.objects.file(tip, path)] as const);
  return { criteria: plan.criteria.map(({ id }) => id), files: new Map(await Promise.all(texts)), handWritten };
}

function filesOf({ location }: Controller, { port, controllers }: Requests): Map<string, string> {
  return new Map(
    controllers
      .filter(({ requests }) => requests.length > 0)
      .map(({ name, requests }) => [
        `${apiFolder(location.name)}/${fileName(name)}`,
        httpFile(location.path, port, requests),
      ]),
  );
}

function givenUp(controller: Controller, record: PlanRecord): PlanRecord {
  return ruled({ ...record, failures: [] }, "landfall", timestamp(controller), [
    {
      decision: "Finish without new example HTTP requests",
      why: `The author failed ${TRIES} times: ${record.failures.at(-1)}`,
      costIfWrong: "Someone writes or updates the .http files by hand.",
    },
  ]);
}
