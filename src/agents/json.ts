import type * as z from "zod";

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined for text that is not JSON of that shape. */
export function parseAs<T>(shape: z.ZodType<T>, text: string): T | undefined {
  return shape.safeParse(parseJson(text)).data;
}
