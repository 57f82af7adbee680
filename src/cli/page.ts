import type { Command } from "commander";
import type { System } from "../engine/session.ts";

export function addPage(_root: Command, _system: System): void {}
