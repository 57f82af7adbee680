import { dropFlags } from "../arguments.ts";
import { requestReport, type TestRunner } from "./runner.ts";

export const CTEST: TestRunner = {
  name: "CTest",
  programs: { ctest: "*" },
  launch(call) {
    if (call.args.some((arg) => /^(?:-S|-N|--script|--show-only.*|--build-and-test|--version)$/.test(arg)))
      return undefined;
    const { flags, finish } = requestReport(call, "--output-junit");
    const args = dropFlags(call.args, /^--stop-on-failure$/);
    return { argv: [...call.command, ...args, ...flags, "--output-on-failure"], finish };
  },
};
