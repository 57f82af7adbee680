import type { Command } from "commander";
import type { System } from "../engine/session.ts";

export function addFollowUps(_root: Command, _system: System): void {}
