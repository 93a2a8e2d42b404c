import { chunk } from 'es-toolkit';
import type { Project } from '../../adapters/project/project.js';
import { UsageError } from '../../domain/base/errors.js';
import { clip } from '../../domain/base/text.js';
import type { Disclosure } from '../../domain/row/ledger.js';
import type { RowRecord } from '../../domain/row/record.js';
import { Decision, MOST_REFS, parseSignal } from '../../domain/row/signals.js';
import type { Spine } from '../../domain/wave/spine.js';
import { disposeInArchive } from '../../history/archive/archive.js';
import { findWaveOrSeries } from '../read/wave-or-series.js';
import { refuseInsideRun } from '../session/operator.js';
import { redacted, valid } from '../session/requests.js';
import { withServer } from '../session/service.js';
import { decide } from './decide.js';

const followUpsOf = ({ id: row, followUps }: RowRecord): Disclosure[] =>
  followUps.map(({ ref, title, disposition }) => ({ ref, row, source: 'worker', text: title, disposition }));

/** Returns false if the request is stored, and no Temporal worker has read it yet. */
async function settle(
  project: Project,
  spine: Spine,
  row: string,
  refs: string[],
  disposition: string,
): Promise<boolean> {
  if (!spine.archived || !spine.settings?.flags.closesItself)
    return (await decide(project, spine.wave.name, row, { action: 'dispose', refs, disposition })).applied;
  await disposeInArchive(project.root, spine, refs, disposition);
  return true;
}

/** Settles one disclosure or follow-up, or with no `ref`, every open disclosure. Returns the items. */
export async function dispose(
  project: Project,
  name: string | undefined,
  ref: string | null,
  given: string,
): Promise<Disclosure[]> {
  refuseInsideRun();
  const request = valid(
    parseSignal(Decision, await redacted({ action: 'dispose', refs: ['all'], disposition: given })),
  );
  const { disposition } = request as Extract<Decision, { action: 'dispose' }>;
  const spines = await withServer(project, async (client) =>
    (await findWaveOrSeries(client, project, name)).wavesToDispose(client),
  );
  const isWanted = (item: Disclosure): boolean =>
    ref === null ? item.disposition === 'open' : item.ref.toLowerCase() === ref.toLowerCase();
  const settled: Disclosure[] = [];
  for (const spine of spines) {
    for (const { spec, record } of spine.rows) {
      const items = [...(ref === null ? [] : followUpsOf(record)), ...record.disclosures].filter(isWanted);
      for (const some of chunk(items, MOST_REFS)) {
        const refs = some.map((item) => item.ref);
        const applied = await settle(project, spine, spec.id, refs, disposition);
        settled.push(...some.map((item) => (applied ? { ...item, disposition } : item)));
      }
    }
  }
  if (ref === null || settled.length > 0) return settled;
  const wave = name ?? spines[0]?.wave.name;
  throw new UsageError(`Wave ${wave} has no disclosure "${clip(ref, 80)}". \`wave spine ${wave}\` lists them.`);
}
