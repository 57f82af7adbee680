import picomatch from "picomatch";
import { holdsRules } from "./earlier/rule-files.ts";

/** These hold no rules that an earlier version could be run with, but still change what is checked. */
const isOtherConfig = picomatch(
  [
    "**/{babel,commitlint,lint-staged}.{config,setup,workspace}.*",
    "**/{.lintstagedrc*,gradle.properties}",
    "{.github/workflows,.husky,.githooks,.lefthook,.claude,.codex}/**",
    "{.pre-commit-config.yaml,{,.}lefthook.*,{,.}simple-git-hooks.*,.gitattributes}",
    "**/{CLAUDE,AGENTS,GEMINI}.md",
  ],
  { dot: true },
);

/** Whether a file tells a test runner, a linter, a compiler, a hook or a reviewer what to check. */
export const isToolConfig = (path: string): boolean => holdsRules(path) || isOtherConfig(path);
