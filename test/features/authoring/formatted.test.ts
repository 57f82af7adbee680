import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseSpecDocument } from "../../../src/features/authoring/document.ts";
import { readAuthoringRecord } from "../../../src/features/authoring/record.ts";
import { findHandEdits } from "../../../src/features/authoring/revision/hand-edits.ts";
import { withSession } from "../../../src/store/session.ts";
import { draftOf, SPEC, Studio } from "./kit.ts";

test("what the formatter changes in a draft is neither a person's edit nor reviewed again", async () => {
  const s = new Studio({ files: { ".prettierrc": "{}" } });
  s.write({ "node_modules/.bin/prettier": "#!/bin/sh\nsed 's/[*]often[*]/_often_/'\n" });
  chmodSync(join(s.root, "node_modules/.bin/prettier"), 0o755);
  const draft = draftOf();
  draft.sections[0].text = "Staff post notices *often*.";
  s.script.on("draft", () => draft);
  await s.spec({ sources: ["notices.md"], id: "SHOP-1" });
  await s.spec({ sources: ["notices.md"], id: "SHOP-1" });

  const text = s.show(SPEC);
  const { written } = await withSession(s.system(), { plan: SPEC }, async (session) =>
    readAuthoringRecord(session, await session.readSnapshot()),
  );
  expect(text).toContain("Staff post notices _often_.");
  expect(findHandEdits(parseSpecDocument(SPEC, text), written).lines.get("summary")).toEqual([]);
  expect(s.script.taken("score")).toHaveLength(1);
});
