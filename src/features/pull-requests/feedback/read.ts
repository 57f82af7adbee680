import type { CommitCheck, Forge } from "../../../adapters/forges/index.ts";
import {
  type FailedCheck,
  type FeedbackHistory,
  isCheckHandled,
  judgeFailedCheck,
  listUnhandledComments,
  type Trust,
} from "./sorting.ts";

/** Asks only about the people whose words could reach an implementer now. */
export async function readTrust(forge: Forge, history: FeedbackHistory, bots: readonly string[]): Promise<Trust> {
  const unhandled = listUnhandledComments(history);
  const threads = new Set(unhandled.flatMap(({ thread }) => thread ?? []));
  const context = history.comments.filter(({ thread, marker }) => !marker && threads.has(thread ?? ""));
  const people = [...unhandled, ...context].map(({ author }) => author).filter(({ isBot }) => !isBot);
  const writers: string[] = [];
  for (const person of new Map(people.map((author) => [author.login, author])).values()) {
    if (await forge.hasWriteAccess(person)) writers.push(person.login);
  }
  return { writers, bots };
}

/** The base's checks are read only if there is a new failure to compare. */
export async function readFailedChecks(
  forge: Forge,
  history: FeedbackHistory,
  { commit, baseCommits }: { commit: string; baseCommits: readonly string[] },
): Promise<FailedCheck[]> {
  const failed = (await forge.listChecks(commit)).filter(({ state }) => state === "failed");
  const isAnyNew = failed.some((check) => !isCheckHandled(history, check, commit));
  const onBase: CommitCheck[] = [];
  for (const base of isAnyNew ? baseCommits : []) onBase.push(...(await forge.listChecks(base)));
  return failed.map((check) => ({ check, commit, verdict: judgeFailedCheck(history, { check, commit }, onBase) }));
}
