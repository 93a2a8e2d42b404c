// The sandbox confines a program to a policy: which paths it may write and read, which hosts it may reach, and which
// variables it gets. runtime.ts applies a policy with bubblewrap or Seatbelt, and knows nothing of rows. hidden.ts and
// installations.ts find what a policy must hide and show. login-copy.ts and credential-command.ts hand an agent its
// credentials from outside.

/** All that a contained program may do. A policy goes to another process, so it is plain data. */
export interface Policy {
  /** The writable folders. Nothing that is written elsewhere lasts. */
  write: string[];
  hide: string[];
  /** Read-only exceptions to `hide`. */
  read: string[];
  /** The reachable hosts, each as a name, `*.name` or `name:port`. */
  hosts: string[];
  /** The machine's own proxy, through which those hosts are reached. */
  proxy: { http?: string; https?: string; noProxy?: string };
  /** The whole environment, but for what the caller adds. */
  env: Record<string, string>;
  /** Lines of bash that run in the sandbox before the program, when the proxy's address and login are known. */
  prelude?: string[];
  /** The names of the variables that were kept out. */
  withheld: string[];
  /** For git that has no hook or filter to run. It gets no proxy. */
  isGitAlone?: boolean;
  /** Only an agent has these three. `needless` are the `host:port`s that it tries, and does as well without. */
  needless?: string[];
  login?: Login;
  helpers?: CredentialCommand[];
}

/** The user's login, of which the agent gets a copy that is kept in step with it. */
export interface Login {
  file: string;
  /** On macOS, the keychain item that holds the login in place of the file. */
  keychain?: { service: string; account: string };
  /** The login's keys that the agent needs. */
  keys: string[];
  copy: string;
}

/** A shell command of the user's that prints a credential. The command needs their home, so it runs outside. */
export interface CredentialCommand {
  title: string;
  command: string;
  env: NodeJS.ProcessEnv;
  /** Where the agent reads what the command printed. */
  file: string;
}

export interface Contained {
  command: string[];
  /** What the command needs beside the policy's variables. The proxy's login is among them, where `ps` cannot see it. */
  env: NodeJS.ProcessEnv;
  /** The `host:port` of each connection that was refused so far. */
  refused(): string[];
}

const LOOPBACK = /^(?:localhost|127\.0\.0\.1):(\d+)$/;

/** The ports of this machine that a policy's hosts allow. */
export const loopbackPorts = (hosts: string[]): string[] => [
  ...new Set(hosts.flatMap((host) => LOOPBACK.exec(host)?.[1] ?? [])),
];

/** The hosts, with each of those ports at both of its addresses. */
export const allowedHosts = (hosts: string[]): string[] => [
  ...hosts,
  ...loopbackPorts(hosts).flatMap((port) => [`127.0.0.1:${port}`, `[::1]:${port}`]),
];
