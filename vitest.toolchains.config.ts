import { defineConfig } from "vitest/config";

// These tests install packages from the npm registry, and need a python3 on PATH that has venv and pytest.
export default defineConfig({
  test: { include: ["test/toolchains/**/*.test.ts"], testTimeout: 300_000, maxWorkers: 2 },
});
