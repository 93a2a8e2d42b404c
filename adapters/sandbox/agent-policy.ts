import { existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import type { CliId, ExecutorId } from '../../domain/descriptors/clis.js';
import { AGENT_CLIS } from '../../domain/descriptors/clis.js';
import type { CliDescriptor } from '../../domain/descriptors/descriptor.js';
import { clearWay, pathWithin, writeBelow } from '../system/below.js';
import { textOf } from '../system/files.js';
import { strippedEnvironment } from '../system/secrets.js';
import type { Policy } from './policy.js';
import { hostsIn } from './registries.js';
import { installationOf, proxyOf } from './worktree-policy.js';

// What an agent needs beyond a check: its program, its model, its login, and a home for its conversations.

/** The addresses under names such as ANTHROPIC_BASE_URL, base_url and baseURL. */
const baseUrls = (text: string): string[] =>
  hostsIn(text.match(/base_?url\\?["']?\s*[:=]\s*\\?["']?https?:\S+/gi)?.join('\n') ?? '');

/** The variables in which a provider's settings say that its key is. */
const keyNames = (text: string): string[] =>
  [...text.matchAll(/env_key\s*=\s*["'](\w+)|\{env:(\w+)\}/g)].map(([, a, b]) => a ?? b ?? '');

function programFiles([program = '', ...args]: string[], path: string): string[] {
  const found = program.includes('/') ? [program] : path.split(delimiter).map((folder) => join(folder, program));
  const named = args.flatMap((arg) => arg.match(/(?<![\w/:])\/[^\s'";]+/g) ?? []);
  const isFile = (file: string): boolean =>
    isAbsolute(file) && file.length < 1000 && statSync(file, { throwIfNoEntry: false })?.isFile() === true;
  return [...found.filter(isFile).slice(0, 1), ...named.filter(isFile)];
}

/** A program's folder, unless that would uncover something hidden. Then only the file itself. */
function reachable(file: string, { hide }: Policy): string[] {
  const isSecret = (folder: string): boolean =>
    hide.some((path) => path !== '/tmp' && pathWithin(path, folder) !== null);
  return [
    file,
    ...installationOf(file).filter(
      (folder) => folder !== '/tmp' && (!isSecret(folder) || folder.endsWith('/node_modules')),
    ),
  ];
}

/** Fills the agent's home anew with the user's settings, so that nothing that an earlier run wrote there is obeyed. */
function furnish(
  cli: CliDescriptor['sandbox'],
  env: NodeJS.ProcessEnv,
  home: string,
): Pick<Policy, 'read' | 'logins'> & { settings: string } {
  const { variable, usual, within = '', settings, login } = cli;
  const userHome = env.HOME ?? homedir();
  const base = env[variable] ?? join(userHome, usual);
  const [read, texts] = [[] as string[], [] as string[]];
  const link = (from: string, name: string): void => {
    clearWay(home, name);
    symlinkSync(from, join(home, name));
  };
  // Other programs keep their things under the same variable.
  for (const name of within && existsSync(base) ? readdirSync(base) : [])
    if (name !== within) link(join(base, name), name);
  for (const name of settings) {
    const from = [join(base, name), ...(name.startsWith('.') ? [join(userHome, name)] : [])].find((path) =>
      existsSync(path),
    );
    clearWay(home, name);
    if (from && statSync(from).isDirectory()) {
      link(from, name);
      read.push(from);
    } else if (from) {
      texts.push(textOf(from));
      writeBelow(home, name, textOf(from));
    }
  }
  const own = join(base, within, login);
  clearWay(home, join(within, login));
  return {
    read,
    settings: texts.join('\n'),
    logins: existsSync(own) ? [{ own, copy: join(home, within, login) }] : [],
  };
}

export interface AgentStart {
  executor: ExecutorId;
  command: string[];
  /** Wave's additions to the environment. */
  env: Record<string, string>;
  /** Its conversations outlast a run, and no other role may write there. */
  home: string;
  read: string[];
  write: string[];
}

/** The policy for one start of an agent, and the variables that must replace the caller's. */
export function agentPolicy(base: Policy, start: AgentStart): { policy: Policy; env: Record<string, string> } {
  const { executor, command, home } = start;
  const all = { ...strippedEnvironment(), ...start.env };
  const files = programFiles(command, all.PATH ?? '');
  const policy = {
    ...base,
    read: [...base.read, ...start.read, ...files.flatMap((file) => reachable(file, base))],
    write: [...base.write, ...start.write],
    proxy: proxyOf(all),
  };
  const cli: CliDescriptor | undefined = AGENT_CLIS[executor as CliId];
  if (!cli) return { policy, env: {} };

  const { variable, within = '', hosts, passed, configs = [] } = cli.sandbox;
  const { read, settings, logins } = furnish(cli.sandbox, all, home);
  const configHome = all.XDG_CONFIG_HOME ?? join(all.HOME ?? homedir(), '.config');
  const own = Object.entries(all).filter(
    ([name]) => cli.secrets.includes(name) || cli.environment?.test(name) || passed?.test(name),
  );
  const said = [
    settings,
    ...configs.map((name) => textOf(join(configHome, name))),
    ...command,
    ...own.map((entry) => entry.join('=')),
  ].join('\n');
  const keys = keyNames(said).map((name) => [name, all[name]]);
  const env = Object.fromEntries([...own, ...keys].filter(([, value]) => value !== undefined));
  return {
    policy: {
      ...policy,
      read: [...policy.read, ...read],
      // As a mount of its own, the login's folder cannot be swapped for a link.
      write: [...policy.write, home, ...(within ? [join(home, within)] : [])],
      hosts: [...new Set([...base.hosts, ...hosts, ...baseUrls(said)])],
      env: { ...base.env, ...env },
      withheld: base.withheld.filter((name) => !(name in env)),
      logins,
    },
    env: { [variable]: home },
  };
}
