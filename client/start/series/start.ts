// The one way in which a campaign, a lane's range of wave files, a watch and a war room are started. Each of the other
// files here gives `startSeries` only what differs: what the series will run, and how that is stated.

import type { Client } from '@temporalio/client';
import type { Project } from '../../../adapters/project/project.js';
import { step } from '../../../adapters/system/steps.js';
import { UsageError } from '../../../domain/base/errors.js';
import { NAME_PATTERN } from '../../../domain/base/ids.js';
import {
  newSeries,
  type SeriesInput,
  type SeriesKind,
  type SeriesRecord,
  waveOfSeries,
} from '../../../domain/series/state.js';
import { readSeries } from '../../../history/journals/series.js';
import { workflowNames } from '../../../history/waves/registry.js';
import { keepService, withServiceOnLoan } from '../../../worker/service/loan.js';
import { findSeries, openSeries } from '../../read/series.js';
import { poll } from '../../session/poll.js';
import { type Session, withSession, withWaves } from '../../session/service.js';
import { admitted, identityOf, requireFreeLane, startWorkflow } from '../admission.js';
import { unusedName } from '../intent.js';
import { type Preflight, requireAgreement, type StartOptions } from '../statement.js';
import { attach, type Started } from '../wave.js';

/** What a person is asked to agree to, and the part of the workflow's input that depends on the kind of series. */
export interface CheckedSeries<Input> extends Preflight {
  input: Omit<Input, 'identity' | 'state'>;
}

interface SeriesStart<Input> {
  kind: SeriesKind;
  lane: string;
  /** The name that a person gave. */
  name?: string;
  /** Finds the series to attach to. The default is the one with the given name, or else the one on the lane. */
  findRunning?(client: Client): Promise<SeriesRecord | undefined>;
  /** Works out what a new series would run. `check` runs its preflight, once the series has a name. */
  propose(client: Client | null): Promise<{ usualName: string; check(): Promise<CheckedSeries<Input>> }>;
}

async function findOnLane(
  client: Client,
  project: Project,
  { kind, lane, name }: SeriesStart<unknown>,
): Promise<SeriesRecord | undefined> {
  const named = name === undefined ? null : await findSeries(client, project, name);
  const open = named ?? (await openSeries(client, project)).find(({ identity }) => identity.lane === lane);
  if (!open || (open.state.kind === kind && (named || name === undefined))) return open;
  throw new UsageError(
    `${open.identity.name} has lane ${open.identity.lane}. Wait for it, or choose another --name and --lane.`,
  );
}

/** A series also takes the names of its waves. */
async function freeSeriesName(client: Client | null, project: Project, stem: string, fixed: boolean): Promise<string> {
  if (!NAME_PATTERN.test(waveOfSeries(`${stem}-99`, 9999)))
    throw new UsageError(`"${stem}" is too long a name. Use up to 70 characters.`);
  return unusedName(client, project, stem, { fixed, alsoTakes: (name) => waveOfSeries(name, 1) });
}

/** Attaches to the series if it runs already. Otherwise states it, asks, checks it, and starts its workflow. */
export function startSeries<Input extends SeriesInput>(
  project: Project,
  options: StartOptions,
  series: SeriesStart<Input>,
): Promise<Started> {
  return withServiceOnLoan(() => attachOrStart(project, options, series));
}

async function attachOrStart<Input extends SeriesInput>(
  project: Project,
  options: StartOptions,
  series: SeriesStart<Input>,
): Promise<Started> {
  const { kind, lane } = series;
  const { progress } = options;
  const locate = async (
    client: Client | null,
  ): Promise<{ name: string; check?: () => Promise<CheckedSeries<Input>> }> => {
    const running = client && (await (series.findRunning?.(client) ?? findOnLane(client, project, series)));
    if (running) return { name: running.identity.name };
    if (client) await requireFreeLane(client, project, lane);
    const { usualName, check } = await series.propose(client);
    return { name: await freeSeriesName(client, project, series.name ?? usualName, series.name !== undefined), check };
  };
  const { name, check } = await step('Reading the tasks', () => withWaves(project, locate, progress));
  if (!check) return attach(project, name, options);

  const { statement, trial, input } = await check();
  await requireAgreement(options, { ...statement, name, first: false });
  await trial();
  const { plan, settings } = statement;
  const state = newSeries(kind, plan.title, settings.flags.budgetUsd ?? settings.config.budget.usd ?? null, Date.now());
  const begin = async (session: Session): Promise<void> => {
    const { client } = session;
    const identity = await identityOf(session, project, name, lane);
    await admitted(client, project, async () => {
      // The same command, run twice at once, may just have started the series.
      if (await readSeries(client, project.name, name)) return keepService();
      await requireFreeLane(client, project, lane);
      options.signal?.throwIfAborted();
      await keepService();
      await startWorkflow(client, kind, identity, plan, { identity, ...input, state });
      // The next command to be admitted must find the series in the list.
      await poll(10, async () => (await workflowNames(client, project, [kind], 'all')).includes(name));
    });
  };
  await step(`Starting the ${kind}`, () => withSession(project, { need: 'current-worker', progress }, begin));
  return { name, attached: false };
}
