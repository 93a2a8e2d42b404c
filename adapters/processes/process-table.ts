/** A process that is neither gone nor a zombie. */
export interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  /** Its start time, which tells it from a later process with the same pid. */
  identity: string;
}

export interface ProcessTable {
  identityOf(pid: number): Promise<string | null>;
  /** `marked` says whether the process's environment holds `entry`, a `NAME=value`. */
  list(entry: string): Promise<(LiveProcess & { marked: boolean })[]>;
}
