import { freezeConfig } from '../../adapters/project/freeze-config.js';
import type { Project } from '../../adapters/project/project.js';
import { parseSignal } from '../../domain/row/signals.js';
import { isClearingUp } from '../../domain/wave/control.js';
import { updateOf } from '../../domain/wave/row-update.js';
import { Control } from '../../domain/wave/signals.js';
import { isSettled, type Spine, type SpineRow } from '../../domain/wave/spine.js';
import { readSpine } from '../../history/journals/spine.js';
import { checkAgents, samplePlan } from '../preflight/preflight.js';
import { asWave, findWaveOrSeries, readOpenWave, requireAccepted, type WaveOrSeries } from '../read/wave-or-series.js';
import { refuseInsideRun } from '../session/operator.js';
import { poll } from '../session/poll.js';
import { envelope, RECEIPT_SECONDS, valid } from '../session/requests.js';
import { withServer, withSession } from '../session/service.js';
import { type Controlled, land } from './land.js';
import { type Sent, sendRequest } from './signal.js';

type Resume = Extract<Control, { action: 'resume' }>;

/**
 * Pauses, resumes, cancels, lands or closes a wave or a series. A cancel returns once its agents have ended and their
 * work is saved.
 */
export async function control(project: Project, name: string | undefined, request: Control): Promise<Controlled> {
  refuseInsideRun();
  const asked = valid(parseSignal(Control, { ...envelope(), ...request }));
  switch (asked.action) {
    case 'pause':
    case 'cancel':
      return sendRequest(project, await findAccepting(project, name, asked), 'control', asked);
    case 'resume':
      return resume(project, await findAccepting(project, name, asked), asked);
    case 'land':
      return land(project, name, asked);
    case 'close':
      return close(project, name, asked);
  }
}

function findAccepting(project: Project, name: string | undefined, asked: Control): Promise<WaveOrSeries> {
  return withServer(project, async (client) => {
    const target = await findWaveOrSeries(client, project, name);
    await target.requireAccepts(client, asked);
    return target;
  });
}

/** A resume carries the present configuration, whose agents must exist and be ones that a budget can limit. */
async function resume(project: Project, target: WaveOrSeries, asked: Resume): Promise<Sent> {
  const config = await freezeConfig(project, target.flags);
  const agents = await withServer(project, (client) => target.agentsToCheck(client, asked.budgetUsd));
  if (agents) await checkAgents(project, agents.rows ?? (await samplePlan(project)).rows, agents.flags);
  const request: Resume = { config, ...asked };
  return sendRequest(project, target, 'control', request);
}

/** The rows of a batch hear one by one that they have landed, so an unread signal may say just that. */
const isAboutToRest = ({ record, unhandledSignals, terminated }: SpineRow): boolean =>
  !terminated && (isClearingUp(updateOf(record)) || (unhandledSignals && record.delivery !== null));

/** Reads the wave again until `isReady` holds or the time is up, and returns the last reading. */
function awaitSpine(project: Project, found: Spine, isReady: (spine: Spine) => boolean): Promise<Spine> {
  return withSession(project, { need: 'worker' }, async ({ client }) => {
    let spine = found;
    await poll(RECEIPT_SECONDS, async () => {
      spine = (await readSpine(client, project.name, found.wave.name)) ?? spine;
      return isReady(spine);
    });
    return spine;
  });
}

/** A series is never closed itself: its name stands for its latest wave. */
async function close(project: Project, name: string | undefined, asked: Control): Promise<Sent> {
  const hasClearedUp = ({ rows }: Spine): boolean => !rows.some(isAboutToRest);
  const found = await readOpenWave(project, name);
  const spine = hasClearedUp(found) ? found : await awaitSpine(project, found, hasClearedUp);
  requireAccepted(spine, asked);
  // The wave judges a close by its rows' news, so the news of a decision just made must have arrived.
  await awaitSpine(project, spine, isSettled);
  return sendRequest(project, asWave(spine), 'control', asked);
}
