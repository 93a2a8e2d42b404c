// People steer a wave by writing `/wave approve`, `/wave land` and the like on a row's issue or PR. One reading of a
// channel (reading.ts) fetches all that has been written there since the wave began. Each new command becomes a signal
// to the row or the wave (commands.ts), and gets one final answer where it was written (answer.ts). A file for each
// channel (progress.ts) keeps which remarks were judged and which answers are still owed. The wave's poller reads on
// its clock, and a landing reads once more just before it merges.

import { reviewReaderOf } from '../../adapters/hosted/forge/review-reader.js';
import { Refusal } from '../../adapters/hosted/http/refusal.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import type { Config } from '../../domain/config/config.js';
import { isCommand, type Remark } from '../../domain/row/remarks.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readWave } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';
import { answerAll } from './answer.js';
import { channelsOf } from './channels.js';
import { actOnNewReplies } from './commands.js';
import { forgetProgress, isFresh, loadProgress } from './progress.js';
import { type ChannelReading, type ReplyScope, readChannel } from './reading.js';

/** Reads every channel once. Returns false if a command for a row at rest is still to be judged. */
export async function readReplies(scope: ReplyScope, answer = answerAll): Promise<boolean> {
  const { context, wave, config } = scope;
  let isComplete = true;
  // A landing reads too, and so may a poller that has not yet heard of its cancellation.
  for (const channel of await channelsOf(context.root, wave, config))
    await oneAtATime(`replies:${wave.wave.name}`, async () => {
      const reading = await readChannel(scope, channel);
      if (!(await actOnNewReplies(reading))) isComplete = false;
      await answer(reading);
    });
  return isComplete;
}

/**
 * Returns once every command written so far has been judged. Only the commands for a row that is pushing or
 * merging are left for later, since that row may be waiting for the caller. `config` is the wave's own.
 */
export async function hearReplies(
  context: HostContext,
  name: string,
  config: Config,
  signal: AbortSignal,
): Promise<void> {
  const wave = (await readWave(context.client, context.project, name)) as Spine;
  // With no progress on file, no command counts as unanswered.
  if (!config.host.replies) return forgetProgress({ home: context.root, wave: name, run: wave.run });
  // The poller reports a comment that the forge will not take. That must not stop a landing.
  const answer = (reading: ChannelReading): Promise<void> =>
    answerAll(reading).catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)));
  while (!(await readReplies({ context, wave, config, signal }, answer))) signal.throwIfAborted();
}

/** The commands among a PR's remarks that count and have not been judged. The next `hearReplies` judges them. */
export async function unansweredCommands({ ref, place, config }: Workspace, remarks: Remark[]): Promise<Remark[]> {
  const progress = await loadProgress({ ...ref, home: place.home }, place.root);
  const commands = remarks.filter((remark) => progress && isCommand(remark.body) && isFresh(progress, remark));
  const forge = commands.length ? (await openRemote(place.root, config))?.forge : null;
  if (forge) reviewReaderOf(forge, ref).forget();
  return commands;
}
