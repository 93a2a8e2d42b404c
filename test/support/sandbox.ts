import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { execa } from 'execa';
import { inject, onTestFinished } from 'vitest';
import { checkoutName } from '../../adapters/system/checkout-identity.js';
import { builtFile, packageFile } from '../../worker/home/files.js';
import { livingHolder } from '../../worker/home/slot.js';
import { stopWorkers } from '../../worker/home/worker-slot.js';
import { connect } from '../../worker/server/target.js';
import { outputOf } from './apart.js';
import { THRIFTY_GO } from './go.js';
import { makeScratch, removeScratch } from './scratch.js';
import { plainTarget, sharedServer, temporalBinary } from './server.js';

export interface SandboxOptions {
  files?: Record<string, string>;
  /** Written as wave.config.json. Leave `project` out: the default keeps sandboxes apart on the shared server. */
  config?: object;
  env?: Record<string, string>;
  /** Let Wave start a server of its own, in place of the shared one. */
  embedded?: boolean;
}

export type Sandbox = Awaited<ReturnType<typeof createSandbox>>;

export { sharedServer };

const INHERITED = Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(PATH|LANG|TMPDIR)$/.test(name)));

const GIT_CONFIG = '[user]\n\tname = Test\n\temail = test@example.com\n[maintenance]\n\tauto = false\n';

/** Most tests share files with their agents, and `npm test` needs no bubblewrap. `sandbox: undefined` gives the default. */
export const UNCONTAINED = { sandbox: { enabled: false } };

let sharedClient: Promise<Client> | undefined;

/** A client of the shared server. It needs no closing. */
export function temporalClient() {
  sharedClient ??= sharedServer().then(({ address }) => connect(plainTarget(address)));
  return sharedClient;
}

/** The condition's first truthy value. The more an answer costs, the less often it asks, so that the wave has the machine. */
export async function until<T>(condition: () => T | Promise<T>, seconds = 120) {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const asked = performance.now();
    const answer = await condition();
    if (answer) return answer;
    if (asked > deadline) throw new Error(`It did not hold within ${seconds} s: ${condition}`);
    await sleep(Math.min(50 + 8 * (performance.now() - asked), 4000));
  }
}

/** Commands that run to their end, given the way to start one. */
export function commandsOf(start: (args: string[]) => Promise<{ exitCode?: number; stdout: string; stderr: string }>) {
  const wave = async (...args: string[]) => {
    const { exitCode, stdout, stderr } = await start(args);
    return { exitCode, stdout, stderr };
  };
  const json = async (...args: string[]) => {
    const { exitCode, stdout, stderr } = await wave(...args, '--json');
    if (!stdout) throw new Error(`wave ${args.join(' ')} printed no JSON and exited ${exitCode}:\n${stderr}`);
    return { exitCode, value: JSON.parse(stdout), stderr };
  };
  return { wave, json };
}

/** A real repository with a home of its own. Made in a test, it goes with the test; in `beforeAll`, call `dispose`. */
export async function createSandbox(options: SandboxOptions = {}) {
  const scratch = makeScratch(inject('scratch'));
  const dispose = async () => removeScratch(scratch);
  try {
    onTestFinished(dispose);
  } catch {
    // No test is running.
  }

  const root = join(scratch, 'repo');
  /** WAVE_HOME. The user's home is `env.HOME`. */
  const home = join(scratch, 'state');
  const env: Record<string, string> = {
    ...INHERITED,
    HOME: join(scratch, 'user'),
    WAVE_HOME: home,
    WAVE_TEMPORAL_BIN: await temporalBinary(),
    GIT_CONFIG_NOSYSTEM: '1',
    ...(options.embedded ? THRIFTY_GO : { TEMPORAL_ADDRESS: (await sharedServer()).address }),
    ...options.env,
  };

  const write = async (path: string, text: string) => {
    await mkdir(dirname(resolve(root, path)), { recursive: true });
    await writeFile(resolve(root, path), text);
  };
  const git = (...args: string[]) => outputOf('git', args, { cwd: root, env });
  const commit = async (message = 'Change files') => {
    await git('add', '--all');
    await git('commit', '--quiet', '--allow-empty', '--message', message);
    return git('rev-parse', 'HEAD');
  };
  let cli = builtFile('client/cli/main.js');
  /** The built CLI as a running process. A variable set to undefined is left out. */
  const spawn = (args: string[], extra: { env?: Record<string, string | undefined>; cwd?: string } = {}) =>
    execa(process.execPath, [cli, ...args], {
      cwd: extra.cwd ?? root,
      env: { ...env, ...extra.env },
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
    });
  const checkoutHome = join(home, 'checkouts', checkoutName(root));

  await mkdir(root);
  await write(join(scratch, 'user', '.gitconfig'), GIT_CONFIG);
  await git('init', '--quiet', '--initial-branch=trunk');
  for (const [path, text] of Object.entries(options.files ?? {})) await write(path, text);
  if (options.config)
    await write('wave.config.json', `${JSON.stringify({ ...UNCONTAINED, ...options.config }, null, 2)}\n`);
  await commit('Add the project');

  return {
    root,
    home,
    checkoutHome,
    /** The default project name, which starts every workflow id. */
    project: checkoutName(root),
    /** Commands read it when they start, so a test may change it. */
    env,
    write,
    read: (path: string) => readFile(resolve(root, path), 'utf8'),
    git,
    commit,
    /** Commands run the package in that folder from now on, or this build again. */
    install(folder = packageFile('.')) {
      cli = join(folder, 'dist/client/cli/main.js');
    },
    spawn,
    ...commandsOf(spawn),
    workerPid: async () => (await livingHolder(join(checkoutHome, 'worker')))?.pid ?? null,
    /** Leaves the checkout with no Temporal worker. One that is killed comes back by itself. */
    stopWorker: () => stopWorkers([join(checkoutHome, 'worker')]),
    dispose,
  };
}
