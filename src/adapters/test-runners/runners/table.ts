import { AVA } from "./ava.ts";
import { BUN } from "./bun.ts";
import { CARGO_TEST } from "./cargo.ts";
import { CTEST } from "./ctest.ts";
import { DENO } from "./deno.ts";
import { DOTNET } from "./dotnet.ts";
import { GO_TEST } from "./go.ts";
import { JASMINE } from "./jasmine.ts";
import { JEST } from "./jest.ts";
import { GRADLE_TEST, MAVEN_SUREFIRE } from "./jvm.ts";
import { MESON } from "./meson.ts";
import { MOCHA } from "./mocha.ts";
import { NODE_TEST } from "./node-test.ts";
import { PHPUNIT } from "./phpunit.ts";
import { PLAYWRIGHT } from "./playwright.ts";
import { PNPM_WORKSPACE } from "./pnpm.ts";
import { PYTHON_TESTS } from "./python.ts";
import { MINITEST, RSPEC } from "./ruby.ts";
import type { TestRunner } from "./runner.ts";
import { NODE_TAP, TAPE } from "./tap.ts";
import { UVU } from "./uvu.ts";
import { VITEST } from "./vitest.ts";

export const TEST_RUNNERS: TestRunner[] = [
  NODE_TEST,
  VITEST,
  JEST,
  MOCHA,
  AVA,
  JASMINE,
  PLAYWRIGHT,
  TAPE,
  NODE_TAP,
  UVU,
  PNPM_WORKSPACE,
  BUN,
  DENO,
  PYTHON_TESTS,
  GO_TEST,
  CARGO_TEST,
  RSPEC,
  MINITEST,
  PHPUNIT,
  CTEST,
  MESON,
  DOTNET,
  MAVEN_SUREFIRE,
  GRADLE_TEST,
];
