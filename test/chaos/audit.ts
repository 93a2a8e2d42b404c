import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, vi } from 'vitest';
import { loadJson, namesIn } from '../../adapters/system/files.js';
import { slotFile } from '../../adapters/worktrees/make/slots.js';
import { loadRecord } from '../../adapters/worktrees/place/record.js';
import { ARCHIVE } from '../../domain/views/documents/paths.js';
import { readArchive } from '../../history/archive/archive.js';
import { livingHolder } from '../../worker/home/slot.js';
import { isWatchdog, pidsIn } from '../support/scratch.js';
import type { Arena } from './arena.js';
import { forgeOutcome } from './forge.js';

const lines = (text: string) => text.split('\n').filter(Boolean);
const livesOf = (arena: Arena) => arena.ledger('agents').filter(({ event }) => event === 'started');

/** How a batch's rows share record commits depends on timing, so each is listed once for every row that it marks. */
async function subjectsOf({ atHost }: Arena) {
  const subjects: string[] = [];
  for (const line of lines(await atHost('log', '--format=%H %s', 'trunk'))) {
    const [commit, subject] = [line.slice(0, 40), line.slice(41)];
    const named = /^Mark (.*) done$/.exec(subject)?.[1].match(/\b[A-Z]\d*\b/g);
    const marked = named && (await atHost('show', '--format=', commit)).match(/(?<=^\+\| )\w+(?= .*\| DONE)/gm);
    if (named) subjects.push(...[...new Set([...named, ...(marked ?? [])])].map((row) => `Mark ${row} done`));
    else subjects.push(subject.replace(/#\d+/g, '#N'));
  }
  return subjects.sort();
}

/** Everything about a closed wave that a crash must not change. Rows may land in another order. */
export async function outcomeOf(arena: Arena) {
  const spine = await readArchive(arena.root, 'w');
  const { github, atHost } = arena;
  return {
    status: spine?.view.status,
    notices: spine?.view.notices,
    rows: spine?.rows.map(({ record }) => ({
      state: record.state,
      iteration: record.round.number,
      runs: record.runs.map(({ key, end, usage }) => `${key} ${end} $${usage?.costUsd}`),
      decisions: record.rulings.map(({ action, stop }) => `${action} ${stop?.reason}`),
      disclosures: record.disclosures,
      notices: record.notices,
      saved: record.saved,
    })),
    agentRuns: [...new Set(livesOf(arena).map(({ run, heard }) => [run, ...heard].join(' ')))].sort(),
    commits: await subjectsOf(arena),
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
  const lives = livesOf(arena);
  return lives.filter(({ run, dir, wrapper }, index) => {
    const finished = ledger.some((other) => other.event === 'finished' && other.dir === dir);
    const cutShort = !finished && arena.kills.some((kill) => kill.lives.includes(dir) || kill.pids.includes(wrapper));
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
  // The wrapper that holds the sandbox's proxy, and its bridge, last as long as their Temporal worker.
  const proxies = service[0] ? pidsIn(join(arena.checkoutHome, 'sandbox')) : [];
  return pidsIn(arena.scratch).filter((pid) => ![...service, ...proxies].includes(pid) && !isWatchdog(pid));
}

/** A worktree is meant to stay in the pool, but only once its last holder has given it back. */
async function isIdleInPool(dir: string) {
  if (basename(dirname(dirname(dir))) !== 'pool') return false;
  const lease = await loadJson<{ seat: string }>(slotFile(dir, 'lease.json'));
  return !lease || (await loadRecord(lease.seat)) === null;
}

async function leaks(arena: Arena) {
  const below = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const worktrees: string[] = [];
  // What a set-up made is kept for the next wave.
  for (const path of below(arena.checkoutHome).filter((path) => /\/(worktree|probe|merge)$/.test(path)))
    if (!path.startsWith('images/') && !(await isIdleInPool(join(arena.checkoutHome, path)))) worktrees.push(path);
  return [
    ...lines(await arena.git('worktree', 'list')).slice(1),
    ...worktrees,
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
  if (!arena.sandbox) return;
  await arena.stopWorker();
  await vi.waitFor(async () => expect(await orphans(arena)).toEqual([]), 20_000);
}
