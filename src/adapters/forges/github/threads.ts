import * as z from "zod";
import { LandfallError, toOneLine, truncate } from "../../../lib/index.ts";
import { type HttpClient, HttpError } from "../../../platform/http/index.ts";

const RATE_LIMIT_DELAY_MS = 600_000;

const QUERY = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { isResolved comments(first: 1) { nodes { id } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;

/** GitHub's schema lets a list of nodes be null, and each node in it. */
const listNodes = <Node>(schema: z.ZodType<Node>) =>
  z
    .array(schema.nullable())
    .nullable()
    .transform((nodes) => nodes?.filter((node) => node !== null) ?? []);

const commentsSchema = z.object({ nodes: listNodes(z.object({ id: z.string() })) });
const threadsSchema = z.object({
  nodes: listNodes(z.object({ isResolved: z.boolean(), comments: commentsSchema })),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
});
const answerSchema = z.union([
  z.object({ errors: z.array(z.object({ type: z.string().optional(), message: z.string() })).min(1) }),
  z.object({ data: z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: threadsSchema }) }) }) }),
]);

/** Lists the node id of each resolved thread's first comment. Only GitHub's GraphQL API knows what is resolved. */
export async function listResolvedThreads(http: HttpClient, repo: string, number: number): Promise<string[]> {
  const firstComments: string[] = [];
  let after: string | null = null;
  do {
    const { nodes, pageInfo } = await readThreads(http, repo, number, after);
    const resolved = nodes.filter(({ isResolved }) => isResolved);
    firstComments.push(...resolved.flatMap(({ comments }) => comments.nodes.map(({ id }) => id)));
    after = pageInfo.hasNextPage && pageInfo.endCursor !== after ? pageInfo.endCursor : null;
  } while (after);
  return firstComments;
}

async function readThreads(http: HttpClient, repo: string, number: number, after: string | null) {
  const [owner, name] = repo.split("/");
  const address = `${http.base.replace(/\/v3$/, "")}/graphql`;
  const body = { query: QUERY, variables: { owner, name, number, after } };
  const answer = await http.json(answerSchema, address, { method: "POST", body, isRepeatable: true });
  if ("errors" in answer) throw explainErrors(answer.errors);
  return answer.data.repository.pullRequest.reviewThreads;
}

/** GraphQL reports a failure with the status 200. */
function explainErrors(errors: { type?: string | undefined; message: string }[]): LandfallError {
  if (errors.some(({ type }) => type?.startsWith("RATE_LIMIT"))) {
    return new HttpError(429, "GitHub's rate limit is used up.", "Try again later.", RATE_LIMIT_DELAY_MS);
  }
  const detail = truncate(toOneLine(errors.map(({ message }) => message).join(" ")), 300);
  const hint = "Check that GITHUB_TOKEN may read the repository's pull requests, and try again.";
  return new LandfallError("environment", `GitHub did not list the review threads: ${detail}`, hint);
}
