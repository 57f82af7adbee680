import { renderApproval } from "../../../src/cli/views/authoring.ts";
import { approveSpec } from "../../../src/commands/approve.ts";
import { writeSpec } from "../../../src/commands/spec.ts";
import { RUBRIC_ITEMS } from "../../../src/features/authoring/scores.ts";
import { World } from "../../support/world.ts";

export const SPEC = "docs/specs/shop-1.md";

export const PAGE = `# Notices

Staff post notices, and the **newest notice**
is listed first.

| Field | Rule |
| --- | --- |
| title | A title is required |

Internal: the launch budget is 40,000.
`;

export const cites = (source, quotation) => [{ source, quotation }];

export const criterion = (id, text, source, quotation, more = {}) => ({
  id,
  text,
  citations: cites(source, quotation),
  ...more,
});

/** A first draft from PAGE. */
export function draftOf(source = "S1", more = {}) {
  return {
    title: "Notices",
    sections: [
      { name: "summary", text: "Staff post notices." },
      { name: "scope", text: "Posting and listing." },
      { name: "domainModel", text: "A notice has a title." },
      { name: "interface", text: "`POST /notices`" },
    ],
    criteria: [
      criterion("AC-1", "A posted notice is listed first.", source, "the newest notice is listed first"),
      criterion("AC-2", "A notice without a title is refused.", source, "A title is required"),
    ],
    tasks: [
      { id: "T1", title: "Store notices", criteria: ["AC-1"] },
      { id: "T2", title: "Validate a post", criteria: ["AC-2"], dependsOn: ["T1"] },
    ],
    ...more,
  };
}

/** A review with full marks, but for these. */
export const scores =
  (points = {}, more = {}) =>
  () => ({
    scores: Object.fromEntries(RUBRIC_ITEMS.map((item) => [item, { why: `about ${item}`, score: points[item] ?? 2 }])),
    ...more,
  });

/** A repository with a page to write from, whose author changes nothing and whose reviewer is content unless told otherwise. */
export class Studio extends World {
  constructor({ files, ...options } = {}) {
    super({ plan: SPEC, spec: null, files: { "notices.md": PAGE, ...files }, ...options });
    this.script
      .always("analyse", () => ({ summary: "A page about notices." }))
      .always("draft", () => ({}))
      .always("replies", () => ({}))
      .always("score", scores());
  }

  spec({ post = false, ...options } = {}, overrides = {}) {
    const confirm = async (preview) => {
      this.previews.push(preview);
      return post;
    };
    return writeSpec(this.system(overrides), { id: "SHOP-1", sources: [], ...options }, { confirm });
  }

  draft(more = {}, options = {}) {
    this.script.on("draft", () => draftOf("S1", more));
    return this.spec({ sources: ["notices.md"], ...options });
  }

  approve() {
    return approveSpec(this.system(), { plan: this.plan }).then(renderApproval);
  }

  get text() {
    return this.show(this.plan);
  }

  get duties() {
    return this.script.turns.map(({ duty }) => duty);
  }

  /** Edits the spec through a copy in the checkout. */
  editByHand(from, to) {
    this.git("restore", "--source=landfall/shop-1", "--", this.plan);
    this.edit(this.plan, from, to);
  }
}
