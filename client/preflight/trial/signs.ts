// The causes that no experiment can try, since it would have to open the sandbox or change the machine.

import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { git } from '../../../adapters/git/git.js';
import { outputTail } from '../../../adapters/processes/output.js';
import { blockedIn, type RunEnd, runFile } from '../../../adapters/processes/run-folder.js';
import type { Project } from '../../../adapters/project/project.js';
import { allOnPath } from '../../../adapters/system/path.js';
import { readRecord } from '../../../adapters/system/records.js';
import { pathWithin } from '../../../adapters/system/untrusted-files.js';
import type { ShellResult } from '../../../adapters/worktrees/make/shell.js';
import { describeDenials } from '../../../domain/config/sandbox/denials.js';
import { type Cause, causeOfDenial, causeOfTimeLimit } from '../../../domain/trial/causes.js';

export interface Failure extends ShellResult {
  command: string;
}

const NOT_FOUND =
  /(?<=(?:sh|: \d+|line \d+): )([\w.+-]+): (?:command )?not found$|spawn(?:Sync)? ([\w.+-]+) ENOENT|env: ['‘]?([\w.+-]+)['’]?: No such file|"([\w.+-]+)": executable file not found|^make.*: ([\w.+-]+): No such file/gm;
const NO_NETWORK =
  /EAI_AGAIN|ENETUNREACH|getaddrinfo ENOTFOUND|network is unreachable|failure in name resolution|could not (resolve|translate) host|UnknownHostException/i;

export const outputOf = ({ log }: Failure): Promise<string> => outputTail(log, 2 ** 16);
export const withoutDenials = ({ excerpt, log }: ShellResult): string =>
  excerpt.replace(describeDenials(blockedIn(log)), '').trimEnd();
export const refusedHosts = ({ log }: ShellResult): string[] =>
  blockedIn(log).flatMap(({ allow }) => /^"network": \["(?!localhost:)(.*)"/.exec(allow)?.[1] ?? []);
export const timedOut = ({ log }: Failure): boolean => readRecord<RunEnd>(runFile(log, 'status'))?.kind === 'timed-out';

function causeOfProgram({ root, config }: Project, name: string): Cause {
  const [path] = allOnPath(name).map((each) => realpathSync(each));
  if (!path || pathWithin(root, path) !== null || !config.sandbox.enabled)
    return { text: `There is no ${name} on PATH. Install it, or add the command that does to worktree.setup.` };
  return { text: `The sandbox hides the program ${path}.`, adds: [['sandbox', 'read', dirname(path)]] };
}

async function causesInHistory(root: string, output: string): Promise<Cause[]> {
  const isShallow = (await git(root, ['rev-parse', '--is-shallow-repository'])) === 'true';
  if (isShallow)
    return [{ text: "It reads git's history, and your clone is shallow. Run: git fetch --unshallow --tags" }];
  const lacksTags = /No names found|No tags can describe/.test(output);
  return lacksTags ? [{ text: "It reads git's tags, and your clone has none that fits. Run: git fetch --tags" }] : [];
}

/** What the failed run shows of the isolation. */
export async function signsOf(project: Project, failure: Failure, readsHistory: boolean): Promise<Cause[]> {
  const { root, config } = project;
  const output = await outputOf(failure);
  const denials = blockedIn(failure.log).map(causeOfDenial);
  const programs = [...output.matchAll(NOT_FOUND)].flatMap((match) => match.slice(1).find(Boolean) ?? []);
  const isCutOff = config.sandbox.enabled && denials.length === 0 && NO_NETWORK.test(output);
  const cutOff =
    'It calls another machine directly, and the only way out of the sandbox is the proxy in $HTTPS_PROXY. Have it use that, or forward a local port to that machine and list localhost:PORT in sandbox.network.';
  return [
    ...denials,
    ...programs.slice(-3).map((name) => causeOfProgram(project, name)),
    ...(isCutOff ? [{ text: cutOff }] : []),
    ...(readsHistory ? await causesInHistory(root, output) : []),
    ...(timedOut(failure) ? [causeOfTimeLimit(config.verify.minutes)] : []),
  ];
}
