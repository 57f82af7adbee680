import * as z from "zod";
import { changeTypeSchema } from "../records/index.ts";

// Most fields have a default, so that an agent may leave out what it has nothing to say about.
const list = <T extends z.ZodType>(item: T) => z.array(item).default([]);
const words = z.string().trim().min(1);
const prose = z.string().default("");
const flag = z.boolean().default(false);

const rulings = list(z.object({ decision: words, why: prose, costIfWrong: prose }));

const planner = z.object({
  tasks: list(z.object({ id: words, dependsOn: list(words), joins: list(words), manual: flag, strong: flag })),
  manualCriteria: list(z.object({ id: words, why: words, costIfWrong: prose })),
  rulings,
});

export const splitReplySchema = z.object({
  tasks: list(
    z.object({
      id: words,
      title: words,
      // Not every vendor accepts a tuple, so the length of a range is checked later.
      lines: z.array(z.array(z.number())),
      dependsOn: list(words),
      done: flag,
      manual: flag,
      strong: flag,
    }),
  ),
  reopen: list(z.object({ id: words, why: words })),
  drop: list(words),
  rulings,
});

export type SplitReply = z.infer<typeof splitReplySchema>;

const implementer = z.object({
  status: z.enum(["done", "question", "stop"]),
  summary: prose,
  interfaces: prose,
  disputes: list(z.object({ finding: words, why: prose })),
  declaredChanges: list(z.object({ subject: words, why: prose })),
  rulings,
  questions: list(
    z.object({ text: words, criteria: list(words), scope: z.enum(["local", "structural"]).default("local") }),
  ),
});

/** The implementer's reply in a task that answers feedback. */
export const changeReplySchema = implementer.extend({
  subject: prose,
  type: changeTypeSchema.default("fix"),
  responses: list(
    z.object({
      finding: words,
      kind: z.enum(["fix", "question", "disagreement", "spec", "remark"]).default("fix"),
      answer: prose,
      criteria: list(words),
    }),
  ),
});

export type ChangeReply = z.infer<typeof changeReplySchema>;

const reviewer = z.object({
  verdict: z.enum(["approve", "revise"]),
  findings: list(z.object({ severity: z.enum(["blocking", "minor"]), text: words })),
  addressed: list(words),
  stillOpen: list(z.object({ finding: words, why: prose })),
});

const judge = z.object({
  rulings: list(z.object({ finding: words, outcome: z.enum(["park", "hold"]), why: words, costIfWrong: prose })),
});

export const impactReplySchema = z.object({
  tasks: list(z.object({ id: words, redo: z.boolean().default(true), why: prose })),
});

export type ImpactReply = z.infer<typeof impactReplySchema>;

export const replySchemas = { planner, implementer, reviewer, judge };

export type Replies = { [Role in keyof typeof replySchemas]: z.infer<(typeof replySchemas)[Role]> };
export type Judgement = Replies["judge"];

/** Every vendor accepts this strict form: all properties required, none additional, no defaults, no `$schema`. */
export const toStrictJsonSchema = (reply: z.ZodType): Record<string, unknown> => {
  const { $schema: _, ...schema } = z.toJSONSchema(reply, {
    io: "output",
    override: ({ jsonSchema }) => {
      delete jsonSchema.default;
      delete jsonSchema.minLength;
    },
  });
  return schema;
};
