import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    execArgv: process.env.SHAKE ? ["--require", "./test/support/shake.cjs"] : [],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 45_000 } },
    // Most of a test's time is spent waiting for other processes.
    maxWorkers: availableParallelism() + 1,
    isolate: false,
  },
});
