import { z } from "zod";

export const sourcesConfig = z.strictObject({});
