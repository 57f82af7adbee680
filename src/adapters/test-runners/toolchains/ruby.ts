import type { DetectedProject } from "../detection.ts";
import { hasFile, type ProjectFolder } from "../project-folder.ts";

const MINITEST_FILES = "test/**/{*_test,test_*}.rb";
const SPEC_FILES = "spec/**/*_spec.rb";
const TEST_TASK = /TestTask(?:\.(?:new|create)[( ]*[:"'](\w+))?/g;
/** Gems go into the worktree, where the sandbox lets setup write. Bundler finds them there through `.bundle/config`. */
const INSTALL_GEMS = "bundle config set --local path .bundle/gems && echo '*' > .bundle/.gitignore && bundle install";

export function detectRuby(folder: ProjectFolder): DetectedProject | undefined {
  const usesRspec = hasRspecFiles(folder);
  if (!usesRspec && !hasFile(folder, MINITEST_FILES, SPEC_FILES)) return undefined;
  const isBundled = hasFile(folder, "Gemfile");
  const exec = isBundled ? "bundle exec " : "";
  const usesRubocop = hasFile(folder, ".rubocop.yml") && folder.read("Gemfile").includes("rubocop");
  return {
    runner: usesRspec ? "RSpec" : "Minitest",
    setup: isBundled ? `bundle check || (${INSTALL_GEMS})` : undefined,
    checks: usesRubocop ? { lint: `${exec}rubocop` } : {},
    test: exec + (usesRspec ? "rspec" : chooseMinitestCommand(folder)),
  };
}

/** Minitest has specs too, in files that are named like RSpec's. */
function hasRspecFiles(folder: ProjectFolder): boolean {
  if (hasFile(folder, ".rspec")) return true;
  const declared = folder.find("Gemfile", "*.gemspec", "Rakefile", "spec/*.rb").map(folder.read).join("\n");
  return hasFile(folder, SPEC_FILES) && (/rspec/i.test(declared) || !/minitest/i.test(declared));
}

function chooseMinitestCommand(folder: ProjectFolder): string {
  if (hasFile(folder, "config/application.rb")) return "rails test";
  const tasks = [...folder.read("Rakefile").matchAll(TEST_TASK)].map(([, name = "test"]) => name);
  if (tasks.length > 0) return tasks.includes("spec") && !tasks.includes("test") ? "rake spec" : "rake test";
  const [path, files] = hasFile(folder, MINITEST_FILES) ? ["test", MINITEST_FILES] : ["spec", SPEC_FILES];
  return `ruby -Ilib -I${path} -e 'Dir["${files}"].sort.each { |file| require "./#{file}" }'`;
}
