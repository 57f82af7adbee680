import * as z from "zod";
import { flagSchema, listSchema, readFlag } from "./values.ts";

const settingsSchema = z.strictObject({
  /** More paths that commands may write to. */
  paths: listSchema,
  /** Paths that commands may read, although they hold credentials. */
  read: listSchema,
  /** More hosts that an agent's commands may reach. */
  hosts: listSchema,
  /** Whether to stop if no sandbox is available. On macOS, only this setting turns the sandbox on. */
  required: flagSchema,
});

/** The `sandbox` section of landfall.yaml. `false` turns the sandbox off. */
export const sandboxSchema = z.preprocess(
  (value) => (readFlag(value) === true ? { required: true } : readFlag(value)),
  z.union(
    [z.literal(false), settingsSchema],
    "must be true or false, or have the keys paths, read, hosts and required",
  ),
);

export type SandboxSettings = z.infer<typeof sandboxSchema>;
