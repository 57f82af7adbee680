// Loaded into the controller with --import, so that the figure leaves out its children.
import { writeFileSync } from "node:fs";

process.on("exit", () => writeFileSync(`${process.env.HOME}/peak-kibibytes`, String(process.resourceUsage().maxRSS)));
