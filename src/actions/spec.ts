import type { System } from "../engine/session.ts";
import { LandfallError } from "../errors.ts";

export interface SpecOptions {
  /** The spec's id, a feature's slug, or the path of a spec that exists. */
  id: string;
  sources: string[];
  parent?: string | undefined;
  path?: string | undefined;
  kind?: "technical" | undefined;
  /** A change that a person asks for, in their words. It counts as a source. */
  request?: string | undefined;
  feature?: string | undefined;
}

/** The person who decides whether questions go to the story. */
export interface Asker {
  confirm(preview: string): Promise<boolean>;
}

export interface SpecOutcome {
  path: string;
  parent: string;
  draft: boolean;
  /** Approval is blocked, or questions wait for leave to be posted. */
  needsPerson: boolean;
  /** All of it in words, with the next commands. */
  report: string;
}

export async function spec(_system: System, { id }: SpecOptions, _asker: Asker): Promise<SpecOutcome> {
  throw new LandfallError("environment", `This build cannot write ${id} yet.`, "Write the spec by hand.");
}
