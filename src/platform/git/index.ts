export { readAttributes } from "./attributes.ts";
export {
  commitOverlay,
  commitTree,
  countCommitsAhead,
  createEmptyCommit,
  findMergeBase,
  isAncestor,
  listPresentParents,
  readAuthorship,
  readCommitMessage,
  replaceTree,
  resolveCommit,
} from "./commits.ts";
export { type EmptiedFiles, findEmptiedFiles, isEmptied } from "./damage.ts";
export {
  type ChangedFileLines,
  diffTrees,
  findFilesGainingMarkers,
  readChangedLines,
  type TreeChange,
} from "./diffs.ts";
export { findCiphers, listCiphers, listCiphersInUse, listDecryptedFiles, listFilterFiles } from "./encryption.ts";
export { type ExecGit, execGit, explainGitFailure, GitFailure, requireRecentGit } from "./exec.ts";
export { findHookCommand, type HookName, linkHookFiles, listInstalledHooks } from "./hooks.ts";
export { applyChange, mergeTrees } from "./merge.ts";
export { decodeTreeName, MODE, type Oid, type TreeEntry } from "./objects.ts";
export {
  type CountedDiff,
  type FileDiff,
  formatPatch,
  listAddedLineNumbers,
  listCountedDiffs,
  listFileDiffs,
  readPatches,
} from "./patches.ts";
export {
  hasStagedChanges,
  locatePrivateRepo,
  readAddedSettings,
  redirectGlobalConfig,
  withPrivateRepo,
  writePrivateRepo,
} from "./private-repo.ts";
export {
  type CheckoutHead,
  findBranch,
  findFetchedBranch,
  findLocalBranch,
  findNewestBranch,
  isBranchName,
  LOCAL_REFS,
  listLocalAndFetched,
  listRefs,
  REMOTE_REFS,
  type Ref,
  type RefUpdate,
  readCheckoutHead,
  shortenRef,
  toBranchName,
  updateRefs,
} from "./refs.ts";
export {
  type BranchPush,
  chooseRemote,
  fetchBranches,
  pushBranches,
  RemoteRefs,
  type RemoteState,
  readRemoteUrl,
  SharedRef,
} from "./remotes.ts";
export { findMainCheckout, Repo } from "./repo.ts";
export { RepoCache } from "./repo-cache.ts";
export { filterIgnored, grepFiles, listCommits, listIgnored, toLiteralPathspec } from "./search.ts";
export { findSettingValue, type GitSetting, LIST_SETTINGS, parseSettings } from "./settings.ts";
export { listDirtyPaths, readWorktreeStatus } from "./status.ts";
export { listSubmodules, updateSubmodules } from "./submodules.ts";
export {
  digestTreeWithout,
  editTree,
  findFiles,
  isUnder,
  readEntries,
  readFilesMatching,
  type TreeEdits,
} from "./trees.ts";
export {
  addBranchWorktree,
  type CapturedFiles,
  captureFiles,
  findMovedHead,
  resetFiles,
  setHead,
  stageTree,
} from "./working-files.ts";
export {
  addWorktree,
  findGitFolders,
  isWorktreeIntact,
  listCheckedOutBranches,
  listLinkedGitDirs,
  listWorktrees,
  readGitFile,
  readGitLink,
  readWorktreeLink,
  relinkWorktree,
  removeWorktree,
  targetWorktree,
  type Worktree,
} from "./worktrees.ts";
