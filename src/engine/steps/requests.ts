import type { Controller } from "../controller.ts";
import type { Ready } from "../snapshot.ts";

export async function requests(_controller: Controller, _snapshot: Ready): Promise<void> {}
