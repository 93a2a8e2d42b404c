// The seam between Wave and a sandbox. A backend gets a policy and a command, and knows nothing of rows.

/** All that a contained program may do. It goes to another process, so it is plain data. */
export interface Policy {
  /** Nothing that is written elsewhere lasts. */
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
  /** For an agent. */
  login?: Login;
  helpers?: CredentialCommand[];
}

/** The user's login, of which the agent gets a copy that is kept level with it. */
export interface Login {
  file: string;
  /** On macOS, the item that holds it in place of the file. */
  keychain?: { service: string; account: string };
  /** Its keys that the agent needs. */
  keys: string[];
  copy: string;
}

/** A shell command of the user's that prints a credential. It needs their home, so it runs outside. */
export interface CredentialCommand {
  title: string;
  command: string;
  env: NodeJS.ProcessEnv;
  /** Where the agent reads what it printed. */
  file: string;
}

export interface Contained {
  command: string[];
  /** The `host:port` of each connection that was refused so far. */
  refused(): string[];
}
