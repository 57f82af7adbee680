export {
  listFilesUnder,
  listFolders,
  listNamesIn,
  listPathsIn,
  readFolderEntries,
  withPrivateFolder,
  withTempFolder,
} from "./folders.ts";
export {
  locateSlotNumbers,
  makeDefaultRepoHome,
  makeRepoHome,
  nameRepoHome,
  protectRepoHome,
  REPO_HOME_NAME,
  resolveLandfallHome,
  SOURCES_CACHE,
} from "./landfall-home.ts";
export { readJsonLines, readLines, readTail } from "./large-files.ts";
export { flushToDisk, makePrivateFolder, readNote, writeLongNote, writeNote } from "./notes.ts";
export { expandPath, isWithin, locateDocs, resolvePackageFile, resolveRealPath } from "./paths.ts";
export { findProgram, isExecutable } from "./programs.ts";
export { readTextFile } from "./text-files.ts";
