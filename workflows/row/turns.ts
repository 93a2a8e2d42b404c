// How a row and its wave talk. The wave sends orders, among them a grant of a slot. The row hands the slot back with
// an update when it has nothing left that it may do.

import { condition } from '@temporalio/workflow';
import { clip } from '../../domain/base/text.js';
import { converses } from '../../domain/config/descriptors/clis.js';
import type { Obstacle } from '../../domain/row/delivery.js';
import type { ForgeEvent } from '../../domain/row/forge-events.js';
import { isLandingNews } from '../../domain/row/forge-events.js';
import { openRun } from '../../domain/row/ledger.js';
import { emptiedBy, nothingToDoOf } from '../../domain/row/nothing-to-do.js';
import type { RowOrders, Turn } from '../../domain/row/orders.js';
import { isAtRest, isMerging } from '../../domain/row/record.js';
import { entryOnNews } from '../../domain/row/routing-delivery.js';
import { updateOf } from '../../domain/wave/row-update.js';
import { isHistoryLong } from '../common/carry.js';
import { fromParent } from '../common/family.js';
import type { RowRun } from './row-run.js';
import { follow, lockForMerge } from './step.js';

export function obey(row: RowRun, payload: unknown): void {
  const orders = fromParent<RowOrders>(payload);
  if (!orders) return;
  const { slot, record } = row;
  row.adopt(orders);
  slot.grant = orders.grant ?? slot.grant;
  if (orders.grant || orders.ceilingUsd === 0) slot.ceilingUsd = orders.ceilingUsd;
  if (orders.ceilingUsd === 0) interruptAgent(row);
  slot.halted = orders.halted ?? slot.halted;
  slot.limits = orders.limits ?? slot.limits;
  slot.closing ||= orders.close === true && (record.phase.is === 'dropped' || isAtRest(record));
  if (orders.withdraw) withdraw(row, orders.withdraw);
}

/**
 * Interrupts the row's agent. A custom agent is left to finish, since it could not be resumed and would not report its
 * cost.
 */
function interruptAgent(row: RowRun): void {
  const run = openRun(row.record);
  if (run && converses(run.agent.executor) && row.hasSettings)
    row.errand('Interrupt its agent', (a) => a.interruptAgent({ job: row.job, key: run.key }), row.host);
}

/** Parks the row. A delivered row stays delivered, and only its landing is called off. */
export function withdraw(row: RowRun, reason: string): void {
  const { record } = row;
  if (isMerging(record) && row.stepScope) row.stepScope.cancel();
  else if (isMerging(record)) row.write({ type: 'turn-ended', held: null });
  else if (record.phase.is === 'due' || record.phase.is === 'stopped')
    row.write({ type: 'withdrawn', reason: clip(reason, 500) });
}

/** Begins a turn. Every turn but `work` brings news from the wave or its merge queue, which is journalled here. */
function beginTurn(row: RowRun, turn: Turn): void {
  row.slot.begin(turn, row.record);
  row.forgetText();
  switch (turn.for) {
    case 'work':
      break;
    case 'land':
    case 'restack':
      lockForMerge(row, turn.for);
      break;
    case 'republish':
      row.write({ type: 'turn-begun', step: 'publish' });
      break;
    case 'landed':
      row.write({ type: 'landed', landed: turn.landed });
      break;
    // The merge queue lets the row go unmerged. This is not `wave release`.
    case 'release': {
      const { why: held = null, ...terms } = turn.held ?? {};
      row.write({ type: 'turn-ended', held, ...terms });
      break;
    }
    case 'obstacle':
      meetObstacle(row, turn.obstacle);
      break;
    case 'empty':
      row.write({ type: 'emptied', claim: emptiedBy(turn.rows, row.record.delivery?.head ?? '') });
      break;
    case 'original-changed':
      row.write({ type: 'original-changed' });
      break;
    case 'remake':
      row.write({ type: 'tainted' });
      break;
    case 'return':
      row.write({ type: 'returning', keep: turn.keep });
      break;
    case 'blockers':
      follow(row, { of: 'blockers', change: turn.change });
      break;
    case 'shed':
      row.write({ type: 'shedding', change: turn.change });
      break;
    case 'objection':
      follow(row, { of: 'wave', objection: turn.objection });
      break;
    case 'rerun':
      row.write({ type: 'outdated' });
      break;
    case 'unblock':
      row.write({ type: 'unblocked' });
      break;
    case 'forge':
      hearFromForge(row, turn.event);
  }
}

function meetObstacle(row: RowRun, obstacle: Obstacle): void {
  if (obstacle.kind === 'objection') row.write({ type: 'observed', key: obstacle.event.key });
  follow(row, { of: 'land', obstacle, head: row.record.delivery?.head ?? '' });
}

function hearFromForge(row: RowRun, event: ForgeEvent): void {
  // The only PR that is watched for a row with nothing to do is its original's.
  if (nothingToDoOf(row.record)) {
    row.write(
      event.kind === 'merged' ? { type: 'original-merged', commit: event.commit } : { type: 'original-changed' },
    );
    return;
  }
  if (event.kind === 'commented') {
    row.write({ type: 'heard', remarks: event.remarks });
    return;
  }
  if (event.kind !== 'unheld' && event.kind !== 'opposed') row.write({ type: 'observed', key: event.key });
  // Nothing says how a person merged the PR, so assume a squash: a needless restack does no harm.
  if (event.kind === 'merged') row.write({ type: 'landed', landed: { commit: event.commit, squashed: true } });
  else if (isLandingNews(event)) row.write(entryOnNews(row.record, event));
  else follow(row, { of: 'forge', event });
}

/**
 * Whether an ending row can save its work. That needs the wave's settings, which a carried-over row may not have yet.
 */
const mayRetire = (row: RowRun): boolean =>
  row.record.phase.is === 'ending' && (row.hasSettings || row.record.checkout === null);

async function handBack(row: RowRun): Promise<void> {
  await condition(() => row.errands === 0 && row.marker.caughtUp);
  // A park that came during that wait is carried out first.
  if (mayRetire(row)) return;
  row.slot.end(row.record.revision);
  await row.tellWave(updateOf(row.record));
}

/** Returns once the row may take its next step. False means that this run of the workflow is over. */
export async function awaitTurn(row: RowRun): Promise<boolean> {
  const { slot } = row;
  const isGranted = (): boolean => row.hasSettings && slot.grant?.revision === row.record.revision;
  while (!mayRetire(row) && !slot.allows(row)) {
    row.show();
    if (slot.owesUpdate(row.record)) await handBack(row);
    else if (slot.closing) return row.marker.reconcile().then(() => false);
    else if (slot.grant && isGranted()) beginTurn(row, slot.grant.turn);
    // The wave then starts a new run of the row, which goes on from the journal.
    else if (isHistoryLong(row.began)) return false;
    else await condition(() => isGranted() || slot.owesUpdate(row.record) || slot.closing || mayRetire(row));
  }
  return true;
}
