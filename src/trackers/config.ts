import { z } from "zod";

export const trackerConfig = z.strictObject({});
