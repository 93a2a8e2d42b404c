// What people do. Each action says how tempting it is in the state that `wave status` last showed; 0 rules it out.

import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { git } from '../../adapters/git/git.js';
import { ownQueue } from '../../adapters/system/build.js';
import { keepJournals } from '../../history/journals/kept-journals.js';
import { hostId } from '../../worker/home/host-id.js';
import { resolveConflicts } from './agents.js';
import { fileOf, SHARED } from './cast.js';
import { commitFile, lineOf } from './contents.js';
import { openRowPage, pressLand } from './page.js';
import { MAIN, OTHER_BASE, WAVE, type World } from './world.js';

interface Action {
  /** It is done to one row. */
  ofRow?: true;
  onForge?: true;
  weight(world: World, row?): number | boolean;
  run(world: World, row?): Promise<unknown>;
}

export const isLive = ({ state }) => !['landed', 'parked', 'abandoned', 'failed'].includes(state);
export const isDelivered = (row) => (row.state === 'pr-created' || (row.nothingToDo && !row.landed)) && !row.stop;
const hasPr = (row) => Boolean(row.pr) && isLive(row);
const prOf = ({ pr }) => Number(pr.split('/').at(-1));
const when = (condition: unknown, weight: number) => (condition ? weight : 0);
const anyRow = ({ status }: World, test: (row) => unknown) => status.rows.some(test);

/** Another row stands on it. */
const bears = (world: World, { id }) =>
  anyRow(
    world,
    (other) =>
      isLive(other) &&
      [...other.adaptedOn, world.cast.rows[other.id].waitsOn, world.cast.rows[other.id].of].includes(id),
  );

const isAt = ({ gates }: World, { id }, step: string) =>
  gates.held().some(({ name, rows }) => name === step && rows.includes(id));
const hasYes = ({ chronicle }: World, { id }) => chronicle.all('yes', id).length > 0;
const isTouched = ({ chronicle }: World, { id }) => chronicle.all(['told', 'committed', 'handed-back'], id).length > 0;
const isHeld = (row) => row.held || row.landing?.is === 'waiting';

const unique = ({ chronicle }: World, kind: string) => `${kind}${chronicle.now()}`;

/** Notes what the person saw of the row when they acted. */
async function note(world: World, is: string, row, details = {}) {
  const marks = row.head ? await world.marksAt(row.head) : [];
  return world.chronicle.note({ is, row: row.id, marks, stop: row.stop, head: row.head, ...details });
}

/** For a command that returns only when the row's step has ended: that step goes on once the row has the signal. */
async function interrupting(world: World, { id }, ...words: string[]) {
  const length = async () =>
    (
      await world
        .handle(id)
        .describe()
        .catch(() => null)
    )?.historyLength;
  const [before, began] = [await length(), performance.now()];
  let isOver = false;
  const command = world.wave(...words).finally(() => {
    isOver = true;
  });
  while (!isOver && (await length()) === before) await sleep(25);
  world.gates.open((step) => step.row === id || !(step.row || step.isQueue));
  while (!isOver && performance.now() - began < 3000) await sleep(10);
  if (!isOver) world.gates.open(() => true);
  return command.finally(world.gates.close);
}

const saying =
  (command: string): Action['run'] =>
  async (world, row) => {
    const word = unique(world, 'word');
    if ((await world.wave(command, WAVE, row.id, `Add ${word}`)).isTaken)
      await note(world, 'told', row, { word, command });
  };

const deciding =
  (command: string): Action['run'] =>
  async (world, row) => {
    if ((await world.wave(command, WAVE, row.id)).isTaken) await note(world, command, row);
  };

async function land(world: World, named: string[]) {
  const [began, before] = [world.chronicle.now(), world.status.rows];
  const { isTaken, printed } = await world.wave('land', WAVE, ...named);
  if (!isTaken) return;
  const rows = before.filter(({ id }) => !named.length || named.includes(id));
  for (const row of rows) {
    const isStopped = row.stop && printed.rows.find(({ id }) => id === row.id).stop?.id === row.stop.id;
    const isReady = row.landing
      ? row.landing.is === 'ready'
      : isDelivered(row) && !row.active && !row.held && !named.length;
    const isWhole = (row.landing?.with ?? []).every((id) => rows.some((other) => other.id === id));
    if (!isStopped) await note(world, 'yes', row, { began, via: 'cli', isPromised: isReady && isWhole });
  }
}

/** A colleague's commit, on the forge or else in the user's repository. */
async function push(world: World, branch: string, file: string, text: string) {
  const { forge, mainRepository } = world;
  const ref = `refs/heads/${branch}`;
  const commit = await commitFile(mainRepository, forge ? 'refs/pushing' : ref, ref, file, text);
  if (!forge) return commit;
  await git(mainRepository, ['update-ref', ref, commit, `${commit}^`]);
  await git(mainRepository, ['update-ref', '-d', 'refs/pushing']);
  await world.ci.notice(commit);
  return commit;
}

async function pushToMain(world: World, conflicts: boolean) {
  const name = unique(world, 'push');
  const file = conflicts ? SHARED : `${name}.txt`;
  const text = `${conflicts ? `${await git(world.mainRepository, ['show', `${MAIN}:${SHARED}`])}\n` : ''}${lineOf('main', name)}`;
  world.desk.isPushing = true;
  if (world.forge) await push(world, MAIN, file, text);
  else {
    writeFileSync(join(world.box.root, file), text);
    await world.git('add', file);
    await world.git('commit', '--message', `Write ${file}`, file);
  }
  await world.watchMain('person');
  world.desk.isPushing = false;
  world.chronicle.note({ is: 'committed', commit: world.mainTip() });
}

const replying =
  (wish: string, isOnLine = false): Action['run'] =>
  async (world, row) => {
    const word = wish.endsWith('Add') ? unique(world, 'word') : undefined;
    const body = [wish, word].filter(Boolean).join(' ');
    const earlier = (await world.forge.commentsOn(prOf(row))).length;
    const happening = await note(world, 'commented', row, { wish, word, isOnLine, pr: prOf(row), earlier });
    happening.id = await (isOnLine
      ? world.forge.commentOnLine(prOf(row), 'colleague', { path: fileOf(row.id), line: 1, body })
      : world.forge.comment(prOf(row), 'colleague', body));
  };

const onPr = (weight: Action['weight'], run: Action['run']): Action => ({
  ofRow: true,
  onForge: true,
  weight: (world, row) => hasPr(row) && weight(world, row),
  run,
});

const mayMoveMain = ({ forge, desk }: World) => forge || desk.checkout !== 'rebasing';
const isLanding = (world: World) => world.cast.lands || world.chronicle.all('yes').length > 0;
const IN_THE_WAY = 'Not committed\n';

export const ACTIONS: Record<string, Action> = {
  tell: {
    ofRow: true,
    weight: (world, row) =>
      when(isLive(row), isAt(world, row, 'adaptWorker') ? 12 : row.stop || hasYes(world, row) ? 5 : 2),
    run: saying('tell'),
  },
  revise: {
    ofRow: true,
    weight: (_, row) => when(hasPr(row), row.stop?.reason === 'step-failed' ? 10 : 1),
    run: saying('revise'),
  },
  approve: {
    ofRow: true,
    weight: (_, row) => when(row.stop?.options.includes('approve') || row.hold?.on === 'human', 8),
    run: deciding('approve'),
  },
  retry: { ofRow: true, weight: (_, row) => when(row.stop?.options.includes('retry'), 3), run: deciding('retry') },
  retryWithPlaceholder: {
    ofRow: true,
    weight: (_, row) =>
      when(/^worker-(failed|stalled)/.test(row.stop?.reason), 8) || when(row.stop?.options.includes('retry'), 0.5),
    async run(world, row) {
      if ((await world.wave('retry', WAVE, row.id, '--executor', 'local')).isTaken) await note(world, 'retry', row);
    },
  },
  reReview: {
    ofRow: true,
    weight: (_, row) => when(row.stop?.options.includes('re-review'), 4) || when(isDelivered(row), 0.3),
    run: deciding('re-review'),
  },
  park: {
    ofRow: true,
    weight: (world, row) =>
      when(
        isLive(row),
        anyRow(world, (other) => other.adaptedOn.includes(row.id) && isTouched(world, other))
          ? 25
          : bears(world, row)
            ? 3
            : 0.7,
      ),
    async run(world, row) {
      if ((await interrupting(world, row, 'park', WAVE, row.id)).isTaken) await note(world, 'parked', row);
    },
  },
  take: {
    ofRow: true,
    weight: (world, row) =>
      when(isLive(row) && row.branch && row.stop?.reason !== 'taken', world.cast.reuses ? 5 : 1.5),
    async run(world, row) {
      const { isTaken, printed } = await interrupting(world, row, 'take', WAVE, row.id);
      if (!isTaken) return;
      const word = unique(world, 'hand');
      world.desk.folders.set(row.id, printed.worktree);
      resolveConflicts(printed.worktree, world.cast);
      writeFileSync(join(printed.worktree, `${word}.txt`), lineOf(row.id, word));
      await note(world, 'taken', row, { word });
    },
  },
  handBack: {
    ofRow: true,
    weight: (world, row) => when(row.stop?.reason === 'taken' && world.desk.folders.has(row.id), 20),
    async run(world, row) {
      if ((await world.wave('take', WAVE, row.id, '--done')).isTaken) await note(world, 'handed-back', row);
    },
  },
  saveLate: {
    ofRow: true,
    weight: (world, row) =>
      when(
        row.stop?.reason !== 'taken' && existsSync(world.desk.folders.get(row.id) ?? ''),
        anyRow(world, (other) => other.active && other !== row) ? 15 : 1,
      ),
    async run(world, { id }) {
      const name = unique(world, 'late');
      writeFileSync(join(world.desk.folders.get(id), `${name}.txt`), lineOf(id, name));
      world.chronicle.note({ is: 'saved-late', row: id, mark: `${id} ${name}` });
    },
  },
  landAll: { weight: (world) => (anyRow(world, isDelivered) ? 6 : 0.7), run: (world) => land(world, []) },
  land: {
    ofRow: true,
    weight: (_, row) => when(isLive(row), isDelivered(row) ? 3 : 0.5),
    run: (world, { id }) => land(world, [id]),
  },
  openPage: {
    ofRow: true,
    weight: (world, row) => when(isDelivered(row) && !world.desk.pages.has(row.id), 0.7),
    run: async (world, { id }) => world.desk.pages.set(id, await openRowPage(world, id)),
  },
  landFromPage: {
    ofRow: true,
    weight: (world, row) =>
      when(world.desk.pages.has(row.id), 4) || when(isDelivered(row), row.adaptedOn.length ? 6 : 2),
    async run(world, { id }) {
      const isFresh = !world.desk.pages.has(id);
      const page = world.desk.pages.get(id) ?? (await openRowPage(world, id));
      world.desk.pages.delete(id);
      const began = world.chronicle.now();
      if (!page.landable.length || !(await pressLand(world, page))) return;
      for (const shown of page.landable) await note(world, 'yes', shown, { began, via: 'page', isPromised: isFresh });
    },
  },
  pause: {
    weight: (world) => when(!world.desk.isPaused, isLanding(world) ? 3 : 1),
    async run(world) {
      world.desk.isPaused = (await world.wave('pause', WAVE)).isTaken;
      if (world.desk.isPaused) world.chronicle.note({ is: 'paused' });
    },
  },
  resume: {
    weight: ({ desk }) => when(desk.isPaused, 8),
    async run(world) {
      world.chronicle.note({ is: 'resumed' });
      world.desk.isPaused = !(await world.wave('resume', WAVE)).isTaken;
    },
  },
  add: {
    weight: (world) => when(!world.row('D'), world.desk.folders.size && world.cast.reuses ? 12 : 1),
    run: (world) => world.wave('add', WAVE, 'LATER.md', '--yes'),
  },
  pushToBranch: {
    ofRow: true,
    weight: (world, row) =>
      when(world.forge ? hasPr(row) : isLive(row) && row.head, row.adaptedOn.length || isHeld(row) ? 6 : 1.5),
    async run(world, row) {
      const word = unique(world, 'push');
      // It may have gone since the person looked.
      if (!(await git(world.mainRepository, ['for-each-ref', `refs/heads/${row.branch}`]))) return;
      const commit = await push(world, row.branch, `${word}.txt`, lineOf(row.id, word));
      await note(world, 'committed', row, { commit, word });
    },
  },
  pushToMain: {
    weight: (world) => when(mayMoveMain(world), anyRow(world, isHeld) ? 8 : isLanding(world) ? 3 : 1),
    run: (world) => pushToMain(world, false),
  },
  pushConflictToMain: { weight: (world) => when(mayMoveMain(world), 1), run: (world) => pushToMain(world, true) },
  dirtyCheckout: {
    ofRow: true,
    weight: ({ desk, forge }, row) => when(desk.checkout === 'clean' && isLive(row), forge ? 0.1 : 1.2),
    async run({ box, desk, chronicle }, { id }) {
      if (existsSync(join(box.root, fileOf(id)))) return;
      appendFileSync(join(box.root, fileOf(id)), IN_THE_WAY);
      desk.checkout = 'dirty';
      chronicle.note({ is: 'checkout-busy' });
    },
  },
  rebaseCheckout: {
    weight: ({ desk, forge }) => when(desk.checkout === 'clean', forge ? 0.2 : 2.5),
    async run({ box, desk, chronicle }) {
      // It stops at the command that fails.
      await box.git('rebase', '--root', '--autostash', '--exec', 'false').catch(() => {});
      desk.checkout = 'rebasing';
      chronicle.note({ is: 'checkout-busy' });
    },
  },
  tidyCheckout: {
    weight: (world) =>
      when(world.desk.checkout !== 'clean', anyRow(world, ({ stop }) => stop?.reason === 'step-failed') ? 10 : 1),
    async run(world) {
      const { box, desk, cast } = world;
      if (desk.checkout === 'rebasing') await world.git('rebase', '--abort');
      for (const path of Object.keys(cast.rows).map((id) => join(box.root, fileOf(id))))
        if (existsSync(path) && readFileSync(path, 'utf8') === IN_THE_WAY) rmSync(path);
      desk.checkout = 'clean';
      await world.watchMain('person');
    },
  },
  restartWorker: { weight: () => 1.5, run: ({ box }) => box.restartWorker() },
  /** As the Temporal worker of a new build does it. */
  carryOver: {
    weight: () => 1.5,
    async run({ box, client, handle, gates }) {
      await box.stopWorker();
      const { workflowId, runId, typedSearchAttributes } = await handle().describe();
      await keepJournals(client, box.root, workflowId);
      await client.workflow.start('wave', {
        ...{ workflowId, taskQueue: ownQueue(box.project), workflowIdConflictPolicy: 'TERMINATE_EXISTING' },
        typedSearchAttributes: typedSearchAttributes.getAll().filter(({ key }) => key.name === 'WaveProject'),
        args: [{ carriedFrom: runId, why: 'upgrade', home: await hostId(box.root) }],
      });
      const begun = gates.begun();
      await box.restartWorker();
      while (gates.begun() === begun || gates.quietMs() < 300) await sleep(20);
    },
  },

  replyTell: onPr(() => 2, replying('/wave Add')),
  replyPark: onPr(
    (world, row) => (isAt(world, row, 'awaitCi') || row.wait?.on === 'ci' ? 10 : 1),
    replying('/wave park'),
  ),
  replyLand: onPr((_, row) => (isDelivered(row) ? 2 : 0.5), replying('/wave land')),
  replyApprove: onPr((_, row) => (row.stop?.options.includes('approve') ? 5 : 0.2), replying('/wave approve')),
  commandOnLine: onPr(() => 2.5, replying('/wave Add', true)),
  commentOnLine: onPr(() => 1.5, replying('Add', true)),
  requestChanges: onPr(
    () => 1,
    async (world, row) => {
      await world.forge.review(prOf(row), 'colleague', 'object', '', 'Not like this.');
      await note(world, 'changes-requested', row);
    },
  ),
  approveOnForge: onPr(
    (world, row) => (world.cast.protects ? (isHeld(row) ? 5 : 2) : 0.3),
    async (world, row) => {
      await note(world, 'approved-on-forge', row);
      await world.forge.review(prOf(row), 'colleague', 'approve');
      await world.watchMain('wave');
    },
  ),
  retarget: onPr(
    () => 1,
    async (world, row) => {
      await world.forge.retarget(prOf(row), OTHER_BASE);
      await note(world, 'retargeted', row);
    },
  ),
  closePr: onPr(
    () => 1,
    async (world, row) => {
      if ((await world.forge.pulls()).find(({ number }) => number === prOf(row)).state !== 'open') return;
      await world.forge.closeByHand(prOf(row));
      await note(world, 'pr-closed', row);
    },
  ),
  failCi: onPr(
    () => 1.2,
    async (world, row) => {
      await world.ci.fail(row.head);
      await note(world, 'ci-failed', row);
    },
  ),
  delayCi: { onForge: true, weight: ({ ci }) => when(!ci.isSlow(), 1), run: async ({ ci }) => ci.delay() },
  finishCi: { onForge: true, weight: ({ ci }) => when(ci.isSlow(), 3), run: ({ ci }) => ci.finish() },
};

/** How tempting the action is now. */
export function weightOf(world: World, name: string, id?: string) {
  const { ofRow, onForge, weight } = ACTIONS[name];
  if ((onForge && !world.forge) || (ofRow && !world.row(id))) return 0;
  return Number(weight(world, id && world.row(id)));
}

export async function perform(world: World, name: string, id?: string) {
  world.chronicle.note({ is: 'action', name, row: id, during: world.gates.held().map((step) => step.name) });
  await ACTIONS[name].run(world, id && world.row(id));
}
