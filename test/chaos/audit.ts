import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { ARCHIVE } from '../../domain/documents/paths.js';
import { readArchive } from '../../history/archive.js';
import { namesIn } from '../../worker/files.js';
import { livingHolder } from '../../worker/slot.js';
import { isWatchdog, pidsIn } from '../support/scratch.js';
import type { Arena } from './arena.js';
import { forgeOutcome } from './forge.js';

const lines = (text: string) => text.split('\n').filter(Boolean);

/** Everything about a closed wave that a crash must not change. Rows may land in another order. */
export async function outcomeOf(arena: Arena) {
  const spine = await readArchive(arena.root, 'w');
  const { github, atHost } = arena;
  return {
    status: spine?.view.status,
    notices: spine?.view.notices,
    rows: spine?.rows.map(({ view }) => ({
      state: view.state,
      iteration: view.iteration,
      runs: view.runs.map(({ key, end, usage }) => `${key} ${end} $${usage?.costUsd}`),
      decisions: view.rulings.map(({ action, stop }) => `${action} ${stop?.reason}`),
      disclosures: view.disclosures,
      notices: view.notices,
      saved: view.saved,
    })),
    agentRuns: [...new Set(arena.ledger('agents').map(({ run }) => run))].sort(),
    commits: lines((await atHost('log', '--format=%s', 'trunk')).replace(/#\d+/g, '#N')).sort(),
    files: lines(await atHost('ls-tree', '-r', '--name-only', 'trunk')),
    plan: (await arena.read('PLAN.md')).replace(/\b[\da-f]{7,40}\b/g, 'COMMIT').replace(/\d{4}-\d\d-\d\d/g, 'DATE'),
    prFiles: (await namesIn(join(arena.root, ARCHIVE, 'w', 'prs'))).sort(),
    forge: github && (await forgeOutcome(github, arena.issues)),
    uncommitted: lines(await arena.git('status', '--porcelain')),
    refs: lines(await arena.git('for-each-ref', '--format=%(refname)')),
    refsAtHost: lines(await atHost('for-each-ref', '--format=%(refname)')),
    checkoutIsCurrent: (await atHost('rev-parse', 'trunk')) === (await arena.git('rev-parse', 'trunk')),
  };
}

/** An agent may start again only after a life that the harness cut short. */
function agentsRunAgain(arena: Arena) {
  const ledger = arena.ledger('agents');
  const killed = arena.kills.flatMap(({ pids }) => pids);
  const lives = ledger.filter(({ event }) => event === 'started');
  return lives.filter(({ run, pid, wrapper }, index) => {
    const finished = ledger.some((other) => other.event === 'finished' && other.pid === pid);
    const cutShort = !finished && (killed.includes(pid) || killed.includes(wrapper));
    return !cutShort && lives.slice(index + 1).some((later) => later.run === run);
  });
}

async function lostEdits(arena: Arena) {
  const lost: string[] = [];
  for (const { file, line } of arena.ledger('agents').filter(({ event }) => event === 'edited')) {
    if (!lines(await arena.atHost('show', `trunk:${file}`)).includes(line)) lost.push(line);
  }
  return lost;
}

async function orphans(arena: Arena) {
  const service = [await arena.workerPid(), (await livingHolder(join(arena.home, 'server')))?.pid];
  return pidsIn(arena.scratch).filter((pid) => !service.includes(pid) && !isWatchdog(pid));
}

async function leaks(arena: Arena) {
  const below = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return [
    ...lines(await arena.git('worktree', 'list')).slice(1),
    ...below(arena.checkoutHome).filter((path) => /\/(worktree|probe|merge)$/.test(path)),
    ...below(join(arena.root, '.git')).filter((path) => /^worktrees\/[^/]+$|\.lock$/.test(path)),
    ...(await namesIn(join(arena.home, 'ports'))).map((port) => `port ${port}`),
  ];
}

export async function expectNothingLost(arena: Arena) {
  expect({ runAgain: agentsRunAgain(arena), lost: await lostEdits(arena), leaked: await leaks(arena) }).toEqual({
    runAgain: [],
    lost: [],
    leaked: [],
  });
  await vi.waitFor(async () => expect(await orphans(arena)).toEqual([]), 20_000);
}
