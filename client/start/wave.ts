// Starting work takes the same steps for a wave and for a series. Find out whether it runs already, and if so attach to
// it, so that a repeated command starts nothing twice. Show the person a statement of all that will happen, and ask
// (statement.ts). Run the trial, which refuses what could not succeed (trial.ts). Then start the workflow under the
// admission lock.

import type { Client } from '@temporalio/client';
import type { Project } from '../../adapters/project/project.js';
import { planWave } from '../../adapters/sources/plan-wave.js';
import { step } from '../../adapters/system/steps.js';
import { InputError } from '../../domain/base/errors.js';
import { checkNames } from '../../domain/base/ids.js';
import { waveNames } from '../../history/waves/registry.js';
import { keepService, withServiceOnLoan } from '../../worker/service/loan.js';
import { protectedPathsOf } from '../preflight/preflight.js';
import { refuseInsideRun } from '../session/operator.js';
import { mayHaveWaves, serverIsUp, withSession, withWaves } from '../session/service.js';
import { admitWave, laneOf, requireFreeLane } from './admission.js';
import { type DraftOptions, freeName, type Intent, namesTasks, settleIntent } from './intent.js';
import { preflight, requireAgreement, type StartOptions, type Statement } from './statement.js';

export interface Started {
  name: string;
  /** The wave was already there, and nothing new was started. */
  attached: boolean;
}

/** Bad input is refused before a server is started for it. */
export async function checkInput(project: Project, options: DraftOptions): Promise<void> {
  refuseInsideRun();
  checkNames(options);
  if (!namesTasks(options) || options.offerSkip || (await serverIsUp()) || !(await mayHaveWaves(project))) return;
  const { failures, notes } = await planWave(project, options);
  if (failures.length) throw new InputError(failures, notes);
}

/** For a wave or series that is already there: makes sure that a Temporal worker serves it. */
export async function attach(project: Project, name: string, { progress }: StartOptions): Promise<Started> {
  await withSession(project, { need: 'worker', progress }, keepService);
  return { name, attached: true };
}

/** Makes a draft wave, which claims its rows. */
export function createWave(project: Project, given: DraftOptions = {}): Promise<Started> {
  return withServiceOnLoan(async () => {
    await checkInput(project, given);
    const { progress } = given;
    const locate = async (client: Client | null): ReturnType<typeof settleIntent> => {
      const settled = await settleIntent(client, project, given);
      if (settled.intent.to === 'create') await freeName(client, project, settled.intent.plan, given.name);
      return settled;
    };
    const { intent, options } = await withWaves(project, locate, progress);
    if (intent.to !== 'create') return { name: intent.spine.wave.name, attached: true };
    const name = await withSession(project, { need: 'worker', progress }, (session) =>
      admitWave(session, project, intent.plan, options, null),
    );
    return { name, attached: false };
  });
}

/** Finds what the start comes down to, and the wave's name. A taken lane is refused before the question. */
async function locateWave(
  client: Client | null,
  project: Project,
  given: StartOptions,
): Promise<Pick<Statement, 'name' | 'first'> & { intent: Intent; options: DraftOptions }> {
  const { intent, options } = await settleIntent(client, project, given);
  if (client && intent.to !== 'attach') await requireFreeLane(client, project, laneOf(intent, given));
  const name =
    intent.to === 'create' ? await freeName(client, project, intent.plan, given.name) : intent.spine.wave.name;
  const first = !client || (await waveNames(client, project, 'all')).every((other) => other === name);
  return { intent, options, name, first };
}

/** States the wave, asks, checks everything, and starts it. Returns once the wave runs; `waitForWave` follows it. */
export function startWave(project: Project, given: StartOptions = {}): Promise<Started> {
  return withServiceOnLoan(async () => {
    await checkInput(project, given);
    const { progress } = given;
    const { intent, options, name, first } = await step('Reading the tasks', () =>
      withWaves(project, (client) => locateWave(client, project, given), progress),
    );
    if (intent.to === 'attach') return attach(project, name, given);

    const protectedPaths = await protectedPathsOf(project, intent.plan, given);
    const { statement, trial } = await preflight(project, intent.plan, given);
    await requireAgreement(given, { name, first, protectedPaths, ...statement });
    const plan = await trial();
    const settings = { ...statement.settings, confirmed: protectedPaths };
    return step('Starting the wave', () =>
      withSession(project, { need: 'current-worker', progress }, async (session) => ({
        name: await admitWave(session, project, plan, options, settings),
        attached: false,
      })),
    );
  });
}
