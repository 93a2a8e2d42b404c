import type { Config } from '../../domain/config/config.js';
import { isWaves, type Remark, type Reply } from '../../domain/row/remarks.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readSpine } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';
import type { ReplyChannel } from './channels.js';
import { loadProgress, type ReplyProgress, saveProgress } from './progress.js';

/** The wave whose replies are read. */
export interface ReplyScope {
  context: HostContext;
  /** The wave as it was earlier. Only its plan and settings can be relied on, not the state of its rows. */
  wave: Spine;
  /** The configuration of the wave's own repository. */
  config: Config;
  signal: AbortSignal;
}

/** What one pass over a channel has read, and needs in order to act on it. */
export interface ChannelReading extends ReplyScope {
  channel: ReplyChannel;
  progress: ReplyProgress;
  save(): Promise<void>;
  /** All that has been written in the channel, oldest first. */
  replies: Reply[];
  reread(): Promise<void>;
  /** False for a review's text and a comment on a line. */
  isInConversation(id: string): boolean;
  /** How many of Wave's comments in that conversation bear such a name. */
  timesSaid(on: string, name: string): number;
  /** The wave with all its rows, which is read when first needed, and again after `outdate`. */
  spine(): Promise<Spine>;
  outdate(): void;
}

/** The first line of a comment of Wave's. Anyone could copy a marker, and an agent's text can follow one. */
const namesIn = ({ body, canWrite, isSelf, isBot }: Remark): string =>
  isWaves(body) && (canWrite || isSelf || isBot) ? (body.trimStart().split('\n')[0] ?? '') : '';

export async function readChannel(given: ReplyScope, channel: ReplyChannel): Promise<ChannelReading> {
  const { context, wave } = given;
  const waveRun = { home: context.root, wave: wave.wave.name, run: wave.run };
  const kept = await loadProgress(waveRun, channel.root);
  const progress = kept ?? { since: wave.createdAt, judged: {}, debts: {} };
  const save = (): Promise<void> => saveProgress(waveRun, channel.root, progress);
  if (!kept) await save();

  let known: Promise<Spine | null> | undefined;
  const spine = (): Promise<Spine> => {
    known ??= readSpine(context.client, context.project, waveRun.wave);
    return known as Promise<Spine>;
  };
  let ids = new Set<string>();
  const reading: ChannelReading = {
    ...given,
    channel,
    progress,
    save,
    spine,
    replies: [],
    async reread() {
      const comments = await channel.conversations.replies(Math.floor(wave.createdAt / 1000) * 1000);
      ids = new Set(comments.map(({ id }) => id));
      const reviews = (await channel.reviews(spine)).filter(({ id }) => !ids.has(id));
      // A review's line comments come before its own text, which may say to land.
      reading.replies = [...comments, ...reviews].sort((a, b) => a.at - b.at || Number(!a.place) - Number(!b.place));
    },
    isInConversation: (id) => ids.has(id),
    timesSaid: (on, name) => reading.replies.filter((reply) => reply.on === on && namesIn(reply).includes(name)).length,
    outdate() {
      known = undefined;
    },
  };
  await reading.reread();
  return reading;
}
