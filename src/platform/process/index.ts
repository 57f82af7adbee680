export { buildChildEnvironment, buildGitEnvironment } from "./child-environment.ts";
export { setAwakeTimeout } from "./clock.ts";
export {
  type Command,
  type Exit,
  exitedCleanly,
  type Idleness,
  type Machine,
  PROBE_TIMEOUT_MS,
  probeProgram,
  type RunCommand,
} from "./command.ts";
export { HEARTBEAT_TIMEOUT_MS, startHeartbeat } from "./heartbeat.ts";
export { spawnToFiles, startDetached } from "./launch.ts";
export {
  acquireLock,
  findAbandonedClaim,
  findLockHolder,
  isHeldForOtherPurpose,
  type Lock,
  PlanNameTakenError,
  stopLockHolder,
  waitUntilHoldingLock,
} from "./lock/lock.ts";
export { acquirePermit } from "./lock/semaphore.ts";
export { hasProcessEnded, markThisProcess } from "./marks.ts";
export { MAX_OUTPUT_BYTES, OutputReader, trimOutput } from "./output/limit.ts";
export { startSupervisor } from "./supervisor.ts";
export { identifyThisProcess } from "./table/processes.ts";
export { describeRunTree, endProcessTree } from "./tree.ts";
