import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { secretsOfFile, secretsOfSetting } from '../../domain/base/secrets/values.js';
import type { Config } from '../../domain/config/config.js';
import { WHOLE_HOME } from '../../domain/config/descriptors/acp.js';
import { descriptorOf, isCli } from '../../domain/config/descriptors/clis.js';
import { hostsIn } from '../../domain/config/sandbox/hosts.js';
import { credentialsIn, installationOf } from '../processes/sandbox/installations.js';
import type { Policy } from '../processes/sandbox/policy.js';
import { isFolder, textOf } from '../system/files.js';
import { cliHome } from '../system/home.js';
import { allOnPath, pathFolders } from '../system/path.js';
import { rememberLent } from '../system/secrets/login-secrets.js';
import { strippedEnvironment } from '../system/secrets/secrets.js';
import { clearWay, isInAny, pathWithin, writeBelow } from '../system/untrusted-files.js';
import { proxyOf } from '../worktrees/make/worktree-policy.js';
import { executorNamed } from './executors/index.js';
import type { SandboxHome } from './executors/sandbox-home.js';

// An agent's sandbox is that of its worktree, widened by four things: the agent's program, its model's hosts, a copy of
// its login, and a home for its conversations. The executor says what that home holds.

/** The addresses under names such as ANTHROPIC_BASE_URL, base_url and baseURL. */
const baseUrls = (text: string): string[] =>
  hostsIn(text.match(/base_?url\\?["']?\s*[:=]\s*\\?["']?https?:\S+/gi)?.join('\n') ?? '');

const isFile = (path: string): boolean =>
  isAbsolute(path) && path.length < 1000 && statSync(path, { throwIfNoEntry: false })?.isFile() === true;

/** The program with its installation, and the files that its arguments name. A script's folder is included. */
function programFiles(
  [program = '', ...args]: string[],
  path: string,
  { hide }: Policy,
  hasScripts: boolean,
): string[] {
  const found = allOnPath(program, pathFolders(path));
  const named = args.flatMap((arg) => [arg, ...(arg.match(/(?<![\w/:])\/[^\s'";]+/g) ?? [])]).filter(isFile);
  const run = [...found.filter(isFile).slice(0, 1), ...(hasScripts ? named : [])];
  const uncovers = (folder: string): boolean => hide.some((hidden) => pathWithin(folder, hidden) !== null);
  return [...named, ...run.flatMap(installationOf).filter((folder) => !uncovers(folder))];
}

/** The links in a folder. Skills are often installed as links. */
const linksIn = (folder: string): string[] =>
  isFolder(folder)
    ? readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
        entry.isSymbolicLink() ? join(folder, entry.name) : [],
      )
    : [];

/** Fills the agent's home anew, so that nothing that an earlier run wrote there is obeyed. */
function fill(home: string, { files, links, login }: SandboxHome): void {
  for (const [name, text] of Object.entries(files)) writeBelow(home, name, text);
  for (const [name, from] of Object.entries(links)) {
    clearWay(home, name);
    if (existsSync(from)) symlinkSync(from, join(home, name));
  }
  const folder = login ? dirname(login.copy) : home;
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) rmSync(folder, { force: true });
  mkdirSync(folder, { recursive: true });
}

/** The keys in an agent's settings, in the files that those name, and in its variables, which may hold headers. */
function secretsGiven({ files, read, env }: SandboxHome): string[] {
  const variables = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const texts = [...Object.entries(files), ...read.map((path) => [path, textOf(path)]), ...variables];
  const secrets = [
    ...texts.flatMap(([name = '', text = '']) => (name in env && !/[\s{]/.test(text) ? [] : secretsOfFile(name, text))),
    ...variables.flatMap(([name, value]) => secretsOfSetting(name, value, false)),
  ];
  // References to a secret are left out, such as OpenCode's {env:NAME} and Claude Code's `cat FILE`.
  return secrets.flatMap(({ value }) => value.split('\n')).filter((line) => !/^\{|^cat /.test(line));
}

export interface SandboxedStart {
  executor: string;
  config: Config;
  command: string[];
  /** Wave's additions to the environment. */
  env: Record<string, string>;
  /** The agent's home. Conversations there outlast a run, and no other role may write to it. */
  home: string;
  read: string[];
  write: string[];
}

/** The policy for one start of an agent, and the variables that must replace the caller's. */
export function agentPolicy(base: Policy, start: SandboxedStart): { policy: Policy; env: Record<string, string> } {
  const { executor, config, command, home } = start;
  const all = { ...strippedEnvironment(), ...start.env };
  const program = programFiles(command, all.PATH ?? '', base, !isCli(executor));
  const policy = {
    ...base,
    read: [...base.read, ...start.read, ...program],
    write: [...base.write, ...start.write],
    hide: [...base.hide, ...credentialsIn(program).filter((path) => !isInAny(base.read, path))],
    proxy: proxyOf(all),
  };
  const { home: homeOf } = executorNamed(executor);
  if (!homeOf) return { policy, env: {} };

  const sandbox = descriptorOf(executor)?.sandbox ?? WHOLE_HOME;
  const own = cliHome({ sandbox }, all);
  const userHome = all.HOME ?? homedir();
  const contents = homeOf({ env: all, command, config, userHome, own, home, shown: base.read });
  const { files, links, read, hosts, needless, login, helpers } = contents;
  fill(home, contents);
  // Claude Code would otherwise use /tmp, which macOS cannot give it.
  const env = { ...contents.env, CLAUDE_CODE_TMPDIR: base.env.TMPDIR, [sandbox.variable]: home } as Record<
    string,
    string
  >;
  rememberLent(secretsGiven(contents));
  const said = [...Object.values(files), ...command, ...Object.entries(env).map((entry) => entry.join('='))];
  // A link to another program's folder must show no more of that folder than a check sees.
  const linked = Object.values(links).filter((path) => !base.read.some((inner) => pathWithin(path, inner)));
  return {
    policy: {
      ...policy,
      read: [...policy.read, ...[...linked, ...linked.flatMap(linksIn), ...read].filter((path) => existsSync(path))],
      // As a mount of its own, the login's folder cannot be swapped for a link.
      write: [...new Set([...policy.write, home, login ? dirname(login.copy) : home])],
      hosts: [...new Set([...base.hosts, ...hosts, ...baseUrls(said.join('\n'))])],
      env: { ...base.env, ...env },
      withheld: base.withheld.filter((name) => !(name in env)),
      needless,
      login,
      helpers,
    },
    env,
  };
}
