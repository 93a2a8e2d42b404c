import type { Config } from '../../domain/config/config.js';
import { isWaves, type Remark, type Reply } from '../../domain/row/remarks.js';
import type { Spine } from '../../domain/wave/spine.js';
import { readSpine } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';
import { type Heard, loadHeard, saveHeard } from './heard.js';
import type { Venue } from './venues.js';

/** One reading of a venue. */
export interface Look {
  context: HostContext;
  /** As its own journal shows it, with no row's. */
  wave: Spine;
  /** The wave's own. */
  config: Config;
  signal: AbortSignal;
  venue: Venue;
  heard: Heard;
  save(): Promise<void>;
  /** All that has been written there, oldest first. */
  replies: Reply[];
  reread(): Promise<void>;
  /** False for a review's text and a comment on a line. */
  isInConversation(id: string): boolean;
  /** How many of Wave's comments in that conversation bear such a name. */
  timesSaid(on: string, name: string): number;
  /** It is read when first needed, and again after `outdate`. */
  spine(): Promise<Spine>;
  outdate(): void;
}

/** Anyone could copy a marker, and an agent's text can follow one. */
const namesIn = ({ body, canWrite, isSelf, isBot }: Remark): string =>
  isWaves(body) && (canWrite || isSelf || isBot) ? (body.trimStart().split('\n')[0] ?? '') : '';

export async function beginLook(given: Pick<Look, 'context' | 'wave' | 'config' | 'signal' | 'venue'>): Promise<Look> {
  const { context, wave, venue } = given;
  const listener = { home: context.root, wave: wave.wave.name, run: wave.run };
  const kept = await loadHeard(listener, venue.root);
  const heard = kept ?? { since: wave.createdAt, judged: {}, debts: {} };
  const save = (): Promise<void> => saveHeard(listener, venue.root, heard);
  if (!kept) await save();

  let known: Promise<Spine | null> | undefined;
  const spine = (): Promise<Spine> => {
    known ??= readSpine(context.client, context.project, listener.wave);
    return known as Promise<Spine>;
  };
  let ids = new Set<string>();
  const look: Look = {
    ...{ ...given, heard, save, spine },
    replies: [],
    async reread() {
      const comments = await venue.conversations.replies(Math.floor(wave.createdAt / 1000) * 1000);
      ids = new Set(comments.map(({ id }) => id));
      const reviews = (await venue.reviews(spine)).filter(({ id }) => !ids.has(id));
      // A review's line comments come before its own text, which may say to land.
      look.replies = [...comments, ...reviews].sort((a, b) => a.at - b.at || Number(!a.place) - Number(!b.place));
    },
    isInConversation: (id) => ids.has(id),
    timesSaid: (on, name) => look.replies.filter((reply) => reply.on === on && namesIn(reply).includes(name)).length,
    outdate() {
      known = undefined;
    },
  };
  await look.reread();
  return look;
}
