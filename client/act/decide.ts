import type { Client } from '@temporalio/client';
import { resolveCommit } from '../../adapters/git/repository.js';
import { freezeConfig } from '../../adapters/project/freeze-config.js';
import type { Project } from '../../adapters/project/project.js';
import { projectOf } from '../../adapters/sources/repositories.js';
import { readTextFile } from '../../adapters/system/text-file.js';
import { WaveError } from '../../domain/base/errors.js';
import { rowId, rowName } from '../../domain/base/ids.js';
import { findReceipt } from '../../domain/base/journal.js';
import { judgeDecision } from '../../domain/row/decisions.js';
import type { Disclosure } from '../../domain/row/ledger.js';
import { endingOf, isDropped, type RowState, stopOf } from '../../domain/row/record.js';
import { Decision, parseSignal } from '../../domain/row/signals.js';
import { needsAgent } from '../../domain/row/steps.js';
import { effectOf } from '../../domain/row/telling.js';
import type { SeriesRecord } from '../../domain/series/state.js';
import { readPlanDocument } from '../../domain/sources/plan-document/read.js';
import { taskOf } from '../../domain/task/compile-recipe.js';
import { type RowSpec, sourceOfRow } from '../../domain/task/plan-row.js';
import { SERIES_ROW } from '../../domain/views/series-status.js';
import { statusOf } from '../../domain/views/status.js';
import { flagsNow, type Spine, type SpineRow } from '../../domain/wave/spine.js';
import { unlessNotFound } from '../../history/events/events.js';
import { readRow, withRows } from '../../history/journals/spine.js';
import { findRow, findWave } from '../../history/waves/registry.js';
import { checkAgents } from '../preflight/preflight.js';
import { readNamedRow } from '../read/row.js';
import { findSeries } from '../read/series.js';
import { asSeries, requireOpen, requireOpenSeries } from '../read/wave-or-series.js';
import { refuseInsideRun } from '../session/operator.js';
import { poll } from '../session/poll.js';
import { awaitReceipt, envelope, RECEIPT_SECONDS, redacted, refuseIf, valid } from '../session/requests.js';
import { withServer, withSession } from '../session/service.js';
import { type Sent, sendRequest } from './signal.js';

export interface Decided extends Sent {
  row: string;
  /** What the decision did, as a sentence. */
  did: string;
  state: RowState;
  disclosures: Disclosure[];
}

/** A retry, or a word to a stopped row, starts its work again with the operator's present configuration and build. */
const startsAgain = ({ record }: SpineRow, { action }: Decision): boolean =>
  action === 'retry' || (action === 'tell' && Boolean(stopOf(record)));

/** The row's check as its plan has it now, so that a corrected one counts. */
async function currentChecks(project: Project, { wave }: Spine, spec: RowSpec): Promise<string[] | undefined> {
  const source = sourceOfRow(wave, spec);
  if (source.kind !== 'plan' || source.format) return undefined;
  const { path } = source;
  // A plan that has gone leaves the check as it was.
  const text = await readTextFile(project.root, path).catch(() => null);
  return text === null ? undefined : readPlanDocument(path, text).rows.find((row) => row.id === spec.id)?.checks;
}

/** Adds to the decision what only the operator's side knows, having checked it. */
async function complete(project: Project, spine: Spine, row: SpineRow, decision: Decision): Promise<Decision> {
  const { spec } = row;
  const flags = flagsNow(spine);
  if (decision.action === 'retry') await checkAgents(project, [spec], flags, decision.executor);
  if (startsAgain(row, decision)) {
    const config = await freezeConfig(await projectOf(project, spec), flags);
    return { config, checks: await currentChecks(project, spine, spec), ...decision } as Decision;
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
  const trySignal = async (): Promise<boolean> =>
    (await unlessNotFound(client.workflow.getHandle(workflowId).signal('decide', decision))) !== null;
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
  const need = startsAgain(row, decision) ? 'current-worker' : 'worker';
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

/** `stopId` is the question that is open now. A request that names its own keeps that. */
const decisionOn = (stopId: string | undefined, request: Decision): Decision =>
  valid(parseSignal(Decision, { ...envelope(), stopId, ...request }));

/** Answers the question that a war room itself asks between two waves. A `tell` counts as the answer. */
async function answerRoom(project: Project, room: SeriesRecord, request: Decision): Promise<Decided> {
  const { action } = request;
  const answer = { ...decisionOn(room.state.stop?.id, request), action: action === 'tell' ? 'answer' : action };
  requireOpenSeries(room);
  const { wave, applied } = await sendRequest(project, asSeries(project, room), 'decide', answer);
  return { wave, row: SERIES_ROW, did: `${wave} goes on.`, action, applied, state: 'dispatched', disclosures: [] };
}

/** Sends a decision to a row, and reads back what became of it. A refusal is a UsageError. */
export async function decide(
  project: Project,
  name: string | undefined,
  id: string,
  request: Decision,
): Promise<Decided> {
  refuseInsideRun();
  const given = await redacted(request);
  if (id.toLowerCase() === SERIES_ROW) {
    const series = await withServer(project, (client) => findSeries(client, project, name));
    // A campaign asks nothing by that name, and its plan may have such a row.
    if (series?.state.kind === 'room') return answerRoom(project, series, given);
  }
  const { spine, row } = await readNamedRow(project, name, id, requireOpen);
  refuseIf(row.terminated ? `The workflow of row ${row.spec.id} was terminated.` : null);
  // The page names the question that it showed. A page that showed no question answers none.
  const decision = decisionOn(request.via === 'page' ? undefined : stopOf(row.record)?.id, given);
  if (!findReceipt(row.record.receipts, decision.requestId))
    refuseIf(judgeDecision(row.record, taskOf(row.spec), decision));
  return send(project, spine, row, await complete(project, spine, row, decision));
}

/** Throws unless each of the ids names a row. */
export function requireRows(project: Project, name: string | undefined, ids: string[]): Promise<void> {
  return withServer(project, async (client) => {
    for (const id of ids) findRow(await findWave(client, project, name, id), id);
  });
}
