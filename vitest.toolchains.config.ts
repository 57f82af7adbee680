import { defineConfig } from "vitest/config";

// These tests install packages from the npm registry, and need the programs that .ci/run installs.
export default defineConfig({
  test: {
    include: ["test/toolchains/**/*.test.ts"],
    testTimeout: 900_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 120_000 } },
    fileParallelism: false,
  },
});
