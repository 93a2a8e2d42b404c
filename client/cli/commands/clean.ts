import { clean, type Leftover } from '../../act/close.js';
import type { Call, Outcome } from '../command.js';
import { currentProject } from '../terminal.js';

export async function run({ options: { dryRun } }: Call<{ dryRun?: boolean }>): Promise<Outcome> {
  const leftovers = await clean(await currentProject(), { dryRun });
  const describe = ({ name, kept, saved }: Leftover): string =>
    kept
      ? `Kept ${name}: ${kept}`
      : `${dryRun ? 'Would remove' : 'Removed'} ${name}${saved ? `, saving its changes to ${saved}` : ''}`;
  const json = {
    removed: leftovers.filter(({ kept }) => !kept),
    kept: leftovers.filter(({ kept }) => kept),
    dryRun: dryRun === true,
  };
  return { json, text: [...json.removed, ...json.kept].map(describe).join('\n') || 'Nothing is left over.' };
}
