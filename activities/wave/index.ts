import { setTimeout as sleep } from 'node:timers/promises';
import { notify } from '../../adapters/project/notify.js';
import { scribe, scribeSpine } from '../../adapters/project/scribe.js';
import { openSource } from '../../adapters/sources/index.js';
import { amend, readText } from '../../adapters/sources/row-texts.js';
import { sweepLeftovers } from '../../adapters/worktrees/make/sweep.js';
import type { RowRef } from '../../adapters/worktrees/place/place.js';
import { placeOf } from '../../adapters/worktrees/place/place.js';
import { waveId } from '../../domain/base/ids.js';
import { Config } from '../../domain/config/config.js';
import type { Completion } from '../../domain/row/completion.js';
import type { Amendment } from '../../domain/row/ledger.js';
import type { Rewrite, SourceMark, SourceRef } from '../../domain/task/plan-row.js';
import type { ProjectionFile } from '../../domain/views/documents/sidecars.js';
import type { Notice } from '../../domain/wave/notices.js';
import { writeArchive } from '../../history/archive/archive.js';
import { sharedHosts } from '../../history/events/hosts.js';
import { dropKeptJournals } from '../../history/journals/kept-journals.js';
import { dropReadings, loadReadings, saveReadings } from '../../history/journals/readings.js';
import { readWave, withRows } from '../../history/journals/spine.js';
import { signalTickets } from '../../history/journals/tickets.js';
import { laneHolder } from '../../history/waves/registry.js';
import type { HostContext } from '../common/context.js';
import { activityWatch, guarded } from '../common/guard.js';
import { hasLessons } from '../row/lessons.js';

export interface InSource {
  source: SourceRef;
  row: string;
}

/** The activities that touch the source, the files in .wave/ and Temporal itself. */
export function waveActivities({ root, project, host, client }: HostContext) {
  return {
    pickHost: async (): Promise<string> => host,
    sharedHosts: guarded(() => sharedHosts(client, project)),
    subscribe: guarded((wave: string) => signalTickets(client, project, 'subscribe', wave)),
    laneHolder: guarded((lane: string) => laneHolder(client, project, lane)),
    awaitLane: guarded(async (lane: string, wave: string) => {
      const { signal } = activityWatch();
      // The lock of this wave's own earlier run may take a moment to end.
      do await sleep(500, undefined, { signal });
      while (![null, wave].includes(await laneHolder(client, project, lane)));
    }),
    /** Also says whether the row's repository has lessons, which spares most rows a step. */
    readText: guarded(
      async ({
        ref,
        source,
        rewrites,
        repo,
      }: {
        ref: RowRef;
        source: SourceRef;
        rewrites?: Rewrite[];
        repo?: string;
      }) => ({
        ...(await readText(root, source, ref, rewrites)),
        hasLessons: hasLessons(placeOf(root, ref, repo).root),
      }),
    ),
    mark: guarded(({ source, row, mark }: InSource & { mark: SourceMark }) => openSource(root, source).mark(row, mark)),
    complete: guarded(({ source, row, completion }: InSource & { completion: Completion }) =>
      openSource(root, source).complete(row, completion),
    ),
    amend: guarded(({ source, row, amendment }: InSource & { amendment: Amendment }) =>
      amend(root, source, row, amendment),
    ),

    scribe: guarded((document: ProjectionFile) => scribe(root, document)),
    scribeSpine: guarded(async (wave: string) => {
      const spine = await readWave(client, project, wave);
      if (!spine) return;
      const readings = loadReadings(spine.wave);
      await scribeSpine(root, await withRows(client, spine, readings));
      await saveReadings(spine.wave, readings);
    }),
    archive: guarded(async (wave: string) => {
      const spine = await readWave(client, project, wave);
      const keeps = async (ref: RowRef): Promise<string | null> =>
        ref.run === spine?.run ? null : "it is another wave's";
      const config = spine?.settings?.config ?? Config.parse({});
      for (const repo of ['.', ...Object.keys(spine?.settings?.repos ?? {})])
        await sweepLeftovers({ root, repo, config, keeps });
      await writeArchive(client, root, project, wave);
      await Promise.all([dropKeptJournals(root, waveId(project, wave)), dropReadings({ project, name: wave })]);
    }),
    notify: guarded((target: NonNullable<Config['notify']>, notice: Notice) => notify(root, target, notice)),
  };
}
