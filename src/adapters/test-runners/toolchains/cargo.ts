import type { DetectedProject } from "../detection.ts";
import { hasFile, isInFreshWorktree, type ProjectFolder } from "../project-folder.ts";

export function detectCargo(folder: ProjectFolder): DetectedProject | undefined {
  if (!hasFile(folder, "Cargo.toml")) return undefined;
  const usesClippy = hasFile(folder, "{,.}clippy.toml") || folder.read("Cargo.toml").includes("lints.clippy");
  return {
    runner: "Cargo",
    setup: isInFreshWorktree(folder, "Cargo.lock") ? "cargo fetch --locked" : "cargo fetch",
    checks: { build: "cargo build --workspace", ...(usesClippy && { lint: "cargo clippy --workspace --all-targets" }) },
    test: "cargo test --workspace",
  };
}
