import { randomUUID } from 'node:crypto';
import { isEqual } from 'es-toolkit';
import type { Project } from '../../adapters/project/project.js';
import type { WavePlan } from '../../adapters/sources/plan-wave.js';
import { saveTexts } from '../../adapters/sources/row-texts.js';
import { ownQueue } from '../../adapters/system/build.js';
import { UsageError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import { frozenPlan } from '../../domain/sources/common/wave-plan.js';
import type { Settings } from '../../domain/task/settings.js';
import { summaryLine } from '../../domain/views/documents/web-ui.js';
import { projectAttribute, taskTimeout, type WaveInput } from '../../domain/wave/input.js';
import type { LaunchRequest } from '../../domain/wave/signals.js';
import { readWave } from '../../history/journals/spine.js';
import { readSpines, waveNames } from '../../history/waves/registry.js';
import { hostId } from '../../worker/home/host-id.js';
import { poll } from '../session/poll.js';
import type { Session } from '../session/service.js';
import { admitted, requireFreeLane } from './admission.js';
import { type DraftOptions, findIntent, freeName, type Intent, requireRunnable } from './intent.js';

/** Less than the admission lock is held for. */
const PATIENCE_SECONDS = 20;

export function laneOf(intent: Intent, options: DraftOptions): string {
  if (intent.to !== 'create') return intent.spine.wave.lane;
  const { source } = intent.plan;
  return source.kind === 'wave-file' ? source.lane : (options.lane ?? 'main');
}

async function begin(
  session: Session,
  project: Project,
  name: string,
  lane: string,
  plan: WavePlan,
  settings: Settings | null,
): Promise<void> {
  const searchable = await session.hasSearchAttributes();
  const wave = { project: project.name, name, lane, source: plan.source, home: await hostId(project.root), searchable };
  const input: WaveInput = { wave, title: plan.title, plan: frozenPlan(project.config, plan), settings };
  await session.client.workflow.start('wave', {
    workflowId: waveId(project.name, name),
    taskQueue: ownQueue(project.name),
    workflowIdReusePolicy: 'REJECT_DUPLICATE',
    workflowTaskTimeout: taskTimeout(plan.rows.length),
    args: [input],
    staticSummary: summaryLine(`${name}: ${plan.title}`),
    typedSearchAttributes: projectAttribute(wave),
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
 * With no settings it makes a draft. Returns the wave's name.
 */
export function admitWave(
  session: Session,
  project: Project,
  stated: WavePlan,
  options: DraftOptions,
  settings: Settings | null,
): Promise<string> {
  const { client } = session;
  return admitted(client, project, async () => {
    const intent = await findIntent(project, await readSpines(client, project, 'open'), options);
    if (intent.to === 'attach' || (intent.to === 'launch' && !settings)) return intent.spine.wave.name;
    const lane = laneOf(intent, options);
    if (settings) await requireFreeLane(client, project, lane);
    requireRunnable(intent.plan);
    if (!isEqual(intent.plan.rows, stated.rows)) {
      throw new UsageError(
        'The plan or the claims on its rows changed meanwhile. Nothing was started; run the command again.',
      );
    }

    const name =
      intent.to === 'create' ? await freeName(client, project, stated, options.name) : intent.spine.wave.name;
    await saveTexts(project.root, name, stated.texts);
    if (intent.to === 'create') await begin(session, project, name, lane, stated, settings);
    else if (settings) {
      const launch: LaunchRequest = { requestId: randomUUID(), plan: frozenPlan(project.config, stated), settings };
      await client.workflow.getHandle(waveId(project.name, name)).signal('launch', launch);
    }
    await awaitVisible(session, project, name);
    return name;
  });
}
