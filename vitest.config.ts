import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/**/*.test.ts"], exclude: ["test/toolchains/**"], testTimeout: 120_000, maxWorkers: 3 },
});
