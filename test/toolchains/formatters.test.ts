import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { writeContract } from "../../src/commands/contract.ts";
import { contractText, HTTP_SPEC } from "../core/openapi/documents.ts";
import { draftOf, SPEC, Studio } from "../features/authoring/kit.ts";
import { builds } from "../support/script.ts";
import { addRemote, answers, cloneOf, publishes, syncs } from "../support/team.ts";
import { DELIVERABLE, PARENT, PLAN, World } from "../support/world.ts";

const INSTALLED = join(tmpdir(), "landfall-formatters");
const CONTRACT = "docs/api/shop-1/openapi.yaml";
const LONG = "Staff post *notices* on the board, and everyone who opens the board sees the newest of them first. ";
const QUESTIONS = "\n## Questions\n\n- [OPEN] Q1 (AC-1): How long?\n- [OPEN] Q2 (AC-1): In which order?\n";

beforeAll(() => {
  mkdirSync(INSTALLED, { recursive: true });
  writeFileSync(join(INSTALLED, "package.json"), JSON.stringify({ dependencies: { prettier: "3.10.3" } }));
  execFileSync("npm", ["install", "--no-audit", "--no-fund"], { cwd: INSTALLED });
});

// Neither has its default settings, so a file does not pass by luck.
const PRETTIER = {
  program: join(INSTALLED, "node_modules/.bin/prettier"),
  files: { ".prettierrc": '{ "singleQuote": true, "tabWidth": 4, "proseWrap": "always", "printWidth": 60 }\n' },
  write: "--write",
  check: "--check",
};
const BIOME = {
  program: resolve("node_modules/.bin/biome"),
  files: { "biome.json": '{ "formatter": { "indentStyle": "space", "indentWidth": 4, "lineWidth": 60 } }\n' },
  write: "format --write",
  check: "check",
};

describe.each([
  ["prettier", PRETTIER],
  ["biome", BIOME],
])("with %s", (name, { program, files, write, check }) => {
  function install(w) {
    w.write({ ".git/info/exclude": "node_modules\n" });
    mkdirSync(join(w.root, "node_modules/.bin"), { recursive: true });
    symlinkSync(program, join(w.root, "node_modules/.bin", name));
    return w;
  }

  function createWorld(spec) {
    const w = install(new World({ spec, files, commit: false }));
    w.sh(`${program} ${write} . && git add -A && git commit -qm Start`);
    return w;
  }

  /** Throws with the formatter's output unless it passes all of these paths on the branch. */
  function requireFormatted(w, branch, paths) {
    w.git("worktree", "add", "-q", "--detach", "../checked", branch);
    w.sh(`${program} ${check} ${paths} >&2`, join(w.folder, "checked"));
  }

  function writesContract(w, fields) {
    w.script.on("contract", () => ({ document: contractText(({ put }) => Object.assign(put, fields)) }));
    return writeContract(w.system(), { plan: PLAN });
  }

  test("a deliverable passes, with its spec, contract, requests and receipt", async () => {
    const w = createWorld(HTTP_SPEC + QUESTIONS);
    for (const id of ["Q1", "Q2"]) await answers(w, id, LONG);
    const fields = { summary: "Yes: it's 'saved'", description: `${LONG}\n\n${LONG}`, tags: ["on", "007"] };
    const { routes } = await writesContract(w, fields);
    const request = {
      criterion: "AC-1",
      title: "Post",
      method: "POST",
      path: "/notices",
      tests: ["tests/notices.txt"],
    };
    w.script.on("implementer", builds({ "tests/notices.txt": 'post("/notices")\n' }));
    w.script.on("requests", () => ({ controllers: [{ name: "Notices", requests: [request] }] }));
    expect((await w.run()).succeeded).toBe(true);

    expect(w.show("docs/api/shop-1/Notices.http", DELIVERABLE)).toContain("POST {{baseUrl}}/notices");
    requireFormatted(w, DELIVERABLE, ".");
    expect(await writeContract(w.system(), { plan: PLAN })).toMatchObject({ written: false, routes });
    expect([w.said, (await w.status()).warnings]).toEqual([expect.not.stringContaining("could not format"), []]);
  });

  test("a drafted spec passes, and is not drafted again", async () => {
    const s = install(new Studio({ files }));
    const draft = draftOf();
    draft.sections[0].text = `${LONG}\n\n* One\n* Two\n\n\`\`\`json\n{"a":1}\n\`\`\``;
    s.script.on("draft", () => draft);
    for (const _ of [1, 2]) await s.spec({ sources: ["notices.md"], id: "SHOP-1" });
    requireFormatted(s, PARENT, SPEC);
    expect(s.script.taken("draft")).toHaveLength(1);
  });

  test("what a sync makes of two clones' specs and contracts passes", async () => {
    const ana = addRemote(createWorld(HTTP_SPEC.replace("approved", "draft") + QUESTIONS));
    await writesContract(ana, {});
    await publishes(ana);
    const ben = install(cloneOf(ana));
    await answers(ana, "Q1", LONG);
    await writesContract(ana, { summary: "Hers" });
    await publishes(ana);
    await answers(ben, "Q2", LONG);
    await writesContract(ben, { description: "His" });
    await syncs(ben);
    expect(ben.show(CONTRACT)).toMatch(/His.*Hers/s);
    requireFormatted(ben, PARENT, "docs");
  });
});
