import * as z from "zod";
import { siteAddressSchema } from "./values.ts";

const MUST_BE_PATH = "must be the repository's path, such as acme/shop";

/** GitLab's groups nest, so a path may have more than two parts. */
export const repositoryPathSchema = z
  .string(MUST_BE_PATH)
  .regex(/^(?!(?:.*\/)?\.\.?(?:\/|$))[\w.-]+(?:\/[\w.-]+)+$/, MUST_BE_PATH);

export const forgeConfigSchema = z
  .strictObject({
    kind: z
      .enum(["github", "gitlab", "gitea", "forgejo"], "must be github, gitlab, gitea or forgejo")
      .transform((kind) => (kind === "forgejo" ? "gitea" : kind)),
    site: siteAddressSchema.optional(),
    api: siteAddressSchema.optional(),
    repo: repositoryPathSchema.optional(),
  })
  .refine(({ kind, site, api }) => site || (kind !== "gitea" && !api), {
    path: ["site"],
    message: "must be given, as in https://git.example.com",
  });
