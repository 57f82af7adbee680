import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const FOLDERS = process.env.PATH.split(delimiter);

export const findProgram = (name) => FOLDERS.map((folder) => join(folder, name)).find(existsSync);
