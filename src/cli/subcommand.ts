import { type Command, InvalidArgumentError } from "commander";
import { LandfallError } from "../lib/index.ts";
import type { System } from "../store/index.ts";
import type { Invocation } from "./invocation.ts";
import type { Terminal } from "./terminal.ts";

/** What every subcommand is given. It defines itself on `program`. */
export interface CliContext {
  program: Command;
  system: System;
  terminal: Terminal;
  invocation: Invocation;
}

export const PLAN_HELP = "a plan's path, or the name of one that has been run; optional where only one fits";
export const JSON_OPTION = ["--json", "print one JSON value"] as const;
export const JSON_LINES_OPTION = ["--json", "print one JSON object a line"] as const;

/** Reads `[plan]` and then `count` more arguments. The command itself checks what they say. */
export function parsePlanAndWords(words: string[], count: number, cause: string, example: string) {
  if (words.length < count || words.length > count + 1) throw explainUsage(cause, example);
  return { plan: words.length > count ? words[0] : undefined, rest: words.slice(-count) };
}

/** Reads `[plan] <text>`. A single word is far more likely to be the plan, with the text left out. */
export function parsePlanAndText(words: string[], cause: string, example: string) {
  const { plan, rest } = parsePlanAndWords(words, 1, cause, example);
  const [text = ""] = rest;
  if (plan === undefined && !/\s/.test(text)) throw explainUsage(cause, example);
  return { plan, text };
}

const explainUsage = (cause: string, example: string) =>
  new LandfallError("input", cause, `For example: landfall ${example}`);

export function parseJobs(typed: string): number {
  if (!/^[1-9]\d*$/.test(typed)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(typed);
}
