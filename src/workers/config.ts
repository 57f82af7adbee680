import { z } from "zod";

export const workersConfig = z.strictObject({ temporal: z.string(), remote: z.string().default("origin") });
