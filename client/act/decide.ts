import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { resolveCommit } from '../../adapters/git/repository.js';
import { freezeConfig } from '../../adapters/project/freeze-config.js';
import type { Project } from '../../adapters/project/project.js';
import { projectOf } from '../../adapters/sources/repositories.js';
import { thisBuild } from '../../adapters/system/build.js';
import { readTextFile } from '../../adapters/system/text-file.js';
import { isNewer, needsUpgrade } from '../../domain/base/build.js';
import { UsageError, WaveError } from '../../domain/base/errors.js';
import { namesRow, rowId, rowName, waveId } from '../../domain/base/ids.js';
import { findReceipt } from '../../domain/base/journal.js';
import { clip } from '../../domain/base/text.js';
import { judgeDecision } from '../../domain/row/decisions.js';
import type { Disclosure } from '../../domain/row/ledger.js';
import { endingOf, isDropped, type RowState, stopOf } from '../../domain/row/record.js';
import { Decision, parseSignal } from '../../domain/row/signals.js';
import { needsAgent } from '../../domain/row/steps.js';
import { effectOf } from '../../domain/row/telling.js';
import type { SeriesRecord } from '../../domain/series/state.js';
import { readPlanDocument } from '../../domain/sources/plan-document/read.js';
import { type RowSpec, sourceOfRow } from '../../domain/task/plan-row.js';
import { taskOf } from '../../domain/task/recipes.js';
import type { Settings } from '../../domain/task/settings.js';
import { SERIES_ROW } from '../../domain/views/series-status.js';
import { statusOf } from '../../domain/views/status.js';
import { judgeControl } from '../../domain/wave/control.js';
import { Control, type LandControl } from '../../domain/wave/signals.js';
import { boardOf, flagsNow, isOver, isSettled, type Spine, type SpineRow } from '../../domain/wave/spine.js';
import { readRow, readSpine, readWave, withRows } from '../../history/journals/spine.js';
import { findRow, findWave } from '../../history/waves/registry.js';
import { checkAgents } from '../preflight/preflight.js';
import { requireLandedBase } from '../read/lane-status.js';
import { findSeries, wavesOf } from '../read/series.js';
import { refuseInsideRun } from '../session/operator.js';
import { poll } from '../session/poll.js';
import { awaitReceipt, envelope, RECEIPT_SECONDS, redacted, refuseIf, valid } from '../session/requests.js';
import { type Need, withSession } from '../session/service.js';
import { afterClearingUp } from './clearing-up.js';
import { withCommits } from './land-request.js';
import { requirePrices } from './prices.js';
import { signalSeries } from './signal-series.js';

export interface Sent {
  wave: string;
  action: string;
  /** False if the request is stored, and no Temporal worker has judged it yet. */
  applied: boolean;
}

export interface Controlled extends Sent {
  /** The rows that a watch was told to land. */
  rows?: string[];
}

export interface Decided extends Sent {
  row: string;
  /** What it did, as a sentence. */
  did: string;
  state: RowState;
  disclosures: Disclosure[];
}

export async function openWave(
  client: Client,
  project: Project,
  name: string | undefined,
  row?: string,
): Promise<Spine> {
  const wave = await findWave(client, project, name, row);
  if (isOver(wave)) throw new UsageError(`Wave ${wave.wave.name} has ended, and takes no more decisions.`);
  if (isNewer(wave.build, thisBuild()))
    throw new UsageError(needsUpgrade(`Wave ${wave.wave.name}`, wave.build.version));
  return wave;
}

/** The row's check as its plan has it now, so that a corrected one counts. */
async function currentChecks(project: Project, { wave }: Spine, spec: RowSpec): Promise<string[] | undefined> {
  const source = sourceOfRow(wave, spec);
  if (source.kind !== 'plan' || source.format) return undefined;
  const { path } = source;
  // A plan that has gone leaves the check as it was.
  const text = await readTextFile(project.root, path).catch(() => null);
  return text === null ? undefined : readPlanDocument(path, text).rows.find((row) => row.id === spec.id)?.checks;
}

/** Adds what only the operator's side knows, having checked it. */
async function complete(
  project: Project,
  spine: Spine,
  { spec, record }: SpineRow,
  decision: Decision,
): Promise<Decision> {
  const flags = flagsNow(spine);
  if (decision.action === 'retry') await checkAgents(project, [spec], flags, decision.executor);
  if (decision.action === 'retry' || (decision.action === 'tell' && stopOf(record))) {
    const config = await freezeConfig(await projectOf(project, spec), flags);
    return { config, checks: await currentChecks(project, spine, spec), ...decision };
  }
  if (decision.action !== 're-review') return decision;
  const { root } = await projectOf(project, spec);
  if (decision.executor) await checkAgents(project, [spec], flags, decision.executor);
  const anchor = decision.anchor && (await resolveCommit(root, decision.anchor));
  refuseIf(anchor === null ? `"${decision.anchor}" is not a commit of this repository.` : null);
  return { ...decision, anchor: anchor ?? undefined };
}

/** While its wave is carried over, a row is for a moment between two runs. */
async function signalRow(client: Client, workflowId: string, decision: Decision): Promise<void> {
  const trySignal = (): Promise<boolean> =>
    client.workflow
      .getHandle(workflowId)
      .signal('decide', decision)
      .then(
        () => true,
        (error) => (error instanceof WorkflowNotFoundError ? false : Promise.reject(error)),
      );
  if (!(await poll(RECEIPT_SECONDS, trySignal)))
    throw new WaveError("The row's workflow is not running, so nothing was decided. Try again in a moment.");
}

/** Why no agent of the wave starts now. */
async function haltOfWave(client: Client, spine: Spine): Promise<string | null> {
  if (!spine.view.paused && spine.view.budgetUsd === null) return null;
  const { halted } = statusOf(await withRows(client, spine), Date.now());
  return (
    halted &&
    `${halted === 'paused' ? 'the wave is paused' : 'the budget is spent'}, so no agent starts until it is resumed`
  );
}

async function send(project: Project, spine: Spine, row: SpineRow, decision: Decision): Promise<Decided> {
  const need: Need =
    decision.action === 'retry' || (decision.action === 'tell' && stopOf(row.record)) ? 'current-worker' : 'worker';
  return withSession(project, { need }, async ({ client }) => {
    const { name } = spine.wave;
    await signalRow(client, rowId(project.name, name, row.spec.id), decision);
    const { receipt, state: record = row.record } = await awaitReceipt(
      decision.requestId,
      async () => (await readRow(client, spine, row.spec)).record,
      (now) => (!endingOf(now) || isDropped(now)) && !now.taking,
    );
    const { state, disclosures } = record;
    const isKept = needsAgent(record) || (decision.action === 'tell' && !stopOf(record));
    const halt = isKept && (await haltOfWave(client, spine));
    const did = `${rowName(record.id)} ${halt ? `has your word, and waits: ${halt}` : effectOf(row.record, decision)}.`;
    return {
      did,
      wave: name,
      row: record.id,
      action: decision.action,
      applied: receipt !== undefined,
      state,
      disclosures,
    };
  });
}

const seriesNamed = (project: Project, name: string | undefined): Promise<SeriesRecord | null> =>
  withSession(project, { need: 'server' }, ({ client }) => findSeries(client, project, name));

/** Sends a decision to a row, and reads back what became of it. A refusal is a UsageError. */
export async function decide(
  project: Project,
  name: string | undefined,
  id: string,
  request: Decision,
): Promise<Decided> {
  refuseInsideRun();
  const given = await redacted(request);
  const parsed = (stopId: string | undefined): Decision =>
    valid(parseSignal(Decision, { ...envelope(), stopId, ...given }));
  const series = id.toLowerCase() === SERIES_ROW ? await seriesNamed(project, name) : null;
  // A campaign asks nothing by that name, and its plan may have such a row.
  if (series?.state.kind === 'room') {
    const applied = await signalSeries(
      project,
      series,
      'decide',
      request.action === 'tell'
        ? ({ ...parsed(series.state.stop?.id), action: 'answer' } as Decision)
        : parsed(series.state.stop?.id),
    );
    return {
      wave: series.identity.name,
      row: SERIES_ROW,
      did: `${series.identity.name} goes on.`,
      action: request.action,
      applied,
      state: 'dispatched',
      disclosures: [],
    };
  }
  const { spine, row } = await withSession(project, { need: 'server' }, async ({ client }) => {
    const wave = await openWave(client, project, name, id);
    return { spine: wave, row: await readRow(client, wave, findRow(wave, id).spec) };
  });
  refuseIf(row.terminated ? `The workflow of row ${row.spec.id} was terminated.` : null);
  // The page names the question that it showed. If it showed none, it answers none.
  const decision = parsed(request.via === 'page' ? undefined : stopOf(row.record)?.id);
  if (!findReceipt(row.record.receipts, decision.requestId))
    refuseIf(judgeDecision(row.record, taskOf(row.spec), decision));
  return send(project, spine, row, await complete(project, spine, row, decision));
}

/** Throws unless each names a row. */
export function requireRows(project: Project, name: string | undefined, ids: string[]): Promise<void> {
  return withSession(project, { need: 'server' }, async ({ client }) => {
    for (const id of ids) findRow(await findWave(client, project, name, id), id);
  });
}

/** A watch's ready rows may lie in several waves. It lands those that are ready now, and none that a person has yet to see. */
async function landWatch(project: Project, watch: SeriesRecord, asked: LandControl): Promise<Controlled> {
  const { name } = watch.identity;
  const spines = await withSession(project, { need: 'server' }, ({ client }) => wavesOf(client, project, watch));
  const ready = spines.flatMap(({ wave, rows, terminated }) =>
    rows.flatMap(({ spec, record }) =>
      record.state === 'pr-created' && !terminated ? { wave: wave.name, id: spec.id } : [],
    ),
  );
  const unready = asked.rows?.find((typed) => !ready.some(({ id }) => namesRow(typed, id)));
  refuseIf(unready && `${name} has no row "${clip(unready, 80)}" that is ready to land.`);
  const rows = ready.filter(({ id }) => asked.rows?.some((typed) => namesRow(typed, id)) ?? true);
  let applied = true;
  for (const wave of new Set(rows.map((row) => row.wave))) {
    const own = rows.filter((row) => row.wave === wave).map(({ id }) => id);
    const shown = asked.shown && Object.fromEntries(Object.entries(asked.shown).filter(([id]) => own.includes(id)));
    applied = (await control(project, wave, { ...asked, rows: own, shown })).applied && applied;
  }
  return { wave: name, action: 'land', applied, rows: rows.map(({ id }) => id) };
}

async function landingOf(project: Project, spine: Spine, request: LandControl): Promise<LandControl> {
  await requireLandedBase(project, spine);
  const { name } = spine.wave;
  const opposed = spine.rows.filter(
    ({ spec, record }) =>
      (request.rows?.includes(spec.id) ?? true) && stopOf(record)?.reason === 'changes-requested-on-pr',
  );
  if (!request.overComments || !opposed.length) return withCommits(spine, request);
  for (const { spec, record } of opposed)
    await decide(project, name, spec.id, {
      action: 'release',
      reason: 'To land over the comments',
      stopId: stopOf(record)?.id,
    });
  return withCommits(await withSession(project, { need: 'server' }, ({ client }) => withRows(client, spine)), request);
}

/** Pauses, resumes, cancels, lands or closes a wave. A cancel returns once its agents have ended and their work is saved. */
export async function control(project: Project, name: string | undefined, request: Control): Promise<Controlled> {
  refuseInsideRun();
  const asked = valid(parseSignal(Control, { ...envelope(), ...request }));
  const withConfig = async (flags?: Settings['flags']): Promise<Control> =>
    asked.action === 'resume' ? { config: await freezeConfig(project, flags), ...asked } : asked;
  const series = asked.action === 'close' ? null : await seriesNamed(project, name);
  if (asked.action === 'land' && series?.state.watch) return landWatch(project, series, asked);
  // It takes up the configuration as it is now.
  if (asked.action === 'resume' && series) await requirePrices(project, series, asked.budgetUsd);
  if (series && asked.action !== 'land')
    return {
      wave: series.identity.name,
      action: asked.action,
      applied: await signalSeries(project, series, 'control', await withConfig(series.flags)),
    };
  const found = await withSession(project, { need: 'server' }, async ({ client }) =>
    withRows(client, await openWave(client, project, name)),
  );
  const spine = asked.action === 'close' ? await afterClearingUp(project, found) : found;
  const wave = spine.wave.name;
  const named =
    asked.action === 'land'
      ? { ...asked, rows: asked.rows?.map((id) => findRow(spine, id).spec.id) }
      : await withConfig(spine.settings?.flags);
  refuseIf(judgeControl(spine.view, wave, boardOf(spine), named));
  const signal = named.action === 'land' ? await landingOf(project, spine, named) : named;
  if (signal.action === 'resume') await checkAgents(project, spine.plan.rows, flagsNow(spine, signal.budgetUsd));

  return withSession(project, { need: 'worker' }, async ({ client }) => {
    // The wave judges a close by its rows' news, so that of a decision just made must have arrived.
    if (signal.action === 'close')
      await poll(RECEIPT_SECONDS, async () => isSettled((await readSpine(client, project.name, wave)) ?? spine));
    await client.workflow.getHandle(waveId(project.name, wave)).signal('control', signal);
    const { receipt } = await awaitReceipt(
      signal.requestId,
      async () => (await readWave(client, project.name, wave))?.view,
      ({ settled }) => signal.action !== 'cancel' || Boolean(settled),
    );
    return { wave, action: signal.action, applied: receipt !== undefined };
  });
}
