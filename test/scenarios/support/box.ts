// The boxes of test/support/, with the CLI and the Temporal worker in the test's own process.
// A process has one folder and one environment, so one such box is in use at a time.

import { onTestFinished } from 'vitest';
import * as forges from '../../support/hosted/forge-box.js';
import * as sandboxes from '../../support/sandbox.js';
import * as waves from '../../support/waves.js';
import { runCommand } from './terminal.js';
import { serve } from './worker.js';

const OWN = { cwd: process.cwd(), env: { ...process.env } };

function become({ cwd, env }) {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

interface Options extends sandboxes.SandboxOptions {
  /** Commands start a Temporal worker in a process of its own, which a test can kill. `embedded` implies it. */
  apart?: boolean;
  /** Given the real activities, it returns those that the Temporal worker runs. */
  wrap?: (activities: object) => object;
}

export async function createSandbox(options: Options = {}) {
  const box = await sandboxes.createSandbox(options);
  const enter = ({ cwd = box.root, env = {} } = {}) => become({ cwd, env: { ...box.env, ...env } });
  enter();
  let worker = options.apart || options.embedded ? null : await serve(box.root, box.project, options.wrap);

  async function stopWorker() {
    const stopping = worker?.stop();
    worker = null;
    await stopping;
  }
  async function dispose() {
    await stopWorker();
    become(OWN);
    await box.dispose();
  }
  try {
    onTestFinished(dispose);
  } catch {
    // No test is running.
  }

  function refuseIfServing(what: string) {
    if (worker) throw new Error(`${what} needs a box with \`apart\`: this one's Temporal worker is the test itself.`);
  }
  let isThisBuild = true;
  async function run(words: string[], { cwd, env, impatient } = {}) {
    if (!isThisBuild) return box.spawn(words, { cwd, env });
    if (words[0] === 'down') refuseIfServing('`wave down`');
    enter({ cwd, env });
    await worker?.keepCurrent();
    return runCommand(words, impatient);
  }
  return {
    ...box,
    ...sandboxes.commandsOf(run),
    run,
    dispose,
    /** Another build's commands run in processes of their own. */
    install(folder?: string) {
      refuseIfServing('Another build');
      box.install(folder);
      isThisBuild = !folder;
    },
    async workerPid() {
      refuseIfServing('A pid');
      return box.workerPid();
    },
    stopWorker: () => (worker ? stopWorker() : box.stopWorker()),
    /** The next Temporal worker knows only what history and the disk hold. Agents go on meanwhile. */
    async restartWorker() {
      await stopWorker();
      worker = await serve(box.root, box.project, options.wrap);
    },
  };
}

export const createWaveBox = (rows: Record<string, waves.ScriptedRow>, options?: Options) =>
  waves.createWaveBox(rows, options, createSandbox);

export const createForgeBox: typeof forges.createForgeBox = (forge, rows, config, options) =>
  forges.createForgeBox(forge, rows, config, options, createSandbox);
