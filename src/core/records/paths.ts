export const RECORDS_FOLDER = ".landfall";
export const CONFIG_FILE = "landfall.yaml";
export const CONFIG_FILES = [CONFIG_FILE, "landfall.yml"];

/** Lists the ignored files that are copied from the checkout into every worktree. */
export const INCLUDE_FILE = ".worktreeinclude";

/** These name what is in a plan's folder. The receipt's ending keeps formatters and linters away from it. */
export const PLAN_FILE = "plan.md";
export const LEDGER_FILE = "progress.md";
export const RECEIPT_FILE = "receipt.lock";
export const TASKS_FOLDER = "tasks";
export const getTaskFile = (task: string): string => `${TASKS_FOLDER}/${toSafeName(task)}.md`;

export const getPlanFolder = (name: string): string => `${RECORDS_FOLDER}/${name}`;
export const getPlanRecordPath = (name: string): string => `${getPlanFolder(name)}/${PLAN_FILE}`;
export const getLedgerPath = (name: string): string => `${getPlanFolder(name)}/${LEDGER_FILE}`;
export const getReceiptPath = (name: string): string => `${getPlanFolder(name)}/${RECEIPT_FILE}`;
export const getTasksFolder = (name: string): string => `${getPlanFolder(name)}/${TASKS_FOLDER}`;
export const getTaskRecordPath = (name: string, task: string): string => `${getPlanFolder(name)}/${getTaskFile(task)}`;

export const getChangeId = (hash: string): string => `change-${hash.slice(0, 6)}`;
export const isChangeFile = (file: string): boolean => /^change-[\da-f]{6}\.md$/.test(file);

/** A user's copy of a plan's file is kept here when the parent's file differs from it. */
export const getCopyPath = (name: string, path: string): string =>
  `${getPlanFolder(name)}/copies/${toSafeName(path)}.txt`;

/** On a task's branch, this folder holds the ignored files that the implementer wrote. */
export const getUntrackedFolder = (name: string): string => `${getPlanFolder(name)}/untracked`;

export const getDefaultParent = (name: string): string => `landfall/${name}`;
export const getTaskBranchPrefix = (name: string): string => `${getDefaultParent(name)}--`;
export const getTaskBranch = (name: string, task: string): string => getTaskBranchPrefix(name) + toSafeName(task);

/** The branch to merge. Plans that share a parent share its deliverable. No plan's name has a dot. */
export const getDeliverableBranch = (parent: string): string => `${parent}.ready`;

/** Whether a branch is the plan's parent, its deliverable or one of its tasks'. */
export const isBranchOf = ({ name, parent }: { name: string; parent: string }, branch: string): boolean =>
  branch === parent || branch === getDeliverableBranch(parent) || branch.startsWith(getTaskBranchPrefix(name));

/** These local refs say where Landfall last left each task's branch, which tells a rewrite from a newer commit. */
export const SEEN_REFS = "refs/landfall/seen/";
export const getSeenRef = (branch: string): string => SEEN_REFS + branch;

const UNSAFE = /[^\p{L}\p{N}_.-]|^[.-]|\.(?=\.|$|lock$)/gu;

/** Makes any text usable as one part of a ref or a path. Different texts get different names. */
export function toSafeName(text: string): string {
  return text.replace(UNSAFE, (character) => `%${Buffer.from(character).toString("hex")}`);
}
