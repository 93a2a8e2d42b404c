// A wave's one poller. Each round reads the replies on the wave's issues and PRs, and then looks for events on each
// repository's PRs, using the same list of changed PRs. A reply is acted on here, and an event is returned to the wave.

import { resolve } from 'node:path';
import { Context } from '@temporalio/activity';
import type { Forge } from '../../adapters/hosted/forge/forge.js';
import type { RowEvent, WatchedPullRequest } from '../../adapters/hosted/forge/pull-request-poller.js';
import { PullRequestPoller } from '../../adapters/hosted/forge/pull-request-poller.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import { WaveError } from '../../domain/base/errors.js';
import { waveId } from '../../domain/base/ids.js';
import type { Config } from '../../domain/config/config.js';
import type { Spine } from '../../domain/wave/spine.js';
import { fetchEvents } from '../../history/events/events.js';
import { LiveUpdates } from '../../history/events/live-updates.js';
import { HistoryTail } from '../../history/events/tail.js';
import { readSpine } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';
import { readReplies } from '../replies/replies.js';
import { type PollResult, pollUntilNews, type TimedReading } from './poll-rounds.js';

export interface PollRequest {
  /** The configuration of each repository that is on a forge. The wave's own has the empty name. */
  repos: Record<string, Config>;
  /** The wave's own configuration, if replies are to be read. */
  replies: Config | null;
  /** Goes up when the wave is resumed or gains a tracker or repository. Every reading then starts afresh. */
  generation: number;
}

/** What outlasts one call of the activity, since each event ends a call. */
interface PollState {
  /** The wave as it was when the polling began. */
  wave: Spine;
  readings: TimedReading[];
  updates: LiveUpdates;
  pollers: Map<Forge, PullRequestPoller>;
}

const calls = new Map<string, { key: string; state: PollState; replaced: AbortController }>();

/** The next call comes at once, unless the wave has closed. */
const KEEP_STATE_MS = 10_000;

function watchedIn(updates: LiveUpdates, repo: string): WatchedPullRequest[] {
  return updates.all.flatMap(({ row, revision, phase, head, delivery, stop, nothingToDo }) => {
    const pr = nothingToDo?.pr?.isMerged ? null : (nothingToDo?.pr ?? delivery?.pr);
    if (!pr || !delivery || delivery.landed || updates.repoOf.get(row) !== repo) return [];
    if (phase !== 'delivered' && phase !== 'stopped') return [];
    return {
      row,
      revision,
      head: nothingToDo ? pr.head : head,
      pr,
      isOriginal: nothingToDo !== undefined,
      observed: delivery.observed,
      base: updates.baseOf.get(repo) ?? '',
      held: delivery.held,
      stopped: phase === 'stopped',
      stoppedByCi: stop?.reason === 'ci-failed',
    };
  });
}

async function pollerOf({ pollers }: PollState, root: string, config: Config): Promise<PullRequestPoller> {
  const forge = (await openRemote(root, config))?.forge;
  if (!forge) throw new WaveError('host.kind no longer names a forge.');
  const poller = pollers.get(forge) ?? new PullRequestPoller(forge);
  pollers.set(forge, poller);
  return poller;
}

async function firstState(
  { client, project }: HostContext,
  name: string,
  runId: string,
  { repos, replies }: PollRequest,
): Promise<PollState> {
  const configs: [string | null, Config][] = Object.entries(repos);
  // The replies come first, since their reading needs a list of changed PRs that is newer than its comments.
  if (replies) configs.unshift([null, replies]);
  const wave = (await readSpine(client, project, name)) as Spine;
  const readings = configs.map(([repo, config]) => ({ repo, config, dueAt: 0, faults: 0 }));
  return { wave, readings, updates: new LiveUpdates(wave, runId), pollers: new Map() };
}

/** Polls until something has happened to one of the wave's PRs, or a reading has failed. */
export async function watchPullRequestsAndReplies(
  context: HostContext,
  name: string,
  request: PollRequest,
  cancelled: AbortSignal,
): Promise<PollResult> {
  const { client, project, root } = context;
  const execution = { workflowId: waveId(project, name), runId: Context.current().info.workflowExecution?.runId ?? '' };
  const key = JSON.stringify([execution.runId, request]);
  const last = calls.get(name);
  // A cancelled call would hear of that only with its next heartbeat.
  last?.replaced.abort();
  const state = last?.key === key ? last.state : await firstState(context, name, execution.runId, request);
  const replaced = new AbortController();
  calls.set(name, { key, state, replaced });
  const signal = AbortSignal.any([cancelled, replaced.signal]);
  state.updates.catchUp((await fetchEvents(client, execution.workflowId, execution.runId)) ?? []);
  let tail = new HistoryTail(client, execution);

  async function read({ repo, config }: TimedReading, roundBegan: number): Promise<RowEvent[]> {
    if (repo === null) {
      await readReplies({ context, wave: state.wave, config, signal });
      return [];
    }
    state.updates.catchUp(tail.events);
    if (!tail.live) tail = new HistoryTail(client, execution);
    const watched = watchedIn(state.updates, repo).map((item) => ({ ...item, audience: config.host }));
    return watched.length ? (await pollerOf(state, resolve(root, repo), config)).round(watched, roundBegan) : [];
  }

  try {
    return await pollUntilNews(state.readings, read, signal);
  } catch (error) {
    if (replaced.signal.aborted) return { events: [], failures: [] };
    throw error;
  } finally {
    tail.stop();
    setTimeout(() => calls.get(name)?.replaced === replaced && calls.delete(name), KEEP_STATE_MS).unref();
  }
}
