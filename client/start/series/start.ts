import type { Client } from '@temporalio/client';
import type { Project } from '../../../adapters/project/project.js';
import { ownQueue } from '../../../adapters/system/build.js';
import { UsageError } from '../../../domain/base/errors.js';
import { NAME_PATTERN, waveId } from '../../../domain/base/ids.js';
import {
  newSeries,
  type SeriesIdentity,
  type SeriesKind,
  type SeriesState,
  waveOfSeries,
} from '../../../domain/series/state.js';
import { summaryLine } from '../../../domain/views/documents/web-ui.js';
import { projectAttribute } from '../../../domain/wave/input.js';
import { readSeries } from '../../../history/journals/series.js';
import { workflowNames } from '../../../history/waves/registry.js';
import { hostId } from '../../../worker/home/host-id.js';
import { findSeries, openSeries } from '../../read/series.js';
import { poll } from '../../session/poll.js';
import { withSession } from '../../session/service.js';
import { admitted, requireFreeLane } from '../admission.js';
import { unusedName } from '../intent.js';
import type { Started, StartOptions, Statement } from '../wave.js';

/** A series also takes the names of its waves. */
export async function freeSeriesName(client: Client, project: Project, stem: string, fixed: boolean): Promise<string> {
  if (!NAME_PATTERN.test(waveOfSeries(`${stem}-99`, 9999)))
    throw new UsageError(`"${stem}" is too long a name. Use up to 70 characters.`);
  return unusedName(client, project, stem, { fixed, alsoTakes: (name) => waveOfSeries(name, 1) });
}

/** The series of this kind to attach to, or else a free name for one on a free lane. */
export async function claimSeries(
  client: Client,
  project: Project,
  { kind, lane, name }: { kind: SeriesKind; lane: string; name?: string },
  usualName: () => Promise<string>,
): Promise<Started> {
  const named = name === undefined ? null : await findSeries(client, project, name);
  const open = named ?? (await openSeries(client, project)).find(({ identity }) => identity.lane === lane);
  if (open?.state.kind === kind && (named || name === undefined)) return { name: open.identity.name, attached: true };
  if (open)
    throw new UsageError(
      `${open.identity.name} has lane ${open.identity.lane}. Wait for it, or choose another --name and --lane.`,
    );
  await requireFreeLane(client, project, lane);
  const usual = await usualName();
  return { name: await freeSeriesName(client, project, name ?? usual, name !== undefined), attached: false };
}

/** States the series, asks, and starts its workflow, unless one of its name has just been started. */
export async function startSeries(
  project: Project,
  { kind, lane, statement }: { kind: SeriesKind; lane: string; statement: Statement },
  { confirm, progress }: StartOptions,
  inputFor: (identity: SeriesIdentity, state: SeriesState) => object,
): Promise<Started> {
  if (confirm && !(await confirm(statement))) throw new UsageError('Nothing was started.');
  const { name, plan, settings } = statement;
  const state = newSeries(kind, plan.title, settings.flags.budgetUsd ?? settings.config.budget.usd ?? null, Date.now());
  await withSession(project, { need: 'current-worker', progress }, async (session) => {
    const { client } = session;
    const searchable = await session.hasSearchAttributes();
    const identity = { project: project.name, name, lane, home: await hostId(project.root), searchable };
    await admitted(client, project, async () => {
      if (await readSeries(client, project.name, name)) return;
      await requireFreeLane(client, project, lane);
      await client.workflow.start(kind, {
        workflowId: waveId(project.name, name),
        taskQueue: ownQueue(project.name),
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        args: [inputFor(identity, state)],
        staticSummary: summaryLine(`${name}: ${plan.title}`),
        typedSearchAttributes: projectAttribute(identity),
      });
      // The next command to be admitted must find it in the list.
      await poll(10, async () => (await workflowNames(client, project, [kind], 'all')).includes(name));
    });
  });
  return { name, attached: false };
}
