import { resolve } from 'node:path';
import type { Conversations } from '../../adapters/hosted/forge/conversations.js';
import { reviewReaderOf } from '../../adapters/hosted/forge/review-reader.js';
import { openTracker } from '../../adapters/hosted/open.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import type { Config } from '../../domain/config/config.js';
import { prOf } from '../../domain/row/nothing-to-do.js';
import type { Reply } from '../../domain/row/remarks.js';
import { dueStep } from '../../domain/row/steps.js';
import { isHosted, sourceOfRow } from '../../domain/task/plan-row.js';
import type { Spine, SpineRow } from '../../domain/wave/spine.js';

/** A place where people write to a wave: its tracker's issues, or the PRs of one repository. */
export interface ReplyChannel {
  name: string;
  /** The checkout whose PRs these are. Null for a tracker's issues. */
  root: string | null;
  conversations: Conversations;
  /** The row that the issue or PR `on` belongs to. */
  rowOf(spine: Spine, on: string): SpineRow | undefined;
  /** All that is written on the wave's PRs, with their reviews and line comments. */
  reviews(spine: () => Promise<Spine>): Promise<Reply[]>;
}

/** A row that is opening its PR does not know its number yet. */
export const isPublishing = ({ rows }: Spine): boolean => rows.some(({ record }) => dueStep(record) === 'publish');

export async function channelsOf(
  home: string,
  { wave, run, plan, settings }: Spine,
  config: Config,
): Promise<ReplyChannel[]> {
  const channels: ReplyChannel[] = [];
  const source = plan.rows.map((spec) => sourceOfRow(wave, spec)).find(isHosted);
  if (source)
    channels.push({
      name: 'issue',
      root: null,
      conversations: (await openTracker(source.store)).conversations,
      rowOf: ({ rows }, on) => rows.find(({ spec }) => spec.id === on && isHosted(sourceOfRow(wave, spec))),
      reviews: async () => [],
    });
  for (const [repo, own] of Object.entries({ '': { config }, ...settings?.repos })) {
    const root = resolve(home, repo);
    const forge = (await openRemote(root, own.config))?.forge;
    if (!forge) continue;
    const rowsIn = ({ rows }: Spine): SpineRow[] => rows.filter(({ spec }) => (spec.repo ?? '') === repo);
    channels.push({
      name: `pr${repo}`,
      root,
      conversations: forge.conversations,
      rowOf: (spine, on) => rowsIn(spine).find(({ record }) => String(prOf(record)?.number) === on),
      reviews: (spine) =>
        reviewReaderOf(forge, { wave: wave.name, run }).read(async () => {
          const now = await spine();
          return {
            prs: rowsIn(now).flatMap(({ record }) => prOf(record) ?? []),
            isComplete: !isPublishing(now),
          };
        }),
    });
  }
  return channels;
}
