import { join } from 'node:path';
import type { Project } from '../../adapters/project/project.js';
import { openSource } from '../../adapters/sources/index.js';
import { once } from '../../adapters/system/files.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { defused } from '../../domain/base/defuse.js';
import { UsageError } from '../../domain/base/errors.js';
import { rowName } from '../../domain/base/ids.js';
import { clip, oneLine, printable } from '../../domain/base/text.js';
import type { Disclosure } from '../../domain/row/ledger.js';
import { sourceOfRow } from '../../domain/task/plan-row.js';
import { readNamedRow } from '../read/row.js';
import { refuseInsideRun } from '../session/operator.js';
import { refuseIf } from '../session/requests.js';
import { dispose } from './dispose.js';

/** Files a row's follow-up, by its number, where the wave's tasks came from: as an issue, or as a row of the plan. */
export async function fileFollowUp(
  project: Project,
  name: string | undefined,
  id: string,
  number: number,
): Promise<Disclosure> {
  refuseInsideRun();
  const { spine, row } = await readNamedRow(project, name, id);
  const { record, spec } = row;
  const followUp = record.followUps[number - 1];
  if (!followUp)
    throw new UsageError(`${rowName(record.id)} has no follow-up ${number}. \`wave show ${record.id}\` lists them.`);
  const { ref, title, detail, disposition } = followUp;
  refuseIf(disposition.startsWith('filed:') ? `It is filed already, as ${disposition.slice('filed:'.length)}.` : null);
  const origin = `Noticed in ${rowName(record.id)} of wave ${spine.wave.name}.`;
  const task = { title: defused(clip(oneLine(title), 200)), body: `${defused(printable(detail))}\n\n${origin}` };
  // If the wave does not hear that the follow-up was filed, a second try must not file it again.
  const receipt = join(
    placeOf(project.root, { wave: spine.wave.name, run: spine.run, row: record.id }).dir,
    `filed-${number}.json`,
  );
  const source = spec.source?.kind === 'sentences' ? spine.wave.source : sourceOfRow(spine.wave, spec);
  const { filed } = await once(receipt, async () => ({
    filed: await openSource(project.root, source).add(task),
  }));
  const [settled] = await dispose(project, spine.wave.name, ref, `filed:${filed}`);
  return settled as Disclosure;
}
