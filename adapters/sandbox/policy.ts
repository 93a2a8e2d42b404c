// The seam between Wave and a sandbox. A backend gets a policy and a command, and knows nothing of rows.

/** All that a contained program may do. It goes to another process, so it is plain data. */
export interface Policy {
  /** Everything else is read-only. */
  write: string[];
  hide: string[];
  /** Read-only exceptions to `hide`. */
  read: string[];
  /** Each a name, `*.name` or `name:port`. */
  hosts: string[];
  /** The machine's own proxy, through which those hosts are reached. */
  proxy: { http?: string; https?: string; noProxy?: string };
  /** The whole environment, but for what the caller adds. */
  env: Record<string, string>;
  /** The names of the variables that were kept out. */
  withheld: string[];
  /** Copies of a login, each of which is kept level with the user's file while the program runs. */
  logins: { own: string; copy: string }[];
}

export interface Contained {
  command: string[];
  /** The `host:port` of each connection that was refused so far. */
  refused(): string[];
}
