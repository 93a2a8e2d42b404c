import { messageOf } from '../../domain/base/errors.js';
import { writeOnce } from '../system/records.js';
import { outputTail } from './output.js';
import type { WrapperRequest } from './program.js';
import { type RunEnd, runFile } from './run-folder.js';
import { serveCredential } from './sandbox/credential-command.js';
import { blockedBy, cannotStart } from './sandbox/failures.js';
import type { Contained, Policy } from './sandbox/policy.js';

// What a wrapper does before and after a run in the sandbox.

/** The sandbox of one run, with the credentials that were lent to it. */
export interface Guard extends Pick<Contained, 'command' | 'env'> {
  /** The tokens that the program has been lent so far, or has renewed, which its output must not show. */
  tokens(): string[];
  /** Records what was blocked, and says how the program itself ended. */
  close(end: RunEnd): Promise<RunEnd>;
}

let isLoaded = false;

/** Whether this process has loaded the sandbox, whose proxy would keep it alive for ever. */
export const hasSandbox = (): boolean => isLoaded;

export async function contained(policy: Policy, command: string[], cwd: string): Promise<Contained> {
  isLoaded = true;
  return (await import('./sandbox/runtime.js')).contain(policy, command, cwd);
}

const KILLED = 128 + 9;
const REFUSED_LOGIN = /\b401\b|be refreshed|refresh failed|failed to authenticate|not logged in/i;

export async function guard({ dir, command, cwd }: WrapperRequest, policy: Policy): Promise<Guard> {
  const { refused, ...launch } = await contained(policy, command, cwd).catch((error) => {
    throw new Error(cannotStart(messageOf(error)));
  });
  const helpers = await Promise.all((policy.helpers ?? []).map(serveCredential));
  const loginCopy = policy.login && new (await import('./sandbox/login-copy.js')).LoginCopy(policy.login);
  await loginCopy?.begin();
  const lent = [...helpers, ...(loginCopy ? [loginCopy] : [])];

  async function judge(end: RunEnd): Promise<RunEnd> {
    const output = await outputTail(dir, 2 ** 18);
    const hosts = refused().filter((host) => !policy.needless?.includes(host));
    const blocked = blockedBy(policy, hosts, output);
    if (blocked.length) writeOnce(runFile(dir, 'blocked'), JSON.stringify(blocked));
    if (end.kind === 'exited' && end.exitCode === 1 && output.startsWith('bwrap: '))
      return { kind: 'unstartable', cause: cannotStart(output.slice(0, 500)) };
    if (end.kind === 'exited' && end.exitCode === KILLED) return { kind: 'died' };
    // Wave itself ends an agent that keeps retrying a refused login.
    const failed = end.kind === 'exited' ? end.exitCode !== 0 : end.kind === 'ended';
    const wasRefused = failed && REFUSED_LOGIN.test(output.slice(-3000));
    // A run that counts as died is started again, with the new token and in the same conversation.
    return wasRefused && (await loginCopy?.wasOvertaken()) ? { kind: 'died' } : end;
  }
  return {
    ...launch,
    tokens: () => lent.flatMap(({ tokens }) => [...tokens]),
    close: (end) =>
      judge(end).finally(() => {
        for (const each of lent) each.end();
      }),
  };
}
