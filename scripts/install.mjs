// Installs the dependencies if any is missing or differs from the lockfile, and otherwise does nothing.
// --without-agents leaves out the agent programs: only the tests run them, and they are most of a gigabyte.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const AGENTS = ["@anthropic-ai/claude-code", "@google/gemini-cli", "@openai/codex"];

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const isInstalled = (name) => existsSync(`node_modules/${name}/package.json`);

const { "": root, ...locked } = readJson("package-lock.json").packages;
const withoutAgents = process.argv.includes("--without-agents") && !AGENTS.some(isInstalled);
const wanted = Object.keys({ ...root.dependencies, ...root.devDependencies }).filter(
  (name) => !(withoutAgents && AGENTS.includes(name)),
);
const isOutdated = ([folder, { version }]) =>
  existsSync(`${folder}/package.json`) && readJson(`${folder}/package.json`).version !== version;

if (!wanted.every(isInstalled) || Object.entries(locked).some(isOutdated)) {
  console.error(withoutAgents ? "Installing the dependencies." : "Installing the dependencies and the agent programs.");
  const everything = existsSync("node_modules") ? ["install", "--no-save"] : ["ci"];
  // npm cannot leave out a package by name. Uninstalling one without saving installs the rest of the lockfile.
  const command = withoutAgents ? ["uninstall", "--no-save", ...AGENTS] : everything;
  const flags = ["--include=dev", "--include=optional", "--no-audit", "--no-fund"];
  // Standard output stays clear, because `npm pack` names its file there.
  const { status, error } = spawnSync("npm", [...command, ...flags], { stdio: ["ignore", 2, 2] });
  if (error) throw error;
  process.exitCode = status ?? 1;
}
