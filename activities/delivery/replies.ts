import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Conversations } from '../../adapters/forges/conversations.js';
import { openRemote } from '../../adapters/git/remote.js';
import { shortDigest } from '../../adapters/system/digest.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { redactKnown } from '../../adapters/system/secrets.js';
import { openTracker } from '../../adapters/trackers/trackers.js';
import { placeOf } from '../../adapters/workspace/place.js';
import type { Config } from '../../domain/config.js';
import { inertMarkdown } from '../../domain/documents/inert-markdown.js';
import { OutageError } from '../../domain/errors.js';
import { rowId, rowName, waveId } from '../../domain/ids.js';
import { findReceipt } from '../../domain/journal.js';
import { blocks } from '../../domain/markdown.js';
import { isHosted, sourceOfRow } from '../../domain/plan/row.js';
import { landedOf, stopOf } from '../../domain/row/record.js';
import type { Reply } from '../../domain/row/remarks.js';
import { isCommand, isWaves, marker, objectorsOf } from '../../domain/row/remarks.js';
import { staleness, wishOf } from '../../domain/row/replies.js';
import { dueStep } from '../../domain/row/steps.js';
import { tellingOf } from '../../domain/row/telling.js';
import { Control, Decision, parseSignal } from '../../domain/signals.js';
import { clip, listed, oneLine } from '../../domain/text.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';
import { readRow, readSpine, readWave } from '../../history/spine.js';
import type { HostContext } from '../context.js';

// A `/wave` comment on a row's issue or PR is a decision. Its id is the request's, so it counts once.

/** Where a wave's people talk, and which row each conversation is of. */
interface Venue {
  name: string;
  conversations: Conversations;
  rowOf(spine: Spine, on: string): SpineRow | undefined;
}

async function venuesOf({ root }: HostContext, { wave, plan, settings }: Spine, config: Config): Promise<Venue[]> {
  const venues: Venue[] = [];
  const source = plan.rows.map((spec) => sourceOfRow(wave, spec)).find(isHosted);
  if (source) {
    const { conversations } = await openTracker(source.store);
    const rowOf: Venue['rowOf'] = ({ rows }, on) =>
      rows.find(({ spec }) => spec.id === on && isHosted(sourceOfRow(wave, spec)));
    venues.push({ name: 'issue', conversations, rowOf });
  }
  for (const [repo, own] of Object.entries({ '': { config }, ...settings?.repos })) {
    const forge = (await openRemote(resolve(root, repo), own.config))?.forge;
    const rowOf: Venue['rowOf'] = ({ rows }, on) =>
      rows.find(({ spec, record }) => (spec.repo ?? '') === repo && String(record.delivery?.pr?.number) === on);
    if (forge) venues.push({ name: `pr${repo}`, conversations: forge.conversations, rowOf });
  }
  return venues;
}

/** A refusal, null if it was taken, or undefined if it must wait for the next look. */
type Heeded = string | null | undefined;

async function send(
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

async function heed(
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
  const wish = wishOf(redactKnown(reply.body));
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

async function look(
  context: HostContext,
  wave: Spine,
  venue: Venue,
  config: Config,
  signal: AbortSignal,
): Promise<void> {
  const { client, project, root } = context;
  const file = join(
    placeOf(root, { wave: wave.wave.name, run: wave.run, row: '@replies' }).dir,
    `${shortDigest(venue.name)}.json`,
  );
  const handled = new Set(await loadJson<string[]>(file));
  const all = await venue.conversations.replies(Math.floor(wave.createdAt / 1000) * 1000);
  const fresh = all.filter(
    ({ id, at, canWrite, isBot, edited, body }) =>
      !handled.has(id) && at + 1000 > wave.createdAt && canWrite && !isBot && !edited && !isWaves(body),
  );
  let spine: Spine | null = null;
  const waiting = new Set<string>();
  for (const reply of fresh.filter(({ on }) => !waiting.has(on))) {
    spine ??= (await readSpine(client, project, wave.wave.name)) as Spine;
    const row = venue.rowOf(spine, reply.on);
    const requestId = `reply-${shortDigest([venue.name, reply.id])}`;
    // A row that is opening its PR does not know its number yet.
    if (waiting.has(reply.on) || (!row && spine.rows.some(({ record }) => dueStep(record) === 'publish'))) continue;
    if (row && isCommand(reply.body)) {
      const refusal = await heed(context, spine, row, reply, requestId, config, signal);
      spine = null;
      if (refusal === undefined) {
        waiting.add(reply.on);
        continue;
      }
      const name = marker(requestId);
      const isAnswered = all.some(({ body }) => isWaves(body) && body.includes(requestId));
      if (!isAnswered)
        await (refusal === null
          ? venue.conversations.acknowledge(reply, name)
          : venue.conversations.say(reply.on, blocks(name, inertMarkdown(oneLine(refusal)))));
    } else if (row && stopOf(row.record)?.options.includes('answer') && !staleness(row.record, reply.at)) {
      await send(
        context,
        spine,
        row,
        { action: 'propose', text: clip(redactKnown(reply.body), 2000), by: reply.author, via: 'forge', requestId },
        signal,
      );
    }
    await saveJson(file, [...handled.add(reply.id)]);
  }
}

/** Runs until its wave ends. */
export async function watchReplies(
  context: HostContext,
  name: string,
  config: Config,
  signal: AbortSignal,
): Promise<void> {
  const wave = (await readWave(context.client, context.project, name)) as Spine;
  for (let pause = 0; ; ) {
    await sleep(pause, undefined, { signal });
    pause = config.host.pollSeconds * 1000;
    try {
      // One that was cancelled hears of that only with its next heartbeat.
      for (const venue of await venuesOf(context, wave, config))
        await oneAtATime(`replies:${name}`, () => look(context, wave, venue, config, signal));
    } catch (error) {
      if (!(error instanceof OutageError)) throw error;
      pause = Math.max(pause, (error.retryAt ?? 0) - Date.now());
    }
  }
}
