import { setTimeout as sleep } from 'node:timers/promises';
import { reviewReaderOf } from '../../adapters/hosted/forge/review-reader.js';
import { Refusal } from '../../adapters/hosted/http/refusal.js';
import { oneAtATime } from '../../adapters/system/one-at-a-time.js';
import type { Workspace } from '../../adapters/worktrees/place/place.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import { OutageError } from '../../domain/base/errors.js';
import type { Config } from '../../domain/config/config.js';
import { isCommand, type Remark } from '../../domain/row/remarks.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readWave } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';
import { answerAll } from './answer.js';
import { forgetHeard, isFresh, loadHeard } from './heard.js';
import { heedAll } from './heed.js';
import { beginLook, type Look } from './look.js';
import { venuesOf } from './venues.js';

/** False if a command for a row at rest is still to be judged. */
async function lookEverywhere(
  given: Pick<Look, 'context' | 'wave' | 'config' | 'signal'>,
  answer: (look: Look) => Promise<void>,
): Promise<boolean> {
  const { context, wave, config } = given;
  let isComplete = true;
  // A watcher that was cancelled hears of that only with its next heartbeat.
  for (const venue of await venuesOf(context.root, wave, config))
    await oneAtATime(`replies:${wave.wave.name}`, async () => {
      const look = await beginLook({ ...given, venue });
      if (!(await heedAll(look))) isComplete = false;
      await answer(look);
    });
  return isComplete;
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
  if (!config.host.replies) return forgetHeard({ home: context.root, wave: name, run: wave.run });
  // The watcher reports a comment that the forge will not take. That must not stop a landing.
  const answer = (look: Look): Promise<void> =>
    answerAll(look).catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)));
  while (!(await lookEverywhere({ context, wave, config, signal }, answer))) signal.throwIfAborted();
}

/** The commands among a PR's remarks that count and have not been judged. The next `hearReplies` judges them. */
export async function unansweredCommands({ ref, place, config }: Workspace, remarks: Remark[]): Promise<Remark[]> {
  const heard = await loadHeard({ ...ref, home: place.home }, place.root);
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
      await lookEverywhere({ context, wave, config, signal }, answerAll);
    } catch (error) {
      if (!(error instanceof OutageError)) throw error;
      pause = Math.max(pause, (error.retryAt ?? 0) - Date.now());
    }
  }
}
