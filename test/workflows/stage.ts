// Runs the real workflows on a real server, with fake activities, so that a test can hold any step and stage a race.

import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { Worker } from '@temporalio/worker';
import { inject } from 'vitest';
import { createActivities } from '../../activities/index.js';
import { hostQueue, projectQueue } from '../../domain/base/build.js';
import { waveId } from '../../domain/base/ids.js';
import { Config } from '../../domain/config/config.js';
import { newSeries } from '../../domain/series/state.js';
import { statusOf } from '../../domain/views/status.js';
import { readSeries } from '../../history/journals/series.js';
import { readSpine, readWave } from '../../history/journals/spine.js';
import { specOf } from '../support/rows.js';
import { installRuntime, UntimedWorker } from '../support/runtime.js';
import { settledSpine } from '../support/settling.js';
import { FAKES } from './fakes.js';

const PROJECT = `test-${randomUUID().slice(0, 8)}`;
const QUEUE = projectQueue(PROJECT, { version: '1.0.0', engine: 'test' });

/** These only read or end workflows. */
const REAL = [
  ...['readPast', 'endRows', 'keepJournals', 'laneHolder', 'awaitLane'],
  ...['awaitWaveEnd', 'readSettlement', 'readResults'],
];

/** A cancellation reaches an activity only with a heartbeat. */
const BEAT_MS = 250;

const stages = new Map();

async function fake(name, args) {
  const context = Context.current();
  const stage = stages.get(context.info.workflowExecution.workflowId.split('/')[1].split('.')[0]);
  stage.log.push({ name, request: args[0], info: context.info });
  // Each beat is a call to the server, and the PR watchers of finished tests never end.
  const isQuiet = context.info.isLocal || name === 'watchPullRequestsAndReplies';
  const beating = isQuiet ? undefined : setInterval(() => context.heartbeat(), BEAT_MS);
  try {
    return await (stage.activities[name] ?? FAKES[name])(...args);
  } finally {
    clearInterval(beating);
  }
}

async function connect() {
  const { address, bundle, folder } = inject('workflows');
  installRuntime();
  const { client, nativeConnection: connection } = await TestWorkflowEnvironment.createFromExistingServer({ address });
  const real = createActivities({ client, root: folder, project: PROJECT, host: 'home' });
  const activities = {
    ...Object.fromEntries(
      Object.keys(real).map((name) => [name, REAL.includes(name) ? real[name] : (...args) => fake(name, args)]),
    ),
    inPlace: async (_host, name, request) => ({ result: await fake(name, [request]) }),
  };
  const shared = {
    connection,
    activities,
    maxHeartbeatThrottleInterval: BEAT_MS,
    maxConcurrentActivityTaskExecutions: 1000,
  };
  const workers = await Promise.all([
    UntimedWorker.create({ ...shared, taskQueue: QUEUE, workflowBundle: { codePath: bundle } }),
    Worker.create({ ...shared, taskQueue: hostQueue(QUEUE, 'home') }),
  ]);
  for (const worker of workers) worker.run().catch(() => {});
  return client;
}

let connecting = null;

function connected() {
  // Other processes name their waves alike, and must not find this one's copies of journals.
  process.env.WAVE_HOME = join(inject('workflows').folder, PROJECT);
  connecting ??= connect();
  return connecting;
}

/** The real activities, for a checkout that a test has made. */
export async function activitiesIn(root) {
  return createActivities({ client: await connected(), root, project: PROJECT, host: 'home' });
}

/** The first truthy answer. It asks seldom enough to leave the machine to the workflows. */
export async function eventually(condition) {
  for (;;) {
    const asked = performance.now();
    const answer = await condition();
    if (answer) return answer;
    await sleep(100 + 6 * (performance.now() - asked));
  }
}

/** Holds an activity until the test opens it. */
export function latch() {
  let open = (_?: unknown) => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** Ends when the workflow cancels the activity that calls it. */
export const untilCancelled = () => Context.current().cancelled;

export const settingsOf = ({ config = {}, flags = {}, ...fields } = {}) => ({
  config: Config.parse({ executors: { default: 'custom' }, sandbox: { enabled: false }, ...config }),
  defaultBranch: 'main',
  forge: false,
  anchor: 'anchor',
  flags,
  ...fields,
});

export const planFor = (rows) => ({
  rows: Object.entries(rows).map(([id, fields]) => specOf({ id, files: [`${id}.txt`], ...fields })),
  gates: [],
  sharedFiles: [],
});

/** `input` is given the identity of a workflow with a name and a lane of its own. */
export async function stageWorkflow(type, input, activities = {}) {
  const client = await connected();
  const name = `w${stages.size}`;
  const log = [];
  stages.set(name, { activities, log });
  const identity = { project: PROJECT, name, lane: name, home: 'home', searchable: false };
  /** `path` follows the workflow's own id, as in `/A` for a row or `.1` for a series' wave. */
  const handle = (path = '') => client.workflow.getHandle(`${waveId(PROJECT, name)}${path}`);
  const start = (args, options = {}) =>
    client.workflow.start(type, { workflowId: handle().workflowId, taskQueue: QUEUE, args: [args], ...options });
  await start(input(identity));

  const spine = (wave = '') => readSpine(client, PROJECT, `${name}${wave}`);
  const status = async (wave) => statusOf(await spine(wave), Date.now());
  return {
    name,
    identity,
    client,
    handle,
    spine,
    status,
    series: async () => (await readSeries(client, PROJECT, name)).state,
    calls: (activity, row) =>
      log.filter((call) => call.name === activity && (!row || call.request.job.ref.row === row)),
    async control(action, fields = {}) {
      const requestId = crypto.randomUUID();
      await handle().signal('control', { action, requestId, ...fields });
      // Until it is heard, the wave still looks settled.
      if (action === 'land')
        await eventually(async () =>
          JSON.stringify((await readWave(client, PROJECT, name))?.view.receipts).includes(requestId),
        );
    },
    async decide(row, action, fields = {}) {
      const stopId = (await status()).rows.find(({ id }) => id === row).stop?.id;
      await handle(`/${row}`).signal('decide', { action, stopId, ...fields });
    },
    /** Each row's stop or state, once the wave has settled. */
    async settled(wave) {
      const { rows } = statusOf(await settledSpine(client, PROJECT, `${name}${wave ?? ''}`), Date.now());
      return Object.fromEntries(rows.map(({ id, stop, state }) => [id, stop?.reason ?? state]));
    },
    /** What the Temporal worker of a new build does. */
    async carryOver() {
      const carried = { carriedFrom: (await handle().describe()).runId, why: 'upgrade', home: 'home' };
      await start(carried, { workflowIdConflictPolicy: 'TERMINATE_EXISTING' });
    },
  };
}

export function stageWave(rows, { activities, settings = settingsOf(), lane } = {}) {
  const source = { kind: 'plan', path: 'PLAN.md' };
  const input = (identity) => ({
    wave: { ...identity, source, ...(lane && { lane }) },
    title: 'Test',
    plan: planFor(rows),
    settings,
  });
  return stageWorkflow('wave', input, activities);
}

/** Each row of `order` is a wave of its own. */
export function stageCampaign(
  order,
  { activities, flags = { land: true }, lease = order, budgetUsd = null, rows: fields = {} } = {},
) {
  const source = { kind: 'plan', path: 'PLAN.md' };
  const settings = settingsOf({ flags });
  const planNextWave = ({ lease: { pending, taken } }) => {
    const [id] = pending;
    if (id)
      return { kind: 'wave', rows: [id], wave: { source, title: id, plan: planFor({ [id]: fields[id] }), settings } };
    const rows = order.filter((other) => !taken.includes(other)).map((other) => ({ id: other, title: other }));
    return rows.length ? { kind: 'unleased', rows } : { kind: 'none', stuck: [] };
  };
  const input = (identity) => ({
    identity,
    work: { kind: 'rows', source },
    lease: { pending: lease, taken: [] },
    settings,
    maxWaves: null,
    base: null,
    asking: [],
    state: newSeries('campaign', 'Test', budgetUsd, Date.now()),
  });
  return stageWorkflow('campaign', input, { planNextWave, ...activities });
}
