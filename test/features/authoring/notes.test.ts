import { expect, test } from "vitest";
import { renderRunPreview } from "../../../src/cli/views/preview.ts";
import { commitAnswer } from "../../../src/commands/answer.ts";
import { writeContract } from "../../../src/commands/contract.ts";
import { contractText, HTTP_SPEC } from "../../core/openapi/documents.ts";
import { PLAN, specOf } from "../../support/world.ts";
import { Studio } from "./kit.ts";

const CONTRACT = "docs/api/shop-1/openapi.yaml";

async function gateOf(s) {
  await s.run({ dryRun: true });
  return renderRunPreview(s.previews.at(-1));
}

test("a stale contract is named by status and the run preview until `spec` updates it", async () => {
  const s = new Studio({ plan: PLAN, spec: HTTP_SPEC });
  s.script.always("contract", () => ({ document: contractText() }));
  await writeContract(s.system(), { plan: PLAN });
  s.edit(PLAN, "takes a title", "takes a title and a body");

  const warning = `The API contract ${CONTRACT} is stale`;
  expect(await s.status()).toMatchObject({
    contract: { path: CONTRACT, stale: true },
    warnings: [expect.stringContaining(warning)],
  });
  expect(await gateOf(s)).toContain(warning);
  await s.spec();
  expect(await s.status()).toMatchObject({ contract: { stale: false }, warnings: [] });
});

test("a contract that a person wrote is not Landfall's to call stale", async () => {
  const s = new Studio({ plan: PLAN, spec: HTTP_SPEC, files: { [CONTRACT]: contractText() } });
  expect((await s.status()).contract).toBeNull();
});

test("status points to `spec` and not to `approve` while an answer is not merged", async () => {
  const s = new Studio();
  await s.draft({ questions: [{ text: "Do spaces count?", criteria: ["AC-2"] }] });
  await commitAnswer(s.system(), { plan: s.plan }, "Q1", "No");
  expect((await s.status()).next).toEqual([`landfall spec ${s.plan}`]);
});

test("the run preview names the open question that will hold a task which starts", async () => {
  const spec = specOf({ T1: [] })
    .replace("gives 1.", "gives 1.\n- AC-2: A blank title is refused.")
    .replace("| AC-1 |", "| AC-1, AC-2 |");
  const s = new Studio({ plan: PLAN, spec: `${spec}\n## Questions\n\n- [OPEN] Q1 (AC-2): Do spaces count?\n` });
  expect(await gateOf(s)).toMatch(/Starts\n.*T1.*will be held by Q1: Do spaces count\?/);
});
