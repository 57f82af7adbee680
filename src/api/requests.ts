import * as z from "zod";
import { oneLine, unique } from "../text.ts";

const request = z.object({
  criterion: z.string(),
  title: z.string().trim().min(1),
  method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]),
  /** With its query. */
  path: z.string(),
  headers: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  body: z.string().default(""),
  /** What sending it does outside the application. Empty for nothing. */
  effect: z.string().default(""),
  /** The files that its values are taken from. */
  tests: z.array(z.string()).default([]),
});

const controller = z.object({ name: z.string(), requests: z.array(request).default([]) });

/** The agent gives the parts, and code writes the files, so that a file holds requests and nothing else. */
export const requestsReply = z.object({
  port: z.number().default(8080),
  controllers: z.array(controller).default([]),
});

export type Request = z.infer<typeof request>;
export type Requests = z.infer<typeof requestsReply>;

/** A value that the reader's own client supplies. */
export const VARIABLE = /\{\{[A-Za-z_]\w{0,60}\}\}/g;

/** How a file that Landfall may replace starts. */
export const WRITTEN_BY = "# Written by Landfall";

export const fileName = (name: string): string => `${name.replace(/\.http$/, "")}.http`;

export function httpFile(specPath: string, port: number, requests: readonly Request[]): string {
  const variables = unique(requests.flatMap((each) => messageOf(each).match(VARIABLE) ?? []))
    .map((variable) => variable.slice(2, -2))
    .filter((name) => name !== "baseUrl");
  const head = [
    `${WRITTEN_BY} from the tests of ${oneLine(specPath)}. It is written again after rework.`,
    ...(variables.length > 0 ? [`# Set these in your client's environment: ${variables.join(", ")}`] : []),
    `@baseUrl = http://localhost:${port}`,
  ];
  return `${[head.join("\n"), ...requests.map(entryOf)].join("\n\n")}\n`;
}

function entryOf(each: Request): string {
  const effect = each.effect.trim() && ` [REAL EFFECT: ${each.effect}]`;
  const comments = [`### ${each.criterion}: ${each.title}${effect}`, `# Values from ${each.tests.join(", ")}`];
  return [...comments.map(oneLine), messageOf(each)].join("\n");
}

export function messageOf({ method, path, headers, body }: Request): string {
  const head = [`${method} {{baseUrl}}${path}`, ...headers.map(({ name, value }) => oneLine(`${name}: ${value}`))];
  return [...head, ...(body.trim() ? ["", body.trim()] : [])].join("\n");
}
