// Two commands may try to start work at the same moment. Each checks the lane and the claims on its rows, and starts
// its workflow, while it holds the project's admission lock, so that neither acts on what the other has just changed.

import { randomUUID } from 'node:crypto';
import { type Client, WorkflowExecutionAlreadyStartedError, type WorkflowHandle } from '@temporalio/client';
import { isEqual } from 'es-toolkit';
import type { Project } from '../../adapters/project/project.js';
import { planWave, type WavePlan } from '../../adapters/sources/plan-wave.js';
import { saveTexts } from '../../adapters/sources/row-texts.js';
import { ownQueue } from '../../adapters/system/build.js';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { admissionId, waveId } from '../../domain/base/ids.js';
import type { SeriesIdentity, SeriesKind } from '../../domain/series/state.js';
import { frozenPlan } from '../../domain/sources/common/wave-plan.js';
import type { Settings } from '../../domain/task/settings.js';
import { summaryLine } from '../../domain/views/documents/web-ui.js';
import { projectAttribute, taskTimeout, type WaveInput } from '../../domain/wave/input.js';
import type { LaunchRequest } from '../../domain/wave/signals.js';
import { readWave } from '../../history/journals/spine.js';
import { claimsOf, laneHolder, readSpines, waveNames } from '../../history/waves/registry.js';
import { hostId } from '../../worker/home/host-id.js';
import { keepService } from '../../worker/service/loan.js';
import { poll } from '../session/poll.js';
import type { Session } from '../session/service.js';
import { type DraftOptions, findIntent, freeName, type Intent, requireRunnable } from './intent.js';

/** Frees the lock of a command that was killed while it held it. */
const HOLD_SECONDS = 30;
/** How long a new wave may take to show in the list, which must be less than `HOLD_SECONDS`. */
const PATIENCE_SECONDS = 20;

async function tryLock(client: Client, project: string): Promise<WorkflowHandle | null> {
  try {
    return await client.workflow.start('lock', {
      workflowId: admissionId(project),
      taskQueue: ownQueue(project),
      workflowExecutionTimeout: HOLD_SECONDS * 1000,
      staticSummary: 'Held while a wave is created or started',
    });
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return null;
    throw error;
  }
}

/** Lets one command at a time check the claims and the lane, and act on what it saw. */
export async function admitted<T>(client: Client, project: Project, act: () => Promise<T>): Promise<T> {
  const lock = await poll(3 * HOLD_SECONDS, () => tryLock(client, project.name));
  if (!lock) throw new WaveError('Other commands keep starting waves in this project. Try again in a minute.');
  try {
    return await act();
  } finally {
    await Promise.allSettled([lock.signal('unlock')]);
  }
}

export async function requireFreeLane(client: Client, project: Project, lane: string): Promise<void> {
  const name = await laneHolder(client, project.name, lane);
  if (!name) return;
  throw new UsageError(
    `Wave ${name} is in flight on lane ${lane}, so this one was not started. \`wave add\` has the tasks join it. Or wait with \`wave wait ${name}\`, or choose another lane with --lane.`,
  );
}

export function laneOf(intent: Intent, options: DraftOptions): string {
  if (intent.to !== 'create') return intent.spine.wave.lane;
  const { source } = intent.plan;
  return source.kind === 'wave-file' ? source.lane : (options.lane ?? 'main');
}

export async function identityOf(
  session: Session,
  project: Project,
  name: string,
  lane: string,
): Promise<SeriesIdentity> {
  const searchable = await session.hasSearchAttributes();
  return { project: project.name, name, lane, home: await hostId(project.root), searchable };
}

/** Starts the workflow of a wave or a series, under an id that is never used again. */
export async function startWorkflow(
  client: Client,
  type: 'wave' | SeriesKind,
  identity: SeriesIdentity,
  { title, rows }: WavePlan,
  input: object,
): Promise<void> {
  await client.workflow.start(type, {
    workflowId: waveId(identity.project, identity.name),
    taskQueue: ownQueue(identity.project),
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    workflowTaskTimeout: type === 'wave' ? taskTimeout(rows.length) : undefined,
    args: [input],
    staticSummary: summaryLine(`${identity.name}: ${title}`),
    typedSearchAttributes: projectAttribute(identity),
  });
}

/** The next command to be admitted must find this wave in the list, and its lane taken. */
async function awaitVisible({ client }: Session, project: Project, name: string): Promise<void> {
  await poll(PATIENCE_SECONDS, async () => {
    const wave = await readWave(client, project.name, name);
    const decided =
      wave &&
      (wave.view.lane !== 'free' || wave.view.grants.length > 0 || (wave.view.settled && !wave.unhandledSignals));
    return decided && (await waveNames(client, project, 'open')).includes(name);
  });
}

/**
 * Creates the wave, or launches its draft, if the claims still give the rows that were stated.
 * With no settings, the wave is a draft. Returns the wave's name.
 */
export function admitWave(
  session: Session,
  project: Project,
  stated: WavePlan,
  options: DraftOptions & { signal?: AbortSignal },
  settings: Settings | null,
): Promise<string> {
  const { client } = session;
  return admitted(client, project, async () => {
    const open = await readSpines(client, project, 'open');
    const intent = await findIntent(project, open, options);
    if (intent.to === 'attach' || (intent.to === 'launch' && !settings)) {
      await keepService();
      return intent.spine.wave.name;
    }
    const lane = laneOf(intent, options);
    if (settings) await requireFreeLane(client, project, lane);
    // The trial may have taken minutes. A task that has appeared since is left for `wave add`.
    const only = stated.rows.map(({ id }) => id);
    const hasNews = intent.to === 'create' && (intent.plan.failures.length > 0 || !isSameRows(intent.plan, stated));
    const current = hasNews ? await planWave(project, { ...options, only, claims: claimsOf(open) }) : intent.plan;
    requireRunnable(current);
    if (!isSameRows(current, stated)) {
      throw new UsageError(
        'The plan or the claims on its rows changed meanwhile. Nothing was started; run the command again.',
      );
    }

    const name =
      intent.to === 'create' ? await freeName(client, project, stated, options.name) : intent.spine.wave.name;
    options.signal?.throwIfAborted();
    await keepService();
    await saveTexts(project.root, name, stated.texts);
    const plan = frozenPlan(project.config, stated);
    if (intent.to === 'create') {
      const wave = { ...(await identityOf(session, project, name, lane)), source: stated.source };
      await startWorkflow(client, 'wave', wave, stated, {
        wave,
        title: stated.title,
        plan,
        settings,
      } satisfies WaveInput);
    } else if (settings) {
      const launch: LaunchRequest = { requestId: randomUUID(), plan, settings };
      await client.workflow.getHandle(waveId(project.name, name)).signal('launch', launch);
    }
    await awaitVisible(session, project, name);
    return name;
  });
}

/** Compares the rows as they would be stored, where a field that is undefined is left out. */
export function isSameRows(...plans: [WavePlan, WavePlan]): boolean {
  const [a, b] = plans.map(({ rows }) => JSON.parse(JSON.stringify(rows)));
  return isEqual(a, b);
}
