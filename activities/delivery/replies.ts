import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { reviewReaderOf } from '../../adapters/forges/review-reader.js';
import { openRemote } from '../../adapters/git/remote.js';
import { shortDigest } from '../../adapters/system/digest.js';
import { loadJson, saveJson } from '../../adapters/system/files.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import { redactKnown } from '../../adapters/system/secrets.js';
import type { Workspace } from '../../adapters/workspace/place.js';
import { placeOf } from '../../adapters/workspace/place.js';
import type { Config } from '../../domain/config.js';
import { inertMarkdown } from '../../domain/documents/inert-markdown.js';
import { OutageError } from '../../domain/errors.js';
import { blocks } from '../../domain/markdown.js';
import { stopOf } from '../../domain/row/record.js';
import type { Remark } from '../../domain/row/remarks.js';
import { isCommand, isHeeded, isWaves, marker } from '../../domain/row/remarks.js';
import { staleness } from '../../domain/row/replies.js';
import { clip, oneLine } from '../../domain/text.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readSpine, readWave } from '../../history/spine.js';
import type { HostContext } from '../context.js';
import { heed, send } from './heed.js';
import { isPublishing, type Venue, venuesOf } from './venues.js';

// A `/wave` comment on a row's issue or PR is a decision. Its id is the request's, so it counts once.

/** What has been read at one venue. Losing it repeats nothing, since the journals and Wave's answers show the same. */
interface Heard {
  since: number;
  /** By a remark's id, a digest of its text. */
  judged: Record<string, string>;
}

const folderOf = (home: string, { wave, run }: { wave: string; run: string }): string =>
  placeOf(home, { wave, run, row: '@replies' }).dir;

const fileIn = (folder: string, root: string | null): string => join(folder, `heard-${shortDigest([root])}.json`);

const isFresh = ({ since, judged }: Heard, remark: Remark): boolean =>
  isHeeded(remark, since) && judged[remark.id] !== shortDigest([remark.body]);

/** False if a command for a row at rest is still to be judged. */
async function look(
  context: HostContext,
  wave: Spine,
  venue: Venue,
  config: Config,
  signal: AbortSignal,
): Promise<boolean> {
  const { client, project, root } = context;
  const file = fileIn(folderOf(root, { wave: wave.wave.name, run: wave.run }), venue.root);
  const kept = await loadJson<Heard>(file);
  const heard = kept ?? { since: wave.createdAt, judged: {} };
  if (!kept) await saveJson(file, heard);
  let known: Spine | null = null;
  const current = async (): Promise<Spine> => (known ??= (await readSpine(client, project, wave.wave.name)) as Spine);
  const comments = await venue.conversations.replies(Math.floor(wave.createdAt / 1000) * 1000);
  const isComment = ({ id }: Remark): boolean => comments.some((one) => one.id === id);
  const reviews = (await venue.reviews(current)).filter((one) => !isComment(one));
  // A review's line comments come before its own text, which may say to land.
  const all = [...comments, ...reviews].sort((a, b) => a.at - b.at || Number(!a.place) - Number(!b.place));
  const waiting = new Set<string>();
  let isComplete = true;
  for (const reply of all.filter((one) => isFresh(heard, one))) {
    const spine = await current();
    const row = venue.rowOf(spine, reply.on);
    const requestId = `reply-${shortDigest([venue.name, reply.id])}`;
    if (waiting.has(reply.on) || (!row && isPublishing(spine))) continue;
    if (row && isCommand(reply.body)) {
      const isAnswered = all.some(({ body }) => isWaves(body) && body.includes(requestId));
      const edited = reply.edited || reply.id in heard.judged;
      const refusal = isAnswered
        ? null
        : await heed(context, spine, row, { ...reply, edited }, requestId, config, signal);
      known = null;
      if (refusal === undefined) {
        waiting.add(reply.on);
        isComplete &&= row.record.phase.is === 'due';
        continue;
      }
      const name = marker(requestId);
      if (!isAnswered)
        await (refusal === null && isComment(reply)
          ? venue.conversations.acknowledge(reply, name)
          : venue.conversations.say(reply.on, blocks(name, inertMarkdown(oneLine(refusal ?? 'Seen.')))));
    } else if (
      row &&
      isComment(reply) &&
      !reply.edited &&
      stopOf(row.record)?.options.includes('answer') &&
      !staleness(row.record, reply.at)
    ) {
      await send(
        context,
        spine,
        row,
        { action: 'propose', text: clip(redactKnown(reply.body), 2000), by: reply.author, via: 'forge', requestId },
        signal,
      );
    }
    heard.judged[reply.id] = shortDigest([reply.body]);
    await saveJson(file, heard);
  }
  return isComplete;
}

async function lookEverywhere(
  context: HostContext,
  wave: Spine,
  config: Config,
  signal: AbortSignal,
): Promise<boolean> {
  const looks: boolean[] = [];
  // One that was cancelled hears of that only with its next heartbeat.
  for (const venue of await venuesOf(context.root, wave, config))
    looks.push(await oneAtATime(`replies:${wave.wave.name}`, () => look(context, wave, venue, config, signal)));
  return looks.every(Boolean);
}

/**
 * Returns once every command written so far has been judged. Only a row that is pushing or merging hears its own
 * later, since it may be waiting for the caller. `config` is the wave's own.
 */
export async function hearReplies(
  context: HostContext,
  name: string,
  config: Config,
  signal: AbortSignal,
): Promise<void> {
  const wave = (await readWave(context.client, context.project, name)) as Spine;
  // With nothing heard, no command counts as unanswered.
  if (!config.host.replies)
    return rm(folderOf(context.root, { wave: name, run: wave.run }), { recursive: true, force: true });
  while (!(await lookEverywhere(context, wave, config, signal))) signal.throwIfAborted();
}

/** The commands among a PR's remarks that count and have not been judged. The next `hearReplies` judges them. */
export async function unansweredCommands({ ref, place, config }: Workspace, remarks: Remark[]): Promise<Remark[]> {
  const heard = await loadJson<Heard>(fileIn(folderOf(place.home, ref), place.root));
  const commands = remarks.filter((remark) => heard && isCommand(remark.body) && isFresh(heard, remark));
  const forge = commands.length ? (await openRemote(place.root, config))?.forge : null;
  if (forge) reviewReaderOf(forge, ref).forget();
  return commands;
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
      await lookEverywhere(context, wave, config, signal);
    } catch (error) {
      if (!(error instanceof OutageError)) throw error;
      pause = Math.max(pause, (error.retryAt ?? 0) - Date.now());
    }
  }
}
