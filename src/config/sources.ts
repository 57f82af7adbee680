import * as z from "zod";
import { atlassianEditionSchema } from "./tracker.ts";
import { booleanSchema, siteAddressSchema } from "./values.ts";

const confluenceSchema = z.strictObject({
  site: siteAddressSchema,
  api: siteAddressSchema.optional(),
  edition: atlassianEditionSchema,
});

const figmaSchema = z.strictObject({
  api: siteAddressSchema.default("https://api.figma.com"),
  images: booleanSchema.optional(),
});

export const sourcesConfigSchema = z.strictObject({
  confluence: confluenceSchema.optional(),
  figma: figmaSchema.prefault({}),
});

export type ConfluenceConfig = z.infer<typeof confluenceSchema>;
