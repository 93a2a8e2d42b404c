// Runs a program durably: at most once, and in a process that outlives the Temporal worker. A run is a folder. The
// runner asks a detached wrapper (adapters/wrapper.ts) to claim the folder, start the program, log its output and
// record its end there. The runner itself only watches the folder, so after a crash the next call finds the run still
// going, or finished. With a policy, the wrapper starts the program in the sandbox (sandbox/).

import { existsSync, type FSWatcher, watch as watchFolder } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { WaveError } from '../../domain/base/errors.js';
import { mask } from '../../domain/base/redaction.js';
import { requireDiskSpace } from '../system/disk.js';
import { waveHome } from '../system/home.js';
import { readRecord, writeOnce } from '../system/records.js';
import { knownSecrets, loadSecrets, strippedEnvironment } from '../system/secrets/secrets.js';
import { closeAbandoned } from './end-runs.js';
import { helperProcesses } from './helper-process.js';
import { isAlive, type KnownProcess } from './processes.js';
import type { WrapperRequest } from './program.js';
import { RUN_FILES, type RunEnd, runFile } from './run-folder.js';
import { askSandboxWrapper } from './sandbox-wrapper.js';

/** A program to run. `env` adds to the sandbox's environment or, with no sandbox, to Wave's stripped one. */
export interface RunSpec extends Omit<WrapperRequest, 'secrets' | 'tethered'> {
  /** Runs for one checkout that start within seconds of each other share a wrapper. */
  checkout?: string;
}

export interface Watch {
  /** Called twice a second while a program runs. */
  tick?(): void;
  /** Stops the watching, not the run. */
  signal: AbortSignal;
  /** Nobody will come back for the run, so it ends with this process, however that ends. */
  tethered?: boolean;
}

const TICK_MS = 500;
const MOST_LAUNCHES = 3;

const askWrapper = helperProcesses<WrapperRequest, boolean>('#run-wrapper');

/** Runs a program at most once per folder, in a process that outlives this one. A later call attaches to it. */
export async function runDurably(spec: RunSpec, watch: Watch): Promise<RunEnd> {
  const dir = resolve(spec.dir);
  watch.signal.throwIfAborted();
  await Promise.all([loadSecrets(), mkdir(dir, { recursive: true, mode: 0o700 })]);
  return follow({ ...spec, dir }, watch);
}

async function follow(spec: RunSpec, { signal, tethered, tick }: Watch): Promise<RunEnd> {
  const { dir } = spec;
  let ring = (): void => {};
  const wake = (): void => ring();
  const poll = setInterval(() => {
    tick?.();
    wake();
  }, TICK_MS);
  const watcher = watchStatus(dir, wake);
  signal.addEventListener('abort', wake);
  let claimed = false;
  let launching = false;
  let launches = 0;
  try {
    for (;;) {
      // The promise is made before the folder is read, so that a change meanwhile is not missed.
      const news = new Promise<void>((heard) => {
        ring = heard;
      });
      signal.throwIfAborted();
      const status = readRecord<RunEnd>(runFile(dir, 'status'));
      if (status) return status;

      claimed ||= existsSync(runFile(dir, 'wrapper'));
      if (claimed) {
        const wrapper = readRecord<KnownProcess>(runFile(dir, 'wrapper'));
        if (!wrapper || !(await isAlive(wrapper))) return await closeAbandoned(dir);
      } else if (!launching) {
        // On a full disk the run would fail, or lose its output, and be paid for twice.
        requireDiskSpace([waveHome(), dir, spec.checkout ?? spec.cwd]);
        if (++launches > MOST_LAUNCHES) throw new WaveError(`Node could not start the run in ${dir}.`);
        launching = true;
        void launch(spec, tethered).then(() => {
          launching = false;
          wake();
        });
      }
      await news;
    }
  } finally {
    clearInterval(poll);
    watcher?.close();
    signal.removeEventListener('abort', wake);
  }
}

/** Any number of wrappers may be given one folder: only the first to claim it starts the program. */
function launch(spec: RunSpec, tethered: boolean | undefined): Promise<unknown> {
  const { dir, command, cwd, sandbox } = spec;
  const secrets = knownSecrets(spec.env);
  // OpenCode and shells believe an inherited PWD over the real folder.
  const request: WrapperRequest = {
    ...spec,
    env: { ...(sandbox?.env ?? strippedEnvironment()), PWD: cwd, ...spec.env, WAVE_RUN: dir },
    secrets,
    tethered,
  };
  writeOnce(runFile(dir, 'spec'), mask(JSON.stringify({ command, cwd }), secrets));
  return sandbox
    ? askSandboxWrapper({ ...request, sandbox }, spec.checkout ?? cwd)
    : askWrapper(spec.checkout ?? dir, request);
}

function watchStatus(dir: string, wake: () => void): FSWatcher | null {
  try {
    return watchFolder(dir, (_, name) => name === RUN_FILES.status && wake()).on('error', wake);
  } catch {
    // The system has run out of watches. The poll still sees the end.
    return null;
  }
}
