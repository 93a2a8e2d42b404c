import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openRemote } from '../../adapters/git/remote.js';
import { redactKnown } from '../../adapters/system/secrets.js';
import type { Config } from '../../domain/config.js';
import { rowId, rowName, waveId } from '../../domain/ids.js';
import { findReceipt } from '../../domain/journal.js';
import { landedOf, stopOf } from '../../domain/row/record.js';
import type { Reply } from '../../domain/row/remarks.js';
import { objectorsOf } from '../../domain/row/remarks.js';
import { staleness, wishIn } from '../../domain/row/replies.js';
import { tellingOf } from '../../domain/row/telling.js';
import { Control, Decision, parseSignal } from '../../domain/signals.js';
import { clip, listed, oneLine } from '../../domain/text.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { readRow, readWave } from '../../history/spine.js';
import type { HostContext } from '../context.js';

/** A refusal, null if it was taken, or undefined if it must wait for the next look. */
type Heeded = string | null | undefined;

export async function send(
  { client, project }: HostContext,
  spine: Spine,
  row: SpineRow,
  request: Decision | Control,
  signal: AbortSignal,
): Promise<Heeded> {
  const { name } = spine.wave;
  const isLanding = request.action === 'land';
  const parsed = isLanding ? parseSignal(Control, request) : parseSignal(Decision, request);
  if ('refusal' in parsed) return parsed.refusal;
  await client.workflow
    .getHandle(isLanding ? waveId(project, name) : rowId(project, name, row.spec.id))
    .signal(isLanding ? 'control' : 'decide', parsed.value);
  for (let pause = 50; pause < 20_000; pause *= 2) {
    await sleep(pause, undefined, { signal });
    const state = isLanding
      ? (await readWave(client, project, name))?.view
      : (await readRow(client, spine, row.spec)).record;
    const receipt = findReceipt(state?.receipts ?? [], request.requestId);
    if (receipt) return receipt.refusal;
  }
  return undefined;
}

/** A person who asks for the landing no longer stands by their own objections. */
async function landing(
  context: HostContext,
  spine: Spine,
  { spec, record }: SpineRow,
  { author }: Reply,
  config: Config,
): Promise<{ overComments: boolean } | string> {
  const [pr, stop] = [record.delivery?.pr, stopOf(record)];
  if (stop) return `It cannot land yet: ${clip(oneLine(stop.question), 200)}`;
  if (!pr || record.state !== 'pr-created') return 'It is not ready to land.';
  const hasLanded = (id: string): boolean => spine.rows.some((other) => other.spec.id === id && landedOf(other.record));
  const blockers = record.checkout?.builtOn.filter((base) => !hasLanded(base.row)) ?? [];
  if (blockers.length)
    return `It is built on ${listed(blockers.map(({ row }) => rowName(row)))}, which must land first.`;
  const own = spine.settings?.repos?.[spec.repo ?? '']?.config ?? config;
  const state = await (await openRemote(resolve(context.root, spec.repo ?? ''), own))?.forge?.look(pr);
  const objections = state ? objectorsOf(state, own.host.reviewBots, record.observed) : [];
  const others = objections.filter((objection) => objection.author !== author);
  return others.length
    ? `It cannot land yet: ${listed(others.map(({ why }) => why))}.`
    : { overComments: objections.length > 0 };
}

export async function heed(
  context: HostContext,
  spine: Spine,
  row: SpineRow,
  reply: Reply,
  requestId: string,
  config: Config,
  signal: AbortSignal,
): Promise<Heeded> {
  const { record } = row;
  const receipt = findReceipt([...record.receipts, ...spine.view.receipts], requestId);
  if (receipt) return receipt.refusal;
  if (reply.isSelf && !config.sandbox.enabled && config.host.replies !== 'self')
    return 'This account is also Wave\'s, and an agent could write as it. Turn the sandbox on, or set host.replies to "self".';
  const wish = wishIn({ ...reply, body: redactKnown(reply.body) });
  if ('refusal' in wish) return wish.refusal;
  const stale = (wish.action === 'approve' || wish.action === 'land') && staleness(record, reply.at);
  if (stale) return stale;
  const envelope = { by: clip(reply.author, 200), via: 'forge' as const, requestId };
  if (wish.action === 'land') {
    const way = await landing(context, spine, row, reply, config);
    return typeof way === 'string'
      ? way
      : send(context, spine, row, { ...envelope, action: 'land', rows: [record.id], ...way }, signal);
  }
  // In a moment it will be delivered, or have landed.
  if (record.phase.is === 'due' && !tellingOf(record)) return undefined;
  return send(context, spine, row, { ...envelope, ...wish, stopId: stopOf(record)?.id } as Decision, signal);
}
