import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject, vi } from 'vitest';
import { worktreePolicy } from '../../../adapters/worktrees/make/worktree-policy.js';
import { Config } from '../../../domain/config/config.js';
import { makeScratch } from '../../support/scratch.js';

export const watch = { signal: new AbortController().signal };

export const RESULTS = {
  worker: { outcome: 'done', summary: 'Added it.', judgmentCalls: [], reviewerFocusItems: [], questions: [] },
  reviewer: {
    verdict: 'approve',
    summary: 'It works.',
    criteria: [{ number: 1, met: 'met', evidence: 'Ran it.' }],
    findings: [],
    reviewerFocusItems: [],
    questions: [],
  },
};

/** Leaves this process no variable that could lead an agent to a real key. */
export function clearEnvironment() {
  for (const name of Object.keys(process.env)) {
    if (!/^(PATH|LANG|TMPDIR|VITEST.*)$/.test(name)) vi.stubEnv(name, undefined);
  }
}

/** A request for an agent in a linked worktree of a fresh repository. */
export function makeRequest(executor: string, config: object, overrides: object = {}) {
  const scratch = makeScratch(inject('scratch'));
  const [cwd, extra] = [join(scratch, 'worktree'), join(scratch, 'extra')];
  const git = (...args) => execFileSync('git', args, { cwd: scratch, env: { PATH: process.env.PATH } });
  git('init', '-q', '-b', 'trunk', 'repo');
  git('-C', 'repo', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--allow-empty', '-qm', 'A');
  git('-C', 'repo', 'worktree', 'add', '-q', cwd);
  mkdirSync(extra);
  return {
    dir: join(scratch, 'run'),
    role: 'worker',
    choice: { executor, model: null },
    config: Config.parse({ sandbox: { enabled: false }, ...config }),
    cwd,
    brief: 'Add hello.txt.',
    task: {
      id: 'W1',
      title: 'Greet',
      body: 'Add hello.txt.',
      files: ['hello.txt'],
      criteria: ['It greets'],
      anchor: 'trunk',
      findings: [],
      answers: [],
    },
    env: { WAVE_ROW: 'W1', WAVE_SCRATCH: extra },
    extraDirs: [extra],
    ...overrides,
  };
}

/** Puts such a request in the sandbox. Its agent's own home lies in `home`. */
export async function contain(request, home: string) {
  const root = join(request.cwd, '..', 'repo');
  const place = { root, home: root, dir: join(request.cwd, '..'), scratch: request.extraDirs[0] };
  const policy = await worktreePolicy({ place, config: request.config }, { dir: request.cwd });
  Object.assign(request, { root, sandbox: { policy, home: join(mkdtempSync(join(home, 'row-')), 'agents') } });
}

/** The text of every file in or below a folder. A draft may go between the listing and the reading. */
export function everythingIn(dir: string) {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => {
      try {
        return readFileSync(join(entry.parentPath, entry.name), 'utf8');
      } catch (error) {
        if (error.code === 'ENOENT') return '';
        throw error;
      }
    })
    .join('\n');
}

export function pidOf(dir: string, who: 'wrapper' | 'program'): number {
  return JSON.parse(readFileSync(join(dir, `${who}.json`), 'utf8')).pid;
}

/** A file's text, once it has some. */
export function written(path: string) {
  const read = () => readFileSync(path, { encoding: 'utf8', flag: 'a+' });
  return vi.waitUntil(read, { timeout: 60_000, interval: 20 });
}
