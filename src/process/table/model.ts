/** Names one process. A pid alone does not: the system hands it out again. */
export interface Identity {
  pid: number;
  /** In the system's own unit, comparable until the next boot. */
  started: number;
}

export interface ProcessEntry extends Identity {
  parent: number;
  group: number;
  session: number;
  /** It has ended, and only waits for its parent to notice. */
  zombie: boolean;
  argv(): string[];
  /** As NAME=value. Empty where the system does not show it. */
  environment(): string[];
}

export interface ProcessTable {
  list(): ProcessEntry[];
  find(pid: number): ProcessEntry | undefined;
  /** Differs after a reboot. */
  bootId(): string;
}
